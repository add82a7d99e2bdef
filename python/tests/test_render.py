import contextlib
import functools
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time

import fire_render as fr
import numpy as np
import OpenEXR
import pytest
from conftest import FIRE, KNIGHT, blocks
from fire_render._pictures import blank
from PIL import Image

LIKE_THE_COMMAND = [
    ({}, ""),
    (
        {"animation": "run", "time": 0.3, "eye": (1, 2, 3), "fov": 50, "environment": "dramatic"},
        "--animation run --time 0.3 --eye 1,2,3 --fov 50 --environment dramatic",
    ),
    (
        {
            "target": (0, 1, 0),
            "background": "ff8000",
            "tonemap": "agx",
            "exposure": 2,
            "ground": True,
        },
        "--target 0,1,0 --background ff8000 --tonemap agx --exposure 2 --ground",
    ),
    (
        {"scene": 1, "background": "transparent", "msaa": 1, "shadows": False},
        "--scene 1 --background transparent --msaa 1 --shadows off",
    ),
]


@pytest.mark.parametrize(("settings", "flags"), LIKE_THE_COMMAND)
def test_render_gives_the_bytes_of_the_command(tmp_path, device, settings, flags):
    outputs = ["-o", "a.png", "--depth", "d.exr", "--ids", "i.png", "--size", "160x120"]
    subprocess.run([FIRE, "render", KNIGHT, *outputs, *flags.split()], cwd=tmp_path, check=True)
    picture = fr.render(KNIGHT, size=(160, 120), depth=True, ids=True, device=device, **settings)
    assert picture.color.shape == (120, 160, 4) and picture.color.dtype == np.uint8
    assert np.array_equal(picture.color, Image.open(tmp_path / "a.png").convert("RGBA"))
    depth = OpenEXR.File(str(tmp_path / "d.exr")).channels()["Z"]
    assert np.array_equal(picture.depth, depth.pixels) and picture.depth.max() > 0
    assert np.array_equal(picture.ids, Image.open(tmp_path / "i.png"))
    assert picture.normals is None


def test_a_picture_shows_itself_in_a_notebook(device):
    picture = fr.render(KNIGHT, size=(31, 17), device=device)
    assert np.array_equal(Image.open(io.BytesIO(picture._repr_png_())), picture.color)


@pytest.mark.parametrize("convention", ["opencv", "opengl"])
def test_intrinsics_put_a_point_where_the_convention_says(device, convention):
    turn = np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]])
    pose = np.block([[turn, np.array([[1], [2], [3]])], [np.array([0, 0, 0, 1])]])
    intrinsics = np.array([[90, 0, 25], [0, 70, 30], [0, 0, 1]])
    # OpenCV's pixel (40, 10) has its centre there. OpenGL's is half a pixel on, and 10 rows up.
    is_opencv = convention == "opencv"
    pixel, row = ([40, 10, 1], 10) if is_opencv else ([40.5, 10.5, 1], 48 - 1 - 10)
    point = 2 * np.linalg.solve(intrinsics, pixel) * [1, 1, 1 if is_opencv else -1]
    scene = fr.Scene()
    scene.add(fr.Mesh.sphere(0.005), position=pose[:3] @ [*point, 1], id=7)
    camera = fr.Camera.from_intrinsics(intrinsics, (64, 48), pose, convention=convention)
    picture = fr.render(scene, (64, 48), camera=camera, ids=True, depth=True, device=device)
    assert np.argwhere(picture.ids == 7).tolist() == [[row, 40]]
    assert picture.depth[row, 40] == pytest.approx(1.995, abs=1e-3)
    assert np.allclose(camera.pose(convention=convention), pose, atol=1e-6)


def test_a_scene_from_arrays_shows_its_texture_upright(device):
    corners = [[-1, 1, 0], [-1, -1, 0], [1, -1, 0], [1, 1, 0]]
    mesh = fr.Mesh(corners, [[0, 1, 2], [0, 2, 3]], uvs=[[0, 0], [0, 1], [1, 1], [1, 0]])
    texture = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    scene = fr.Scene()
    scene.add(mesh, fr.Material((1, 1, 1), texture=texture, unlit=True))
    camera = fr.Camera.orthographic((0, 0, 5), height=2)
    picture = fr.render(scene, 8, camera=camera, normals=True, device=device)
    assert np.abs(picture.color[..., :3].astype(int) - texture).max() <= 1
    assert np.allclose(picture.normals, [0, 0, 1])


@pytest.mark.parametrize(
    "look", [{"background": "environment"}, {"background": "ffffff", "ground": True}]
)
def test_a_scene_with_z_up_is_framed_and_lit_as_one_with_y_up(device, look):
    lying = fr.Scene()
    lying.add_model(KNIGHT, rotation=(1, 0, 0, 1))
    a = fr.render(lying, 64, up="z", device=device, **look)
    b = fr.render(KNIGHT, 64, device=device, **look)
    assert np.abs(a.color.astype(int) - b.color).mean() < 0.3


TRIANGLE = np.eye(3)
WRONG = [
    (ValueError, "size", lambda: fr.render(KNIGHT, size=(0, 4))),
    (TypeError, "size", lambda: fr.render(KNIGHT, size=(4.5, 4))),
    (TypeError, "source", lambda: fr.render(3)),
    (ValueError, "eye", lambda: fr.render(KNIGHT, eye=(0, float("nan"), 1))),
    (ValueError, "animation.*walk", lambda: fr.render(KNIGHT, animation="fly")),
    (ValueError, "tonemap", lambda: fr.render(KNIGHT, tonemap="filmic")),
    (ValueError, "background", lambda: fr.Look(background="12345")),
    (ValueError, "exposure", lambda: fr.Look(exposure=float("inf"))),
    (FileNotFoundError, "missing.glb", lambda: fr.render("missing.glb")),
    (FileNotFoundError, "missing.hdr", lambda: fr.render(KNIGHT, environment="missing.hdr")),
    (fr.LoadError, "test_render.py", lambda: fr.render(__file__)),
    (ValueError, r"positions.*\(N, 3\)", lambda: fr.Mesh(np.zeros((3, 2)), [[0, 1, 2]])),
    (ValueError, "positions has a NaN", lambda: fr.Mesh(TRIANGLE * 1e300, [[0, 1, 2]])),
    (ValueError, "triangles", lambda: fr.Mesh(TRIANGLE, [[0, 1, 3]])),
    (TypeError, "triangles", lambda: fr.Mesh(TRIANGLE, [[0.0, 1, 2]])),
    (TypeError, "colors", lambda: fr.Mesh(TRIANGLE, [[0, 1, 2]], colors=np.eye(3, dtype="u1"))),
    (ValueError, "rotation", lambda: fr.Scene().add(rotation=(0, 0, 0, 0))),
    (ValueError, "roughness", lambda: fr.Scene().add(fr.Mesh.box(), fr.Material(roughness=2))),
    (ValueError, "another scene", lambda: fr.Scene().add(parent=blocks()[1][0])),
    (
        ValueError,
        "pose",
        lambda: fr.Camera.look_at((1, 1, 1)).posed(2 * np.eye(4), convention="opencv"),
    ),
    (
        ValueError,
        "intrinsics",
        lambda: fr.Camera.from_intrinsics(np.ones((3, 3)), 8, convention="opencv"),
    ),
]


@pytest.mark.parametrize(("kind", "name", "call"), WRONG)
def test_a_wrong_argument_is_named(kind, name, call):
    with pytest.raises(kind, match=name):
        call()


def test_a_file_with_an_unusual_name_is_drawn_and_a_used_look_can_be_pickled(tmp_path, device):
    path, look = shutil.copy(KNIGHT, tmp_path / "騎士 #1 50%.GLB"), fr.Look(msaa=1)
    first = fr.render(path, 16, look=look, device=device)
    again = fr.render(KNIGHT, 16, look=pickle.loads(pickle.dumps(look)), device=device)
    assert np.array_equal(first.color, again.color)


@contextlib.contextmanager
def another_thread():
    """Gives a list that grows whenever that thread gets the GIL."""
    turns, is_running = [], True

    def count():
        while is_running:
            turns.append(None)
            time.sleep(0.0001)

    # Without this, Python itself would hand the GIL over after a while.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    counter = threading.Thread(target=count)
    counter.start()
    try:
        yield turns
    finally:
        is_running = False
        sys.setswitchinterval(interval)
        counter.join()


def slow_drawing(device, scene):
    """One native call, with no Python around it that could hand the GIL over."""
    lens, size = fr.Camera.look_at((3, 1, 3))._lens, (900, 900)
    look, arrays = fr.Look()._style, blank(1, size, [False] * 3)[1]
    return functools.partial(device._device.render, scene._content, lens, look, size, None, arrays)


def test_other_threads_run_while_one_draws(device):
    draw = slow_drawing(device, blocks()[0])
    with another_thread() as turns:
        before = len(turns)
        draw()
        during = len(turns) - before
    assert during > 1


def test_other_threads_run_while_one_waits_for_the_scene(device):
    scene, during = blocks()[0], 0
    drawer = threading.Thread(target=slow_drawing(device, scene))
    with another_thread() as turns:
        drawer.start()
        while drawer.is_alive():
            before = len(turns)
            scene._content.origin()
            during += len(turns) - before
            drawer.join(0.0001)
    assert during > 1


def test_a_pickled_camera_draws_the_same_bytes(device):
    scene, matrix = blocks()[0], [[40, 0, 15], [0, 42, 17], [0, 0, 1]]
    pinhole = fr.Camera.from_intrinsics(matrix, (32, 32), convention="opencv").at(
        (3, 1, 3), (0, 0, 0)
    )
    for camera in (
        fr.Camera.look_at((3, 1, 3)),
        fr.Camera.orthographic((3, 1, 3), height=4),
        pinhole,
    ):
        both = camera, pickle.loads(pickle.dumps(camera))
        first, second = (fr.render(scene, camera=it, size=32, device=device).color for it in both)
        assert first.std() > 1 and (first == second).all()


def run_python(code, **environment):
    command, env = [sys.executable, "-c", code], {**os.environ, **environment}
    done = subprocess.run(command, env=env, capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def test_importing_loads_no_driver():
    maps = run_python("import fire_render, json; print(json.dumps(open('/proc/self/maps').read()))")
    assert "_native" in maps and "libvulkan" not in maps and "libcuda" not in maps


def test_a_forked_child_gets_an_error_and_leaves_its_parent_whole():
    found = run_python(f"""
import fire_render as fr, json, os, sys
scene = fr.Scene()
scene.add_model({str(KNIGHT)!r})
before = fr.render(scene, 16)
if os.fork() == 0:
    for call in (lambda: fr.render(scene, 16), fr.Scene, fr.Renderer):
        try:
            call()
            sys.exit(1)
        except RuntimeError as error:
            assert "spawn" in str(error)
    sys.exit(0)
print(json.dumps([os.wait()[1], bool((fr.render(scene, 16).color == before.color).all())]))
""")
    assert found == [0, True]


def test_without_a_driver_the_error_says_what_to_install(tmp_path):
    code = """
import fire_render as fr, json
try:
    fr.Renderer("cpu")
except fr.DeviceError as error:
    print(json.dumps(str(error)))
"""
    nowhere = str(tmp_path / "none.json")
    message = run_python(code, VK_DRIVER_FILES=nowhere, VK_ICD_FILENAMES=nowhere)
    assert "Vulkan found nothing" in message and "mesa-vulkan-drivers" in message
