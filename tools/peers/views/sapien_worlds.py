"""Draws `worlds` on SAPIEN's batched renderer, with poses from CUDA memory and pictures in it."""

import argparse
import math
from typing import Any

import sapien
import torch
from PIL import Image
from sapien import render
from workload import BLOCKS, SIDE, measure, used_mib

PICTURES = {
    "default": ["Color", "Position", "Segmentation"],
    "minimal": ["Color", "PositionSegmentation"],
}


def add(scene: Any, component: Any, pose: Any) -> None:
    entity = sapien.Entity()
    entity.add_component(component)
    entity.pose = pose
    scene.add_entity(entity)


def add_shape(scene: Any, shape: Any, pose: Any) -> None:
    body = render.RenderBodyComponent()
    body.attach(shape)
    add(scene, body, pose)


def add_camera(scene: Any, turn: float) -> Any:
    camera = render.RenderCameraComponent(SIDE, SIDE)
    camera.set_fovy(1.0, compute_x=True)
    yaw, down = (turn + math.pi) / 2, math.atan2(1, 3) / 2
    about_z = sapien.Pose(q=[math.cos(yaw), 0, 0, math.sin(yaw)])
    facing = about_z * sapien.Pose(q=[math.cos(down), 0, math.sin(down), 0])
    add(scene, camera, sapien.Pose([3 * math.cos(turn), 3 * math.sin(turn), 1]) * facing)
    return camera


def main(args: argparse.Namespace) -> None:
    places = [[*it, 0.0] for it in BLOCKS] if args.content == "blocks" else [[0.0] * 3]
    poses = torch.zeros((args.count * len(places), 13), device="cuda")
    poses[:, :3], poses[:, 3] = torch.tensor(places * args.count, device="cuda"), 1
    before = used_mib()
    render.set_global_config(max_num_materials=4096)
    render.set_camera_shader_dir(args.shader)
    grey = render.RenderMaterial(base_color=[0.6, 0.6, 0.6, 1], roughness=0.8)
    model = None if args.content == "blocks" else render.RenderShapeTriangleMesh(args.content)
    scenes, cameras = [], []
    for world in range(args.count):
        scene = sapien.Scene([render.RenderSystem()])
        scene.set_ambient_light([0.3, 0.3, 0.3])
        scene.add_directional_light(
            [-1, -1, -2], [2, 2, 2], shadow=args.shadows, shadow_scale=4, shadow_map_size=256
        )
        add_shape(scene, render.RenderShapeBox([3, 3, 0.1], grey), sapien.Pose([0, 0, -1.1]))
        for index, place in enumerate(places):
            shape = render.RenderShapeBox([0.2] * 3, grey) if model is None else model.clone()
            shape.set_gpu_pose_batch_index(world * len(places) + index)
            add_shape(scene, shape, sapien.Pose(place))
        cameras.append(add_camera(scene, 2.4 * world))
        scene.update_render()
        scenes.append(scene)
    group = render.RenderSystemGroup([scene.render_system for scene in scenes])
    group.set_cuda_poses(sapien.CudaArray(poses))
    rig = group.create_camera_group(cameras, PICTURES[args.shader])

    def step(angle: float) -> list[Any]:
        poses[:, 3], poses[:, 6] = math.cos(angle / 2), math.sin(angle / 2)
        group.update_render()
        rig.take_picture()
        pictures = [rig.get_picture_cuda(name).torch() for name in PICTURES[args.shader]]
        torch.cuda.synchronize()
        return pictures

    measure(step, args.count, before)
    if args.png:
        row = torch.cat(list(step(0)[0][:8, :, :, :3]), dim=1)
        row = row if row.dtype == torch.uint8 else row.clamp(0, 1) * 255
        Image.fromarray(row.byte().cpu().numpy()).save(args.png)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("content", help="`blocks`, or a glTF file")
    parser.add_argument("count", type=int)
    parser.add_argument("--shader", choices=PICTURES, default="minimal")
    parser.add_argument("--shadows", action="store_true")
    parser.add_argument("--png", help="where to save the first eight pictures")
    main(parser.parse_args())
