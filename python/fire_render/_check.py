"""Checks of arguments, whose errors name the argument."""

import math
import numbers
import operator
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

# DLPack's number for CUDA memory.
_CUDA = 2


def is_on_cuda(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == _CUDA


def array(
    name: str, value: Any, shape: tuple[int | None, ...], kinds: str = "fiu", repeat: bool = False
) -> NDArray[Any]:
    """`None` in `shape` is any length. With `repeat`, leading axes may be left out."""
    if is_on_cuda(value):
        raise TypeError(f"{name} must be in host memory")
    try:
        found = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise TypeError(f"{name} is not an array: {error}") from None
    if found.dtype.kind not in kinds and found.size:
        wanted = {"b": "booleans", "iu": "integers"}.get(kinds, "numbers")
        raise TypeError(f"{name} must hold {wanted}, not {found.dtype}")
    given = shape[len(shape) - found.ndim :] if repeat and found.ndim <= len(shape) else shape
    if found.ndim != len(given) or any(a not in (None, b) for a, b in zip(given, found.shape)):
        wanted = ", ".join("N" if side is None else str(side) for side in shape)
        raise ValueError(f"{name} must have the shape ({wanted}), not {found.shape}")
    return np.broadcast_to(found, [side or 0 for side in shape]) if repeat else found


def floats(
    name: str,
    value: Any,
    shape: tuple[int | None, ...],
    least: float = -math.inf,
    repeat: bool = False,
) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        found = np.array(array(name, value, shape, repeat=repeat), np.float32, order="C")
    if not np.isfinite(found).all():
        place = tuple(np.argwhere(~np.isfinite(found))[0].tolist())
        raise ValueError(f"{name} has a NaN or an infinity at {place}")
    if least > -math.inf and (found < least).any():
        raise ValueError(f"{name} must not be below {least:g}")
    return found


def vector(name: str, value: Any, length: int = 3, least: float = -math.inf) -> list[float]:
    return [float(it) for it in floats(name, value, (length,), least)]


def direction(name: str, value: Any, length: int = 3) -> list[float]:
    found = vector(name, value, length)
    if not 1e-18 < max(map(abs, found)) < 1e18:
        raise ValueError(f"{name} must not be zero")
    return found


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    found = float(value)
    if not (abs(found) < 3e38 and least <= found <= most):
        raise ValueError(f"{name} must be finite and from {least:g} to {most:g}, not {found}")
    return found


def positive(name: str, value: Any) -> float:
    if number(name, value) <= 0:
        raise ValueError(f"{name} must be above 0, not {value}")
    return float(value)


def integer(name: str, value: Any, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return operator.index(value)


def size(value: Any) -> tuple[int, int]:
    """A width and a height. One number is a square."""
    width, height = array("size", value, (2,), "iu", repeat=True)
    return integer("size", width, 1, 1 << 16), integer("size", height, 1, 1 << 16)


def choice(name: str, value: T, choices: Collection[T]) -> T:
    if not isinstance(value, str | int) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def instance(name: str, value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def optional(name: str, value: Any, kind: type[T]) -> T | None:
    return None if value is None else instance(name, value, kind)
