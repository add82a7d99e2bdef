"""Draws `worlds` or `rig` with `fire_render`, and compares pictures with each view drawn alone."""

import argparse
import json
import math
from typing import Any

import fire_render as fr
import numpy as np
from workload import BLOCKS, SIDE, measure, used_mib

# So many pictures are compared, spread over the batch.
COMPARED = 32


def camera(index: int) -> fr.Camera:
    eye = (3 * math.cos(2.4 * index), 1, 3 * math.sin(2.4 * index))
    return fr.Camera.look_at(eye, fov=math.degrees(1), near=0.1)


def build(args: argparse.Namespace) -> fr.Worlds:
    scene, cube = fr.Scene(), fr.Mesh.box(0.4)
    if args.content == "blocks":
        bodies = [scene.add(cube, position=(x, 0, z)) for x, z in BLOCKS]
    else:
        bodies = [scene.add_model(args.content)]
    look, count = fr.Look(), 1
    if args.workload == "worlds":
        scene.add(fr.Mesh.box((6, 0.2, 6)), position=(0, -1.1, 0))
        look = fr.Look(sun=fr.Sun((1, 2, 1), 2), msaa=1, shadow_resolution=256, shadow_cascades=1)
        count = args.count
    cameras, device = map(camera, range(args.count)), fr.Renderer(timings=args.timings)
    options: dict[str, Any] = {"size": SIDE, "depth": True, "ids": True, "device": device}
    return fr.Worlds(scene, cameras, count=count, bodies=bodies, look=look, **options)


def compare(worlds: fr.Worlds, poses: Any, pictures: Any) -> None:
    import flip_evaluator

    for body, pose in zip(worlds.bodies, poses[0]):
        worlds.scene.set(body, position=pose[:3], rotation=pose[3:])
    errors = []
    for index in range(0, len(pictures), max(1, len(pictures) // COMPARED)):
        options: dict[str, Any] = {"look": worlds.look, "device": worlds.renderer}
        alone = fr.render(worlds.scene, SIDE, camera=camera(index), **options)
        pair = [it.color[..., :3].astype(np.float32) / 255 for it in (alone, pictures[index])]
        errors.append(float(flip_evaluator.evaluate(*pair, "LDR", applyMagma=False)[1]))
    print(json.dumps({"worst_flip": round(max(errors), 4)}))


def main(args: argparse.Namespace) -> None:
    before = None
    if args.workload == "worlds":
        import torch

        # As in SAPIEN's program, PyTorch has its context and its kernels before the count starts.
        torch.zeros((8, 13), device="cuda")[:, 3] = 1
        before = used_mib()
    worlds = build(args)
    poses: Any = worlds.poses() if before is None else torch.tensor(worlds.poses(), device="cuda")

    def step(angle: float) -> Any:
        poses[..., 4], poses[..., 6] = math.sin(angle / 2), math.cos(angle / 2)
        worlds.set_poses(poses)
        if before is None:
            return worlds.render()
        pictures = worlds.render_cuda()
        tensors = [torch.from_dlpack(it) for it in (pictures.color, pictures.depth, pictures.ids)]
        torch.cuda.synchronize()
        return tensors

    measure(step, args.count, before)
    if args.timings:
        print(json.dumps(worlds.timings()))
    step(0)
    pictures = worlds.render()
    if args.png:
        fr.Pictures(pictures.color[:8]).sheet(8).save(args.png)
    if args.flip:
        compare(worlds, np.array(poses[:1].tolist()), pictures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=["worlds", "rig"])
    parser.add_argument("content", help="`blocks`, or a glTF file")
    parser.add_argument("count", type=int)
    parser.add_argument("--flip", action="store_true", help="compare pictures with single views")
    parser.add_argument("--timings", action="store_true", help="print each pass's time")
    parser.add_argument("--png", help="where to save the first eight pictures")
    main(parser.parse_args())
