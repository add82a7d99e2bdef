"""Cameras."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _check as check
from ._native import Lens, Node

Convention = Literal["opencv", "opengl"]

# In single precision, so that an angle is to the bit that of `fire render --fov`.
_DEGREE = np.float32(np.pi) / np.float32(180)


@dataclass(frozen=True, repr=False)
class Camera:
    """A viewpoint. Make one with a class method, and move it with `at`, `posed` or `on`."""

    _lens: Lens
    body: Node | None = None

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        *,
        fov: float = 40,
        near: float = 0.01,
        far: float | None = None,
    ) -> Camera:
        """`fov` is the vertical field of view, in degrees."""
        if not 0 < check.number("fov", fov) < 180:
            raise ValueError(f"fov must be above 0 and below 180 degrees, not {fov}")
        lens = Lens.perspective(float(np.float32(fov) * _DEGREE), *_depths(near, far))
        return cls(lens).at(eye, target, up)

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        *,
        height: float,
        far: float = 1000,
    ) -> Camera:
        """`height` is what it sees from top to bottom, in the scene's units."""
        lens = Lens.orthographic(check.positive("height", height), 0, check.positive("far", far))
        return cls(lens).at(eye, target, up)

    @classmethod
    def from_intrinsics(
        cls,
        intrinsics: ArrayLike,
        size: tuple[int, int],
        pose: ArrayLike | None = None,
        *,
        convention: Convention,
        near: float = 0.01,
        far: float | None = None,
    ) -> Camera:
        """A calibrated camera: a 3x3 matrix for pictures of `size`, and a 4x4 camera-to-world pose.

        In `"opencv"` it looks along +z with y down, and the top left pixel's centre is (0, 0). In
        `"opengl"` it looks along -z with y up, and the bottom left pixel's centre is (0.5, 0.5).
        """
        size = check.size(size)
        (fx, skew, cx), (zero, fy, cy), last = check.floats("intrinsics", intrinsics, (3, 3))
        if not (fx > 0 and fy > 0 and skew == zero == 0 and list(last) == [0, 0, 1]):
            raise ValueError("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], fx, fy > 0")
        centre = [cx + 0.5, cy + 0.5] if _is_opencv(convention) else [cx, size[1] - cy]
        camera = cls(Lens.pinhole([fx, fy], centre, size, *_depths(near, far)))
        return camera.posed(np.eye(4) if pose is None else pose, convention=convention)

    def at(self, eye: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> Camera:
        """The same lens at `eye`, facing `target`."""
        start, end = check.vector("eye", eye), check.vector("target", target)
        if start == end:
            raise ValueError("eye must differ from target")
        return replace(self, _lens=self._lens.looking(start, end, check.direction("up", up)))

    def posed(self, pose: ArrayLike, *, convention: Convention) -> Camera:
        """The same lens with this 4x4 camera-to-world matrix."""
        matrix = check.floats("pose", pose, (4, 4)).astype(np.float64)
        axes = matrix[:3, :3] * ([1, -1, -1] if _is_opencv(convention) else 1)
        is_rigid = np.allclose(axes.T @ axes, np.eye(3), atol=1e-3) and np.linalg.det(axes) > 0
        if not is_rigid or not np.allclose(matrix[3], [0, 0, 0, 1]):
            raise ValueError("pose must be a rotation, with the position in its last column")
        return replace(self, _lens=self._lens.placed(list(matrix[:3, 3]), _quaternion(axes)))

    def on(self, body: Node) -> Camera:
        """The same camera mounted on a body of `Worlds`, with its pose taken in that body's space."""
        return replace(self, body=check.instance("body", body, Node))

    def pose(self, *, convention: Convention) -> NDArray[np.float32]:
        """The 4x4 camera-to-world matrix."""
        flip = [1, -1, -1, 1] if _is_opencv(convention) else 1
        return np.array(np.multiply(self._lens.pose(), flip), np.float32)

    def __repr__(self) -> str:
        x, y, z = self.pose(convention="opengl")[:3, 3]
        mount = "" if self.body is None else f" on {self.body!r}"
        return f"<Camera at ({x:g}, {y:g}, {z:g}){mount}>"


def _is_opencv(convention: str) -> bool:
    return check.choice("convention", convention, ["opencv", "opengl"]) == "opencv"


def _depths(near: float, far: float | None) -> tuple[float, float | None]:
    near = check.positive("near", near)
    if far is not None and check.number("far", far) <= near:
        raise ValueError(f"far must be above near, not {far}")
    return near, far


def _quaternion(m: NDArray[np.float64]) -> list[float]:
    """With w last. Each row is a multiple of it, and the one with the largest diagonal is precise."""
    symmetric, skew = m + m.T, [m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]]
    rows = np.empty((4, 4))
    rows[:3, :3] = symmetric + (1 - m.trace()) * np.eye(3)
    rows[3, :3] = rows[:3, 3] = skew
    rows[3, 3] = 1 + m.trace()
    return [float(it) for it in rows[rows.diagonal().argmax()]]


def _restore(kind: str, arguments: tuple[Any, ...], place: tuple[Any, Any]) -> Lens:
    """What `pickle` calls."""
    lens: Lens = getattr(Lens, kind)(*arguments)
    return lens.placed(*place)
