"""What drawing gives back."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import encode_png

Array = TypeVar("Array")

# A notebook shows this many of a batch's pictures.
_SHOWN = 64


@dataclass(frozen=True, eq=False, repr=False)
class Picture:
    """One picture, top row first. An output that was not asked for is `None`.

    `color` is height x width x RGBA in sRGB. `depth` is along the camera's axis, `normals` are in
    world space, and both are 0 where there is no surface, as `ids` are.
    """

    color: NDArray[np.uint8]
    depth: NDArray[np.float32] | None = None
    normals: NDArray[np.float32] | None = None
    ids: NDArray[np.int32] | None = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the colours as a PNG file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"path must end in .png, not {os.fspath(path)!r}")
        Path(path).write_bytes(self._repr_png_())

    def _repr_png_(self) -> bytes:
        return encode_png(np.ascontiguousarray(self.color))

    def __repr__(self) -> str:
        return f"<Picture {self.color.shape[1]}x{self.color.shape[0]}>"


@dataclass(frozen=True, eq=False, repr=False)
class Pictures(Generic[Array]):
    """A batch's pictures: each output of `Picture`, with a first axis for the cameras."""

    color: Array
    depth: Array | None = None
    normals: Array | None = None
    ids: Array | None = None

    def __len__(self) -> int:
        color: Any = self.color
        return int(color.shape[0])

    def __getitem__(self: Pictures[NDArray[Any]], index: int) -> Picture:
        if not isinstance(index, int | np.integer):
            raise TypeError("index must be one integer; for several pictures, index their arrays")
        others = [it if it is None else it[index] for it in (self.depth, self.normals, self.ids)]
        return Picture(self.color[index], *others)

    def sheet(self: Pictures[NDArray[Any]], columns: int | None = None) -> Picture:
        """All the colours side by side."""
        count, height, width, _ = self.color.shape
        columns = columns or math.ceil(math.sqrt(count))
        cells = np.zeros((math.ceil(count / columns) * columns, height, width, 4), np.uint8)
        cells[:count] = self.color
        rows = cells.reshape(-1, columns, height, width, 4).swapaxes(1, 2)
        return Picture(rows.reshape(-1, columns * width, 4))

    def _repr_png_(self) -> bytes | None:
        if not isinstance(self.color, np.ndarray):
            return None
        return Pictures(self.color[:_SHOWN]).sheet()._repr_png_()

    def __repr__(self) -> str:
        return f"<{len(self)} Pictures>"


def blank(
    count: int, size: tuple[int, int], outputs: Sequence[bool]
) -> tuple[Pictures[NDArray[Any]], list[NDArray[np.uint8]]]:
    """Room for pictures with depth, normals and ids as `outputs` says, and the bytes of each."""
    shape = (count, size[1], size[0])
    kinds = [(shape, np.float32), ((*shape, 3), np.float32), (shape, np.int32)]
    others = [np.empty(*kind) if wanted else None for kind, wanted in zip(kinds, outputs)]
    color = np.empty((*shape, 4), np.uint8)
    flat = [np.empty(0, np.uint8) if it is None else it.ravel() for it in (color, *others)]
    return Pictures(color, *others), [it.view(np.uint8) for it in flat]
