"""Many worlds and cameras, drawn in one submission."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _check as check
from ._camera import Camera
from ._look import Look, Sun
from ._native import Batch, CudaTensor, Node
from ._pictures import Pictures, blank
from ._renderer import Renderer, look_for, renderer_for
from ._scene import Scene


class Worlds:
    """`count` copies of a scene that share its assets, and each pose, tint and hide its `bodies`.

    `cameras` is one that every world gets, or a list with equally many for each, world by world.
    Other keywords are those of `Look`, and `look` may be replaced later. Arrays have an axis for
    the worlds and one for the bodies.
    """

    def __init__(
        self,
        scene: Scene,
        cameras: Camera | Iterable[Camera],
        *,
        count: int = 1,
        bodies: Iterable[Node] = (),
        size: int | tuple[int, int] = 128,
        depth: bool = False,
        normals: bool = False,
        ids: bool = False,
        look: Look | None = None,
        device: Renderer | str | None = None,
        **settings: Any,
    ) -> None:
        self._scene = check.instance("scene", scene, Scene)
        self.look = look_for(look, settings)
        self._count, self._size = check.integer("count", count, 1, 1 << 26), check.size(size)
        self._bodies = tuple(_each("bodies", bodies, Node))
        self._renderer = renderer_for(device)
        self._outputs = outputs = [bool(depth), bool(normals), bool(ids)]
        self._batch = Batch(
            self._renderer._device, scene._content, self._bodies, self._count, self._size, outputs
        )
        self.set_cameras(cameras)

    def __len__(self) -> int:
        return self._count

    @property
    def scene(self) -> Scene:
        """What every world is a copy of. Changes to it show in all of them."""
        return self._scene

    @property
    def renderer(self) -> Renderer:
        """The device that draws them."""
        return self._renderer

    @property
    def bodies(self) -> tuple[Node, ...]:
        """The nodes that each world poses. What lies below one follows it."""
        return self._bodies

    def set_cameras(self, cameras: Camera | Iterable[Camera]) -> None:
        """Replaces the cameras. One that moves in every step is better mounted on a body."""
        listed = _each(
            "cameras", [cameras] * len(self) if isinstance(cameras, Camera) else cameras, Camera
        )
        if not listed or len(listed) % len(self):
            raise ValueError(f"cameras must be a multiple of {len(self)} many, not {len(listed)}")
        indices = {None: None} | {body: index for index, body in enumerate(self._bodies)}
        if any(camera.body not in indices for camera in listed):
            raise ValueError("cameras: one is mounted on a node that is not among the bodies")
        self._batch.set_cameras([(camera._lens, indices[camera.body]) for camera in listed])
        self._cameras_each = len(listed) // len(self)

    def poses(self) -> NDArray[np.float32]:
        """A copy of the poses that the host last gave, which at first are the scene's."""
        return self._batch.poses().reshape(len(self), len(self._bodies), 7)

    def set_poses(self, poses: Any, rotations: Any = None, *, scalar_first: bool = False) -> None:
        """Sets each body's position and quaternion in world space: 7 numbers, or 3 and 4.

        Quaternions have w last, or with `scalar_first` first. They may be in host memory, or be
        float32 CUDA tensors, which are copied on the device. There a pose with a NaN cannot be
        refused without a wait, so its body is hidden.
        """
        turn = [(1, 3, 3), (0, 6, 1)] if scalar_first else [(0, 3, 4)]
        if rotations is not None:
            sources = [("poses", poses, 3, [(0, 0, 3)]), ("rotations", rotations, 4, turn)]
        elif scalar_first:
            sources = [("poses", poses, 7, [(0, 0, 3), (4, 3, 3), (3, 6, 1)])]
        else:
            sources = [("poses", poses, 7, [(0, 0, 7)])]
        if self._bodies and all(check.is_on_cuda(source[1]) for source in sources):
            self._batch.set_cuda_poses(sources)
            return
        table = np.empty((*self._shape, 7), np.float32)
        for name, value, width, columns in sources:
            found = check.floats(name, value, (*self._shape, width))
            for start, to, length in columns:
                table[..., to : to + length] = found[..., start : start + length]
        lengths = np.abs(table[..., 3:]).max(axis=-1)
        if (wrong := np.argwhere((lengths < 1e-18) | (lengths >= 1e18))).size:
            raise ValueError(f"{sources[-1][0]} has no rotation at {tuple(wrong[0].tolist())}")
        self._batch.set_poses(table.ravel())

    def copy_poses(self, world: int) -> None:
        """Poses one world as the scene is now, as after `Scene.animate`."""
        self._batch.copy_poses(check.integer("world", world, 0, len(self) - 1))

    def set_tints(self, tints: ArrayLike) -> None:
        """Multiplies the colour of each body, in linear RGB. Leading axes may be left out."""
        self._batch.set_tints(check.floats("tints", tints, (*self._shape, 3), 0, True).ravel())

    def set_visible(self, visible: ArrayLike) -> None:
        """Shows or hides each body. Leading axes may be left out."""
        found = check.array("visible", visible, self._shape, "b", repeat=True)
        self._batch.set_visible(np.array(found, np.bool_).ravel())

    def set_lights(
        self,
        suns: Sequence[Sun | None] | None = None,
        *,
        environment_intensity: ArrayLike = 1,
        environment_rotation: ArrayLike = 0,
    ) -> None:
        """Gives each world a sun in place of the look's, and dims and turns its environment."""
        own = [None] * len(self) if suns is None else _each("suns", suns, object)
        if len(own) != len(self):
            raise ValueError(f"suns must have one entry for each of {len(self)} worlds")
        numbers = [it if it is None else check.instance("suns", it, Sun)._numbers() for it in own]
        shape = (len(self),)
        gains = check.floats("environment_intensity", environment_intensity, shape, 0, True)
        turns = check.floats("environment_rotation", environment_rotation, shape, repeat=True)
        self._batch.set_lights(list(zip(numbers, gains.tolist(), turns.tolist())))

    def render(self, worlds: ArrayLike | None = None) -> Pictures[NDArray[Any]]:
        """Draws the cameras of these worlds, or of all, into NumPy arrays.

        What a batch cannot draw is drawn one picture at a time, with a warning.
        """
        subset = self._subset(worlds)
        pictures, arrays = blank(
            len(subset or self) * self._cameras_each, self._size, self._outputs
        )
        if reason := self._batch.render(self.look._style, subset, arrays):
            warnings.warn(f"drawing one picture at a time: {reason}", RuntimeWarning, stacklevel=2)
        return pictures

    def render_cuda(self, worlds: ArrayLike | None = None) -> Pictures[CudaTensor]:
        """The same into CUDA memory, without a wait. Take each output with `from_dlpack`."""
        return Pictures(*self._batch.render_cuda(self.look._style, self._subset(worlds)))

    def timings(self) -> dict[str, dict[str, float]]:
        """A recent batch's milliseconds by phase. The device's need `Renderer(timings=True)`."""
        return dict(zip(["host", "device"], map(dict, self._batch.timings())))

    @property
    def _shape(self) -> tuple[int, int]:
        return len(self), len(self._bodies)

    def _subset(self, worlds: ArrayLike | None) -> list[int] | None:
        if worlds is None:
            return None
        indices = check.array("worlds", worlds, (None,), "iu")
        if not indices.size or indices.min() < 0 or indices.max() >= len(self):
            raise ValueError(f"worlds must be one or more indices below {len(self)}")
        return [int(it) for it in indices]


def _each(name: str, values: Any, kind: type) -> list[Any]:
    if not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, not {type(values).__name__}")
    return [check.instance(f"each of {name}", value, kind) for value in values]
