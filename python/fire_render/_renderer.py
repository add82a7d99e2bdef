"""Devices that draw, and single pictures."""

from __future__ import annotations

import os
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _check as check
from ._camera import Camera
from ._devices import DeviceInfo, find
from ._look import UP, Look
from ._native import Device
from ._pictures import Picture, blank
from ._scene import Scene


class Renderer:
    """One device, with the assets that it has drawn. Most programs need only the shared default one.

    `device` is `"cuda"`, `"cuda:N"`, `"cpu"` or part of a name. By default it is CUDA's first, if
    CUDA shows any, and otherwise the best that Vulkan has. `validation` turns on Vulkan's checks,
    and `timings` the timing of passes.
    """

    def __init__(
        self, device: str | None = None, *, validation: bool = False, timings: bool = False
    ) -> None:
        self._info = find(check.optional("device", device, str))
        self._device = Device(self._info.index, bool(validation), bool(timings))

    @property
    def device(self) -> DeviceInfo:
        """The device that it draws on."""
        return self._info

    @property
    def memory(self) -> int:
        """The bytes of device memory that it holds."""
        return self._device.memory()

    def __repr__(self) -> str:
        return f"<Renderer on {self.device.name}>"


@cache
def _shared(device: str | None) -> Renderer:
    return Renderer(device)


def renderer_for(device: Renderer | str | None) -> Renderer:
    return (
        device if isinstance(device, Renderer) else _shared(check.optional("device", device, str))
    )


@lru_cache(maxsize=4)
def _look_of(settings: tuple[tuple[str, Any], ...], changed_at: int | None) -> Look:
    return Look(**dict(settings))


def look_for(look: Look | None, settings: dict[str, Any]) -> Look:
    """Equal settings share a look, so that its environment is loaded and filtered only once."""
    if look is not None:
        if settings:
            raise TypeError(f"give look or {', '.join(settings)}, not both")
        return check.instance("look", look, Look)
    look = Look(**settings)
    if not isinstance(look.sun, bool):
        return look
    file = look._settings()["environment_file"]
    return _look_of(tuple(settings.items()), file and os.stat(file).st_mtime_ns)


def render(
    source: str | os.PathLike[str] | Scene,
    size: int | tuple[int, int] = (800, 600),
    *,
    depth: bool = False,
    normals: bool = False,
    ids: bool = False,
    camera: Camera | None = None,
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    fov: float | None = None,
    scene: int | str | None = None,
    variant: int | str | None = None,
    animation: int | str | None = None,
    time: float | None = None,
    look: Look | None = None,
    device: Renderer | str | None = None,
    **settings: Any,
) -> Picture:
    """Draws a glTF file or a `Scene` as `fire render` does with the flags of the same names.

    `size` is the width and height. Without `camera` or `eye`, the picture shows the whole scene.
    Other keywords are those of `Look`.
    """
    size, look, light_exposure = check.size(size), look_for(look, settings), None
    if time is not None and animation is None:
        raise TypeError("time needs an animation")
    if isinstance(source, Scene):
        if (scene, variant, animation) != (None, None, None):
            raise TypeError("scene, variant and animation are for a file, and source is a Scene")
        content = source
    elif isinstance(source, str | os.PathLike):
        content = Scene()
        model = content.add_model(source, scene=scene, variant=variant)
        if animation is not None:
            light_exposure = content._animate(model, animation, 0 if time is None else time)
    else:
        raise TypeError(f"source must be a path or a Scene, not {type(source).__name__}")

    if camera is None:
        origin = np.zeros(3) if content is source else content.origin
        points = _point("eye", eye, origin), _point("target", target, origin)
        degrees = 40 if fov is None else check.number("fov", fov, 1e-3, 179.999)
        lens = content._content.camera(*points, UP[look.up], degrees, size)
    elif any(it is not None for it in (eye, target, fov)):
        raise TypeError("give camera, or eye, target and fov, not both")
    elif check.instance("camera", camera, Camera).body is not None:
        raise ValueError("camera is mounted on a body, which only Worlds have")
    else:
        lens = camera._lens
    pictures, arrays = blank(1, size, [depth, normals, ids])
    native = renderer_for(device)._device
    native.render(content._content, lens, look._style, size, light_exposure, arrays)
    return pictures[0]


def _point(name: str, value: ArrayLike | None, origin: ArrayLike) -> list[float] | None:
    """Map coordinates need their doubles until the origin is taken off."""
    if value is None:
        return None
    return check.vector(name, check.array(name, value, (3,)).astype(np.float64) - np.array(origin))
