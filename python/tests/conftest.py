import os
from pathlib import Path

import fire_render as fr
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
KNIGHT = ROOT / "assets/knight.glb"
FIRE = os.environ.get("FIRE", ROOT / "target/debug/fire")


@pytest.fixture(scope="session")
def device():
    return fr.Renderer(validation=True)


def blocks():
    """A floor with id 1, and two blocks with ids 2 and 3."""
    scene = fr.Scene()
    scene.add(fr.Mesh.box((6, 0.2, 6)), position=(0, -1.1, 0))
    block, red = fr.Mesh.box(0.8), fr.Material((0.8, 0.1, 0.1))
    return scene, [scene.add(block, red, position=(x, 0, 0)) for x in (-1, 1)]


def circle(count):
    return [
        fr.Camera.look_at((3 * np.cos(2.4 * it), 1, 3 * np.sin(2.4 * it)), fov=57)
        for it in range(count)
    ]


def random_poses(count, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (count, 2, 7)).astype(np.float32)
