import fire_render as fr
import numpy as np
import pytest
from conftest import KNIGHT, blocks, circle, random_poses

# Debian 12's lavapipe has no batches, and must give the same pictures one at a time.
pytestmark = pytest.mark.filterwarnings("ignore:.*does not support batches:RuntimeWarning")


def make(device, count=4, **options):
    scene, bodies = blocks()
    options |= {"size": (48, 40), "depth": True, "ids": True, "shadow_resolution": 256}
    return fr.Worlds(scene, circle(count), count=count, bodies=bodies, device=device, **options)


def test_each_world_looks_like_its_scene_drawn_alone(device):
    worlds, poses = make(device), random_poses(4)
    tints, visible = np.abs(random_poses(4, 1)[..., :3]), np.arange(8).reshape(4, 2) % 3 > 0
    suns = [None, fr.Sun((1, 2, 0), 3), None, fr.Sun((0, 1, 1), color=(1, 0, 0))]
    worlds.set_poses(poses)
    worlds.set_tints(tints)
    worlds.set_visible(visible)
    worlds.set_lights(suns, environment_intensity=[1, 0.5, 2, 0])
    pictures = worlds.render()
    assert pictures.color.shape == (4, 40, 48, 4) and pictures.ids.dtype == np.int32
    for world, camera in enumerate(circle(4)):
        scene, bodies = blocks()
        for body, pose, tint, shown in zip(bodies, poses[world], tints[world], visible[world]):
            scene.set(body, position=pose[:3], rotation=pose[3:], tint=tint, visible=shown)
        gain = [1, 0.5, 2, 0][world]
        look = fr.Look(sun=suns[world] or True, environment_intensity=gain, shadow_resolution=256)
        options = {"camera": camera, "depth": True, "ids": True, "look": look, "device": device}
        alone = fr.render(scene, (48, 40), **options)
        assert np.abs(alone.color.astype(int) - pictures.color[world]).mean() < 0.6
        same = alone.ids == pictures.ids[world]
        assert same.mean() > 0.998 and alone.ids.max() > 1
        assert np.allclose(alone.depth[same], pictures.depth[world][same], rtol=1e-3)


def test_a_subset_has_the_same_bytes_and_earlier_pictures_stay(device):
    worlds = make(device)
    worlds.set_poses(random_poses(4))
    whole = worlds.render()
    kept, some = whole.color.copy(), worlds.render([3, 1])
    assert np.array_equal(some.color, kept[[3, 1]])
    assert np.array_equal(some.depth, whole.depth[[3, 1]])
    worlds.set_poses(random_poses(4, 1))
    assert not np.array_equal(worlds.render().color, kept) and np.array_equal(whole.color, kept)
    assert whole.sheet().color.shape == (80, 96, 4) and whole._repr_png_().startswith(b"\x89PNG")


def test_poses_may_be_split_or_have_w_first(device):
    worlds, poses = make(device), random_poses(4)
    worlds.set_poses(poses[..., :3], poses[..., [6, 3, 4, 5]], scalar_first=True)
    assert np.array_equal(worlds.poses(), poses)
    worlds.set_poses(-poses[..., [0, 1, 2, 6, 3, 4, 5]].astype(np.float64), scalar_first=True)
    assert np.array_equal(worlds.poses(), -poses)


def test_a_mounted_camera_sees_its_body_stand_still(device):
    scene = fr.Scene()
    body = scene.add(fr.Mesh.box((1, 0.5, 0.2)))
    cameras = [camera.on(body) for camera in circle(2)] * 3
    worlds = fr.Worlds(scene, cameras, count=3, bodies=[body], size=32, depth=True, device=device)
    worlds.set_poses(random_poses(3)[:, :1])
    depth = worlds.render().depth.reshape(3, 2, 32, 32)
    assert np.allclose(depth, depth[0], atol=1e-3) and not np.allclose(depth[0, 0], depth[0, 1])


def test_each_world_has_its_own_joints(device):
    scene = fr.Scene()
    knight = scene.add_model(KNIGHT)
    options = {"size": 48, "depth": True, "device": device}
    camera = fr.Camera.look_at((3, 1, 1), (0, 1, 0))
    worlds, alone = fr.Worlds(scene, camera, count=2, bodies=scene.joints(knight), **options), []
    for world in range(2):
        scene.animate(knight, "strike", 0.4 * world)
        worlds.copy_poses(world)
        alone.append(fr.render(scene, camera=camera, **options).depth)
    assert np.isclose(worlds.render().depth, alone, rtol=1e-3).mean() > 0.998
    assert np.isclose(*alone, rtol=1e-3).mean() < 0.95


def test_what_a_batch_cannot_draw_is_drawn_one_at_a_time_with_a_warning(device):
    worlds = make(device, bloom=True)
    with pytest.warns(RuntimeWarning, match="one picture at a time"):
        pictures = worlds.render([2])
    options = {"camera": circle(4)[2], "look": worlds.look, "device": device}
    assert np.array_equal(pictures.color[0], fr.render(worlds.scene, (48, 40), **options).color)


def with_nan(at):
    poses = random_poses(4)
    poses[at] = np.nan
    return poses


WRONG = [
    (
        ValueError,
        r"poses must have the shape \(4, 2, 7\)",
        lambda it: it.set_poses(np.ones((4, 7))),
    ),
    (ValueError, r"poses has a NaN .* \(2, 1, 0\)", lambda it: it.set_poses(with_nan((2, 1, 0)))),
    (TypeError, "poses must hold numbers", lambda it: it.set_poses("up")),
    (
        ValueError,
        "rotations has no",
        lambda it: it.set_poses(np.ones((4, 2, 3)), np.zeros((4, 2, 4))),
    ),
    (ValueError, "tints must not be below 0", lambda it: it.set_tints((1, -1, 1))),
    (TypeError, "visible must hold booleans", lambda it: it.set_visible([0.5, 1])),
    (ValueError, "suns", lambda it: it.set_lights([None])),
    (ValueError, "cameras must be a multiple of 4", lambda it: it.set_cameras(circle(3))),
    (
        ValueError,
        "not among the bodies",
        lambda it: it.set_cameras(circle(1)[0].on(it.scene.ids[1])),
    ),
    (ValueError, "worlds", lambda it: it.render([4])),
    (
        ValueError,
        "bodies",
        lambda it: fr.Worlds(fr.Scene(), circle(1), bodies=it.bodies, device=it.renderer),
    ),
]


@pytest.mark.parametrize(("kind", "name", "call"), WRONG)
def test_a_wrong_argument_is_named_and_changes_nothing(device, kind, name, call):
    worlds = make(device)
    before = worlds.poses()
    with pytest.raises(kind, match=name):
        call(worlds)
    assert np.array_equal(worlds.poses(), before)
