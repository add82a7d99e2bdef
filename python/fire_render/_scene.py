"""Scenes, from glTF files and from arrays."""

from __future__ import annotations

import math
import os
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _check as check
from ._native import Content, Geometry, Node

MAX_ID = (1 << 31) - 1


class Mesh:
    """Triangles, counter-clockwise from outside. Without normals they are shaded flat.

    `uvs` start at a texture's top left corner, and `colors` are linear RGB or RGBA.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
    ) -> None:
        points = check.floats("positions", positions, (None, 3))
        indices = check.array("triangles", triangles, (None, 3), "iu")
        if not indices.size or indices.min() < 0 or indices.max() >= len(points):
            raise ValueError(f"triangles must be one or more, of indices below {len(points)}")
        if colors is not None:
            if check.array("colors", colors, (len(points), None)).dtype.kind != "f":
                raise TypeError("colors must hold floats, where 1 is white")
            colors = _with_alpha(
                "colors", check.floats("colors", colors, (len(points), None), 0), 1
            )
        self._has_uvs = uvs is not None
        self._geometry = Geometry(
            points,
            np.ascontiguousarray(indices, np.uint32),
            None if normals is None else check.floats("normals", normals, (len(points), 3)),
            None if uvs is None else check.floats("uvs", uvs, (len(points), 2)),
            colors,
        )

    @classmethod
    def box(cls, size: ArrayLike = 1) -> Mesh:
        """A box around the origin, with these sides."""
        return cls._shape("box", check.floats("size", size, (3,), 0, repeat=True).tolist(), 3)

    @classmethod
    def plane(cls, size: ArrayLike = 1) -> Mesh:
        """A rectangle of this width (x) and depth (z) that faces +y."""
        return cls._shape("plane", [*check.floats("size", size, (2,), 0, repeat=True), 0], 3)

    @classmethod
    def sphere(cls, radius: float = 0.5, *, segments: int = 32) -> Mesh:
        """A sphere around the origin."""
        return cls.capsule(radius, 0, segments=segments)

    @classmethod
    def cylinder(cls, radius: float, height: float, *, segments: int = 32) -> Mesh:
        """A closed cylinder along y."""
        size = [check.positive("radius", radius), check.number("height", height, 0), 0]
        return cls._shape("cylinder", size, segments)

    @classmethod
    def capsule(cls, radius: float, length: float, *, segments: int = 32) -> Mesh:
        """A cylinder of `length` along y, with half a sphere on each end."""
        size = [check.positive("radius", radius), check.number("length", length, 0), 0]
        return cls._shape("capsule", size, segments)

    @classmethod
    def _shape(cls, kind: str, size: list[float], segments: int) -> Mesh:
        mesh = cls.__new__(cls)
        mesh._geometry = Geometry.shape(kind, size, check.integer("segments", segments, 3, 1024))
        mesh._has_uvs = True
        return mesh


def _with_alpha(name: str, values: NDArray[Any], opaque: int) -> NDArray[Any]:
    if values.shape[-1] not in (3, 4):
        raise ValueError(f"{name} must have 3 or 4 channels, not {values.shape[-1]}")
    rgba = np.full((*values.shape[:-1], 4), opaque, values.dtype)
    rgba[..., : values.shape[-1]] = values
    return rgba


@dataclass(frozen=True, eq=False)
class Material:
    """A surface of glTF's metallic-roughness model. Colours are linear, and an alpha below 1 blends.

    `texture` is height x width x RGB or RGBA in 8-bit sRGB. It multiplies `color`, lies
    `texture_repeat` times across the UVs, and has holes where its alpha is below a half.
    """

    color: ArrayLike = (0.6, 0.6, 0.6)
    roughness: float = 0.8
    metallic: float = 0
    emission: ArrayLike = (0, 0, 0)
    texture: ArrayLike | None = None
    texture_repeat: ArrayLike = (1, 1)
    double_sided: bool = False
    unlit: bool = False

    def _add_to(self, content: Content) -> int:
        color = _with_alpha("color", check.floats("color", self.color, (None,), 0), 1)
        if color.max() > 1:
            raise ValueError("color must be from 0 to 1")
        texture = None
        if self.texture is not None:
            texels = check.array("texture", self.texture, (None, None, None))
            if texels.dtype != np.uint8:
                raise TypeError(f"texture must be uint8, not {texels.dtype}")
            repeat = check.vector("texture_repeat", self.texture_repeat, 2)
            texture = _with_alpha("texture", texels, 255), repeat
        metallic = check.number("metallic", self.metallic, 0, 1)
        finish = metallic, check.number("roughness", self.roughness, 0, 1)
        emission = check.vector("emission", self.emission, least=0)
        flags = bool(self.double_sided), bool(self.unlit)
        return content.add_material(color.tolist(), finish, emission, flags, texture)


_GREY = Material()


def _placement(
    position: ArrayLike, rotation: ArrayLike, scale: ArrayLike
) -> tuple[list[float], list[float], list[float]]:
    scales = check.floats("scale", scale, (3,), repeat=True).tolist()
    return check.vector("position", position), check.direction("rotation", rotation, 4), scales


class Scene:
    """A tree of nodes. Rotations are quaternions with w last.

    Whatever has a mesh gets the next free id, from 1 on, and `ids` maps those to their nodes.
    """

    def __init__(self) -> None:
        self.ids: dict[int, Node] = {}
        self._content = Content()
        self._assets: dict[Mesh | Material, int] = {}
        self._models: dict[str, int] = {}
        self._last_id = 0

    def add_model(
        self,
        path: str | os.PathLike[str],
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
        scale: ArrayLike = 1,
        parent: Node | None = None,
        scene: int | str | None = None,
        variant: int | str | None = None,
        id: int | None = None,
    ) -> Node:
        """Places a .gltf or .glb file, and returns its root. Copies of one file share its assets.

        With `id`, all its parts have that one. A file with coordinates in the millions is moved
        near the origin, and `origin` says from where.
        """
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"path must be a path, not {type(path).__name__}")
        placement = _placement(position, rotation, scale)
        parent, id = check.optional("parent", parent, Node), _id(id)
        scene, variant = _item("scene", scene), _item("variant", variant)
        key = os.path.abspath(path)
        if key not in self._models:
            self._models[key], found = self._content.load(path)
            if found:
                more = f" (and {len(found) - 1} more)" if found[1:] else ""
                warnings.warn(f"{os.fspath(path)!r}: {found[0]}{more}", stacklevel=2)
        root, drawn = self._content.add_model(self._models[key], parent, scene, variant)
        # The root may already stand where a far file belongs beside the others.
        moved = np.add(placement[0], self._content.placement(root)[0]).tolist()
        self._content.place(root, (moved, *placement[1:]))
        for node in drawn if id is None else [root]:
            self._name(node, id)
        return root

    def add(
        self,
        mesh: Mesh | None = None,
        material: Material = _GREY,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
        scale: ArrayLike = 1,
        parent: Node | None = None,
        name: str | None = None,
        id: int | None = None,
    ) -> Node:
        """Adds a node, with a mesh or without."""
        placement, id, drawable = _placement(position, rotation, scale), _id(id), None
        parent, name = check.optional("parent", parent, Node), check.optional("name", name, str)
        if mesh := check.optional("mesh", mesh, Mesh):
            check.instance("material", material, Material)
            if material.texture is not None and not mesh._has_uvs:
                raise ValueError("mesh needs uvs, since the material has a texture")
            if mesh not in self._assets:
                self._assets[mesh] = self._content.add_mesh(mesh._geometry)
            if material not in self._assets:
                self._assets[material] = material._add_to(self._content)
            drawable = self._assets[mesh], self._assets[material]
        node = self._content.add_node(parent, placement, name, drawable)
        if drawable:
            self._name(node, id)
        return node

    def add_light(
        self,
        intensity: float,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
        color: ArrayLike = (1, 1, 1),
        range: float | None = None,
        cone: tuple[float, float] | None = None,
        parent: Node | None = None,
    ) -> Node:
        """Adds a point light of so many candela, which casts shadows.

        With `cone` it is a spot light along its -z, which fades between these degrees off its axis.
        """
        angles = None
        if cone is not None:
            inner, outer = check.vector("cone", cone, 2, 0)
            if not inner <= outer <= 90:
                raise ValueError("cone must be two rising angles of at most 90 degrees")
            angles = math.radians(inner), math.radians(outer)
        strength = check.vector("color", color, least=0), check.number("intensity", intensity, 0)
        reach = None if range is None else check.positive("range", range)
        node = self.add(position=position, rotation=rotation, parent=parent)
        self._content.set_light(node, *strength, reach, angles)
        return node

    def set(
        self,
        node: Node,
        *,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        visible: bool | None = None,
        tint: ArrayLike | None = None,
    ) -> None:
        """Changes what is given of a node. Its descendants follow."""
        old = self._content.placement(check.instance("node", node, Node))
        new = [position, rotation, scale]
        placement = _placement(*(a if b is None else b for a, b in zip(old, new)))
        if tint is not None:
            self._content.set_tint(node, check.vector("tint", tint, least=0))
        if any(it is not None for it in new):
            self._content.place(node, placement)
        if visible is not None:
            self._content.set_visible(node, bool(visible))

    def animate(self, model: Node, animation: int | str = 0, time: float = 0) -> None:
        """Poses a model as one of its clips has it after `time` seconds."""
        self._animate(model, animation, time)

    def _animate(self, model: Node, animation: int | str, time: float) -> float | None:
        _item("animation", animation)
        model = check.instance("model", model, Node)
        return self._content.animate(model, animation, check.number("time", time, 0))

    def find(self, name: str, model: Node | None = None) -> Node:
        """The first node with this name, in the scene or in one model. `KeyError` if none has it."""
        name = check.instance("name", name, str)
        return self._content.find(name, check.optional("model", model, Node))

    def name(self, node: Node) -> str | None:
        """The node's name, if it has one."""
        return self._content.name(check.instance("node", node, Node))

    def joints(self, model: Node) -> list[Node]:
        """The nodes that move a model's skins."""
        return self._content.joints(check.instance("model", model, Node))

    @property
    def bounds(self) -> NDArray[np.float32] | None:
        """The lowest and the highest corner of all that is shown."""
        corners = self._content.bounds()
        return None if corners is None else np.array(corners, np.float32)

    @property
    def origin(self) -> NDArray[np.float64]:
        """Where the scene's origin lies in its files' coordinates. It is zero but for far files."""
        return np.array(self._content.origin())

    def _name(self, node: Node, id: int | None) -> None:
        id = check.integer("id", self._last_id + 1 if id is None else id, 0, MAX_ID)
        self._content.set_id(node, id)
        self._last_id = max(self._last_id, id)
        self.ids.setdefault(id, node)


def _id(value: int | None) -> int | None:
    return None if value is None else check.integer("id", value, 0, MAX_ID)


def _item(name: str, value: int | str | None) -> int | str | None:
    is_given = value is not None and not isinstance(value, str)
    return check.integer(name, value, 0, MAX_ID) if is_given else value
