"""Draws `field`, `city` or `rig` on Filament, through the `filly` binding and OpenGL.

The look is near fire's default: an environment, a sun with one shadow map of 2048,
and 4x MSAA. `rig` reads back colour only.
"""

import argparse
import json
import math
import time
from typing import Any

import filly
import numpy as np
from PIL import Image

SPACING, FRAMES, WARMUP = 3.0, 8, 3
# Where fire's camera points in its frame 10.
HEADING = 0.8
BOX_CORNERS = np.array(list(np.ndindex(2, 2, 2))) - 0.5
BOX_FACES = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)

Vector = tuple[float, float, float]
# An eye and the point that it looks at.
Pose = tuple[Vector, Vector]


def add_box(scene: Any, centre: Vector, size: Vector) -> None:
    positions = (BOX_CORNERS[BOX_FACES.ravel()] * size + centre).astype(np.float32)
    quads = np.arange(24, dtype=np.uint32).reshape(6, 4)
    triangles = np.ascontiguousarray(quads[:, [0, 1, 2, 0, 2, 3]].reshape(12, 3))
    scene.create_mesh(positions, triangles, base_color=(0.6, 0.6, 0.6, 1), roughness=0.8)


def add_field(scene: Any, asset: Any, count: int, walls: bool) -> list[Pose]:
    side = math.isqrt(count - 1) + 1
    width = side * SPACING
    corner = -width / 2
    for i in range(count):
        row, column = divmod(i, side)
        position = (corner + column * SPACING, 1, corner + row * SPACING)
        scene.add(asset).position = position
    add_box(scene, (0, -0.1, 0), (width + 6, 0.2, width + 6))
    if walls:
        for row in range(0, side, 10):
            offset = corner + (row - 0.5) * SPACING
            add_box(scene, (0, 6, offset), (width, 12, 0.3))
            add_box(scene, (offset, 6, 0), (0.3, 12, width))
        at, height, down = corner + 1.5, 2.5, 0.05
    else:
        at, height, down = corner - 3, 4 + width / 30, 0.3
    ahead = (at + math.cos(HEADING), height - down, at + math.sin(HEADING))
    return [((at, height, at), ahead)]


def add_rig(scene: Any, asset: Any, count: int) -> list[Pose]:
    scene.add(asset)
    angles = (2.4 * i for i in range(count))
    return [((3 * math.cos(a), 1, 3 * math.sin(a)), (0, 0, 0)) for a in angles]


def create_camera(renderer: Any, eye: Vector, target: Vector) -> Any:
    camera = renderer.create_camera()
    camera.set_perspective(fov_y_deg=math.degrees(1.0), near=0.1, far=1000.0)
    camera.position = eye
    camera.look_at(target)
    return camera


def measure(renderer: Any, args: argparse.Namespace) -> None:
    scene = renderer.create_scene()
    scene.msaa, scene.shadows = 4, True
    scene.environment = renderer.load_environment(args.hdr)
    sun = scene.add_directional_light(direction=(-1, -2, -1))
    sun.casts_shadows, sun.shadow_map_size = True, 2048
    asset = renderer.load_asset(args.model)
    if args.scene == "rig":
        size, poses = "128x128", add_rig(scene, asset, args.count)
    else:
        walls = args.scene == "city"
        size, poses = "1920x1080", add_field(scene, asset, args.count, walls)
    width, height = map(int, (args.size or size).split("x"))
    cameras = [create_camera(renderer, *pose) for pose in poses]
    targets = [renderer.create_render_target(width=width, height=height) for _ in poses]

    times = []
    for _ in range(WARMUP + FRAMES):
        start = time.perf_counter()
        for camera, target in zip(cameras, targets, strict=True):
            renderer.render(scene, target, camera=camera)
        if args.scene == "rig":
            for target in targets:
                target.read()
        renderer.finish()
        times.append(time.perf_counter() - start)

    seconds = sorted(times[WARMUP:])[FRAMES // 2]
    line = {
        "peer": "filament",
        "scene": args.scene,
        "count": args.count,
        "frame_ms": round(seconds * 1e3, 2),
        "pictures_per_s": round(len(cameras) / seconds, 1),
    }
    print(json.dumps(line))
    if args.png:
        Image.fromarray(targets[0].read()).save(args.png)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", choices=["field", "city", "rig"])
    parser.add_argument("count", type=int, help="of models, or in `rig` of cameras")
    parser.add_argument("model", help="a glTF file")
    parser.add_argument("hdr", help="the environment")
    parser.add_argument("png", nargs="?", help="where to save the last frame")
    parser.add_argument("--size", metavar="WxH", help="default: 1920x1080, and 128x128 for `rig`")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("the count must be at least 1")
    filly.set_log_level("error")
    with filly.Renderer() as renderer:
        measure(renderer, args)


if __name__ == "__main__":
    main()
