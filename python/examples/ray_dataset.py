"""Renders a folder of models to a dataset with Ray Data: `ray_dataset.py MODELS OUT [--gpus N]`.

Each actor has one GPU or one CPU. Ray starts a dead one again and repeats its task, and a model's
files are the same whoever draws them. On a cluster, both folders must be on shared storage.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import fire_render as fr
import numpy as np
import ray

FOV = 40


class Draw:
    """Draws each model from a ring of cameras, into `OUT/<its path>/`."""

    def __init__(self, models: Path, out: Path, views: int, size: int) -> None:
        self.models, self.out, self.views, self.size = models, out, views, size
        # Ray sets CUDA_VISIBLE_DEVICES, and the renderer follows it.
        self.renderer = fr.Renderer(None if ray.get_gpu_ids() else "cpu")

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        names = [str(name) for name in batch["model"]]
        return {"model": names, "error": [self.draw(name) for name in names]}

    def draw(self, name: str) -> str:
        """Returns why the model could not be drawn, or nothing."""
        scene = fr.Scene()
        try:
            scene.add_model(self.models / name)
        except (fr.LoadError, OSError) as error:
            return str(error)
        if (bounds := scene.bounds) is None:
            return "it has nothing to draw"
        cameras = ring(bounds, self.views)
        rig = fr.Worlds(scene, cameras, size=self.size, depth=True, ids=True, device=self.renderer)
        pictures: Any = rig.render()
        folder = self.out / name
        folder.mkdir(parents=True, exist_ok=True)
        for view in range(self.views):
            pictures[view].save(folder / f"{view:04}.png")
        np.save(folder / "depth.npy", pictures.depth)
        np.save(folder / "ids.npy", pictures.ids)
        np.save(folder / "poses.npy", [it.pose(convention="opencv") for it in cameras])
        return ""


def ring(bounds: Any, count: int) -> list[fr.Camera]:
    middle, radius = bounds.mean(axis=0), float(np.linalg.norm(bounds[1] - bounds[0])) / 2 or 1
    distance = radius / math.sin(math.radians(FOV / 2))
    turns = np.linspace(0, math.tau, count, endpoint=False)
    ways = np.stack([0.94 * np.sin(turns), np.full(count, 0.34), 0.94 * np.cos(turns)], axis=1)
    return [
        fr.Camera.look_at(middle + distance * it, middle, fov=FOV, near=radius / 100) for it in ways
    ]


def run(
    models: Path, out: Path, workers: int, on_gpus: bool, views: int, size: int, actor: type = Draw
) -> None:
    files = (it for it in models.rglob("*") if it.suffix.lower() in (".glb", ".gltf"))
    names = sorted(it.relative_to(models).as_posix() for it in files)
    if not names:
        raise SystemExit(f"there is no .glb or .gltf file in {models}")
    rows = ray.data.from_items([{"model": it} for it in names], override_num_blocks=len(names))
    drawn = rows.map_batches(
        actor,
        fn_constructor_args=(models.resolve(), out.resolve(), views, size),
        batch_size=1,
        compute=ray.data.ActorPoolStrategy(size=workers),
        num_gpus=int(on_gpus),
        num_cpus=1,
    )
    # Written last, so a dataset that has it is whole.
    index = {"fov": FOV, "models": sorted(drawn.take_all(), key=lambda row: row["model"])}
    out.mkdir(parents=True, exist_ok=True)
    (out / "index.json").write_text(json.dumps(index, indent=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--gpus", type=int, default=0, help="actors with a GPU each")
    parser.add_argument("--cpus", type=int, default=2, help="actors on CPUs, if there are no GPUs")
    parser.add_argument("--views", type=int, default=24)
    parser.add_argument("--size", type=int, default=256)
    args = parser.parse_args()
    run(args.models, args.out, args.gpus or args.cpus, args.gpus > 0, args.views, args.size)
