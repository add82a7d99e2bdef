"""Tensors on the device. These need an NVIDIA GPU, with PyTorch and JAX."""

import gc

import fire_render as fr
import numpy as np
import pytest
from conftest import random_poses
from test_worlds import make

if all(it.cuda is None for it in fr.devices()):
    pytest.skip("there is no CUDA device", allow_module_level=True)

import torch

# About 50 ms of a GPU's clock.
LONG = 100_000_000


def on_host(worlds, poses):
    worlds.set_poses(poses)
    return worlds.render()


def test_pictures_and_poses_on_the_device_equal_those_on_the_host(device):
    worlds, poses = make(device, normals=True), random_poses(4)
    expected, tensor = on_host(worlds, poses), torch.tensor(poses, device="cuda")
    wide = torch.cat([tensor, tensor], dim=-1)
    ways = [
        lambda: worlds.set_poses(tensor),
        lambda: worlds.set_poses(wide[..., 7:]),
        lambda: worlds.set_poses(tensor[..., :3], tensor[..., [6, 3, 4, 5]], scalar_first=True),
        lambda: worlds.set_poses(poses),
    ]
    for way in ways:
        worlds.set_poses(-tensor)
        way()
        pictures = worlds.render_cuda()
        for name in ("color", "depth", "normals", "ids"):
            found = torch.from_dlpack(getattr(pictures, name))
            assert found.is_cuda and np.array_equal(found.cpu(), getattr(expected, name))
        assert np.array_equal(worlds.render([2]).color, expected.color[[2]])
        subset = torch.from_dlpack(worlds.render_cuda([3, 1]).color)
        assert np.array_equal(subset.cpu(), expected.color[[3, 1]])


def test_jax_gives_and_takes_tensors(device):
    import jax.numpy as jnp

    worlds, poses = make(device), random_poses(4)
    expected = on_host(worlds, poses)
    worlds.set_poses(jnp.asarray(-poses))
    worlds.set_poses(jnp.asarray(poses))
    pictures = worlds.render_cuda()
    assert np.array_equal(jnp.from_dlpack(pictures.color), expected.color)
    assert np.array_equal(jnp.from_dlpack(pictures.depth), expected.depth)


def test_poses_are_read_after_their_producer_and_before_it_changes_them(device):
    worlds, poses = make(device), random_poses(4)
    expected, source = on_host(worlds, poses), torch.tensor(poses, device="cuda")
    tensor = -source
    for _ in range(2):
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(LONG)
            tensor.copy_(source)
            worlds.set_poses(tensor)
            tensor.fill_(0.5)
        assert np.array_equal(worlds.render().color, expected.color)


def test_a_held_tensor_is_never_overwritten_or_freed():
    worlds = make(fr.Renderer(validation=True))
    expected = on_host(worlds, random_poses(4))
    held = torch.from_dlpack(worlds.render_cuda().color)[1:]
    for seed in range(1, 6):
        worlds.set_poses(random_poses(4, seed))
        worlds.render_cuda()
    del worlds
    gc.collect()
    assert np.array_equal(held.cpu(), expected.color[1:])


def test_memory_is_drawn_into_again_only_after_the_consumers_stream(device):
    worlds = make(device)
    expected = on_host(worlds, random_poses(4))
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.from_dlpack(worlds.render_cuda().color)
        address, late_copy = tensor.data_ptr(), torch.empty_like(tensor)
        torch.cuda._sleep(4 * LONG)
        late_copy.copy_(tensor)
        del tensor
    worlds.set_poses(random_poses(4, 1))
    assert torch.from_dlpack(worlds.render_cuda().color).data_ptr() == address
    torch.cuda.synchronize()
    assert np.array_equal(late_copy.cpu(), expected.color)


def test_wrong_tensors_are_named_and_a_nan_hides_its_body(device):
    worlds, poses = make(device), torch.tensor(random_poses(4), device="cuda")
    for kind, wrong in [(TypeError, poses.double()), (ValueError, poses[1:])]:
        with pytest.raises(kind, match="poses must"):
            worlds.set_poses(wrong)
    worlds.set_poses(poses)
    worlds.set_visible([False, True])
    expected = worlds.render()
    worlds.set_visible(True)
    poses[:, 0, 1] = torch.nan
    worlds.set_poses(poses)
    assert np.array_equal(worlds.render().color, expected.color)


def test_a_batch_too_large_for_memory_is_an_error(device):
    scene = make(device).scene
    huge = fr.Worlds(scene, fr.Camera.look_at((1, 1, 1)), count=4096, size=4096, device=device)
    with pytest.raises(MemoryError, match="fewer or smaller"):
        huge.render_cuda()
    assert huge.render_cuda([7]).color.shape == (1, 4096, 4096, 4)
