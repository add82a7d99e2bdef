"""Worlds of a MuJoCo model. It reads `MjModel` and `MjData`, and does not import MuJoCo itself."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _check as check
from ._camera import Camera
from ._look import Look
from ._scene import Material, Mesh, Scene
from ._worlds import Worlds

__all__ = ["MujocoWorlds"]

# The values of mjtGeom, of mjTEXTURE_2D, of mjTEXROLE_RGB and of mjCAMLIGHT_FIXED.
_PLANE, _HFIELD, _SPHERE, _CAPSULE, _ELLIPSOID, _CYLINDER, _BOX, _MESH, _SDF = range(9)
_FLAT_TEXTURE, _COLOR_ROLE, _FIXED = 0, 1, 0
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1)
# Stands fire's shapes, which lie along y, along z.
_Y_TO_Z = (math.sqrt(0.5), 0, 0, math.sqrt(0.5))


class MujocoWorlds(Worlds):
    """`count` worlds of one `MjModel`, with z up. A pixel's id is that of its geom plus 1.

    Each world gets all of `cameras`: the model's own by name or index, or a `Camera`. `groups` are
    the geom groups that are shown. The bodies are MuJoCo's, in its order, so a simulator on the GPU
    can call `set_poses(xpos, xquat, scalar_first=True)`. `translucent` geoms are solid in MuJoCo's
    depth and ids, and so here; batches cannot blend. Other keywords are those of `Worlds`.
    """

    def __init__(
        self,
        model: Any,
        cameras: Iterable[str | int | Camera],
        *,
        count: int = 1,
        groups: Iterable[int] = (0, 1, 2),
        translucent: Literal["opaque", "hide", "blend"] = "opaque",
        **options: Any,
    ) -> None:
        if not hasattr(model, "geom_bodyid"):
            raise TypeError(f"model must be an MjModel, not {type(model).__name__}")
        check.choice("translucent", translucent, ("opaque", "hide", "blend"))
        count = check.integer("count", count, 1, 2**31)
        if isinstance(cameras, str) or not isinstance(cameras, Iterable):
            cameras = [cameras]
        if not isinstance(groups, Iterable):
            raise TypeError(f"groups must be a list of integers, not {type(groups).__name__}")
        shown = {check.integer("groups", it, 0, 5) for it in groups}
        if model.nflex or model.nskin:
            warnings.warn("MuJoCo's flexes and skins are not drawn", stacklevel=2)
        scene, shapes = Scene(), _Shapes(model, blends=translucent == "blend")
        bodies = [scene.add(name=model.body(it).name) for it in range(model.nbody)]
        for geom in range(model.ngeom):
            alpha = _rgba(model, geom)[3]
            is_hidden = alpha < 1 if translucent == "hide" else alpha == 0
            if model.geom_group[geom] in shown and not is_hidden:
                place = scene.add(
                    position=model.geom_pos[geom],
                    rotation=np.roll(model.geom_quat[geom], -1),
                    parent=bodies[model.geom_bodyid[geom]],
                )
                shapes.add(scene, geom, parent=place, name=model.geom(geom).name, id=geom + 1)
        listed = [it if isinstance(it, Camera) else _camera(model, it, bodies) for it in cameras]
        if "look" not in options:
            options.setdefault("up", "z")
        elif isinstance(options["look"], Look) and options["look"].up != "z":
            raise ValueError("look must have up='z', as MuJoCo does")
        super().__init__(scene, listed * count, count=count, bodies=bodies, **options)
        self.set_poses(*_rest_poses(model, count), scalar_first=True)

    def update(self, data: Any) -> None:
        """Takes the poses of an `MjData`, or of a list with one for each world, after `mj_forward`."""
        each = data if isinstance(data, Sequence) else [data]
        if len(each) != len(self) or not all(hasattr(it, "xquat") for it in each):
            raise ValueError(f"data must be one MjData for each of {len(self)} worlds")
        if not all(it.xquat[0].any() for it in each):
            raise ValueError("data has no poses yet; call mj_forward or mj_step first")
        self.set_poses([it.xpos for it in each], [it.xquat for it in each], scalar_first=True)


def _matrix(quaternion: NDArray[np.float64]) -> NDArray[np.float64]:
    w, x, y, z = quaternion
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)


def _rest_poses(model: Any, count: int) -> list[NDArray[np.float64]]:
    """Where the bodies are before any joint has moved."""
    positions, rotations = np.array(model.body_pos), np.array(model.body_quat)
    for body, parent in list(enumerate(model.body_parentid))[1:]:
        positions[body] = positions[parent] + _matrix(rotations[parent]) @ positions[body]
        (a, u), (b, v) = [(it[0], it[1:].copy()) for it in rotations[[parent, body]]]
        rotations[body] = [a * b - u @ v, *(a * v + b * u + np.cross(u, v))]
    return [np.broadcast_to(it, (count, *it.shape)) for it in (positions, rotations)]


def _camera(model: Any, name: str | int, bodies: Sequence[Any]) -> Camera:
    try:
        index = model.camera(name).id
    except (KeyError, IndexError, TypeError):
        raise ValueError(f"cameras: the model has no camera {name!r}") from None
    if model.cam_mode[index] != _FIXED:
        raise ValueError(f"cameras: {name!r} tracks or targets a body; only fixed ones are drawn")
    near, far = (float(it * model.stat.extent) for it in (model.vis.map.znear, model.vis.map.zfar))
    ahead, fov, sensor = (0, 0, -1), float(model.cam_fovy[index]), model.cam_sensorsize[index]
    projections = (
        model.cam_projection if hasattr(model, "cam_projection") else model.cam_orthographic
    )
    if projections[index]:
        camera = Camera.orthographic((0, 0, 0), ahead, height=fov, far=far)
    elif sensor.all():
        size = model.cam_resolution[index]
        (fx, fy), (px, py) = model.cam_intrinsic[index].reshape(2, 2) * size / sensor
        matrix = [[fx, 0, size[0] / 2 - px], [0, fy, size[1] / 2 + py], [0, 0, 1]]
        camera = Camera.from_intrinsics(matrix, size, convention="opengl", near=near, far=far)
    else:
        camera = Camera.look_at((0, 0, 0), ahead, fov=fov, near=near, far=far)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = _matrix(model.cam_quat[index]), model.cam_pos[index]
    return camera.posed(pose, convention="opengl").on(bodies[model.cam_bodyid[index]])


def _rgba(model: Any, geom: int) -> NDArray[np.float32]:
    material, own = model.geom_matid[geom], model.geom_rgba[geom]
    has_own = material < 0 or tuple(own) != _DEFAULT_RGBA
    return np.array(np.clip(own if has_own else model.mat_rgba[material], 0, 1), np.float32)


def _linear(srgb: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4))


class _Shapes:
    """Makes each mesh and material once."""

    def __init__(self, model: Any, blends: bool) -> None:
        self.model, self.blends = model, blends
        self.meshes: dict[tuple[Any, ...], Mesh] = {}
        self.materials: dict[tuple[Any, ...], Material] = {}

    def add(self, scene: Scene, geom: int, **options: Any) -> None:
        model = self.model
        kind, asset, size = model.geom_type[geom], model.geom_dataid[geom], model.geom_size[geom]
        index = model.geom_matid[geom]
        given = model.mat_texrepeat[index] if index >= 0 else np.ones(2)
        density = np.where(given > 0, given, 1)
        repeat = density * size[:2] if index >= 0 and model.mat_texuniform[index] else density
        if kind == _PLANE:
            # An endless one reaches as far as MuJoCo's cameras see. An odd number of repeats puts
            # the middle of one at the origin.
            odd = 2 * np.ceil(model.vis.map.zfar * model.stat.extent * density / 2) + 1
            is_endless = size[:2] <= 0
            size = np.where(is_endless, odd / density, size[:2])
            repeat = np.where(is_endless, odd, repeat)
        key = (kind, asset) if kind in (_MESH, _SDF, _HFIELD) else (kind, *size)
        if key not in self.meshes:
            self.meshes[key] = self._mesh(kind, asset, size)
        if kind in (_PLANE, _CAPSULE, _CYLINDER):
            options["rotation"] = _Y_TO_Z
        if kind == _ELLIPSOID:
            options["scale"] = size
        mesh = self.meshes[key]
        scene.add(mesh, self._material(geom, repeat, mesh._has_uvs), **options)

    def _mesh(self, kind: int, asset: int, size: NDArray[np.float64]) -> Mesh:
        if kind == _PLANE:
            return Mesh.plane(2 * size[:2])
        if kind in (_SPHERE, _ELLIPSOID):
            return Mesh.sphere(size[0] if kind == _SPHERE else 1)
        if kind in (_CAPSULE, _CYLINDER):
            return (Mesh.capsule if kind == _CAPSULE else Mesh.cylinder)(size[0], 2 * size[1])
        if kind == _BOX:
            return Mesh.box(2 * size)
        return self._terrain(asset) if kind == _HFIELD else self._asset(asset)

    def _asset(self, asset: int) -> Mesh:
        model = self.model
        faces = slice(
            model.mesh_faceadr[asset], model.mesh_faceadr[asset] + model.mesh_facenum[asset]
        )
        corners = model.mesh_vert[model.mesh_vertadr[asset] + model.mesh_face[faces]]
        normals = model.mesh_normal[model.mesh_normaladr[asset] + model.mesh_facenormal[faces]]
        # As in MuJoCo, a normal that strays far from its face's gives way to that.
        flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None]
        flat /= np.maximum(np.linalg.norm(flat, axis=-1, keepdims=True), 1e-30)
        columns = [corners, np.where((normals * flat).sum(-1, keepdims=True) < 0.8, flat, normals)]
        if (first := model.mesh_texcoordadr[asset]) >= 0:
            columns.append(model.mesh_texcoord[first + model.mesh_facetexcoord[faces]])
        rows = np.concatenate(columns, axis=-1).reshape(3 * len(corners), -1)
        rows, indices = np.unique(rows, axis=0, return_inverse=True)
        uvs = rows[:, 6:] if first >= 0 else None
        return Mesh(rows[:, :3], indices.reshape(-1, 3), normals=rows[:, 3:6], uvs=uvs)

    def _terrain(self, asset: int) -> Mesh:
        model = self.model
        rows, columns = model.hfield_nrow[asset], model.hfield_ncol[asset]
        heights = model.hfield_data[model.hfield_adr[asset] :][: rows * columns]
        half_x, half_y, top, base = model.hfield_size[asset]
        # One more ring, straight below the rim, makes the sides.
        grid = np.meshgrid(
            np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows)
        )
        x, y = (np.pad(it, 1, "edge") for it in grid)
        z = np.pad(top * heights.reshape(rows, columns), 1, constant_values=-base)
        at = np.arange(z.size).reshape(z.shape)
        a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]
        bottom = at[[0, -1, -1, 0, -1, 0], [0, 0, -1, 0, -1, -1]]
        triangles = np.concatenate([np.stack([a, b, c, a, c, d], -1).ravel(), bottom])
        uvs = np.stack([0.5 + x / (2 * half_x), 0.5 - y / (2 * half_y)], -1).reshape(-1, 2)
        return Mesh(np.stack([x, y, z], -1).reshape(-1, 3), triangles.reshape(-1, 3), uvs=uvs)

    def _material(self, geom: int, repeat: NDArray[np.float64], has_uvs: bool) -> Material:
        model, rgba = self.model, _rgba(self.model, geom)
        index = model.geom_matid[geom]
        texture = model.mat_texid[index, _COLOR_ROLE] if index >= 0 else -1
        key = (index, has_uvs, *rgba, *(repeat if texture >= 0 else ()))
        if key in self.materials:
            return self.materials[key]
        color, texels = _linear(rgba[:3]), None
        if texture >= 0:
            shape = model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture]
            texels = model.tex_data[model.tex_adr[texture] :][: math.prod(shape)].reshape(shape)
            texels = np.broadcast_to(texels[..., :3], (*shape[:2], 3))
            if not has_uvs or model.tex_type[texture] != _FLAT_TEXTURE:
                color, texels = color * _linear(texels / 255).mean(axis=(0, 1)), None
        finish: dict[str, Any] = {"roughness": 0.6}
        if index >= 0:
            given, metallic = model.mat_roughness[index], model.mat_metallic[index]
            roughness = given if given >= 0 else 1 - 0.8 * model.mat_shininess[index]
            finish = {"roughness": np.clip(roughness, 0, 1), "metallic": np.clip(metallic, 0, 1)}
            finish["emission"] = color * model.mat_emission[index]
        color = np.append(np.clip(color, 0, 1), rgba[3] if self.blends else 1)
        self.materials[key] = Material(color, texture=texels, texture_repeat=repeat, **finish)
        return self.materials[key]
