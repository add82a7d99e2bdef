"""How pictures look."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _check as check
from ._native import Style

UP = {"y": [0.0, 1.0, 0.0], "z": [0.0, 0.0, 1.0]}


@dataclass(frozen=True)
class Sun:
    """A directional light. `direction` points towards it, `intensity` is in lux, `color` linear."""

    direction: ArrayLike
    intensity: float = 1.1
    color: ArrayLike = (1, 1, 1)

    def __post_init__(self) -> None:
        self._numbers()

    def _numbers(self) -> tuple[list[float], list[float], float]:
        direction = check.direction("direction", self.direction)
        color = check.vector("color", self.color, least=0)
        return direction, color, check.number("intensity", self.intensity, 0)


@dataclass(frozen=True, kw_only=True)
class Look:
    """Light, background and quality. What shares a name with a flag of `fire render` means the same.

    `environment` is a .hdr or .exr file, `"studio"`, `"dramatic"` or `"none"`, and its rotation is
    in degrees. `sun` is `True` for the one that suits it. `background` is `"RRGGBB"`,
    `"environment"` or `"transparent"`. `up` is where the sky is.
    """

    environment: str | os.PathLike[str] = "studio"
    environment_intensity: float = 1
    environment_rotation: float = 0
    up: Literal["y", "z"] = "y"
    sun: Sun | bool = True
    background: str = "20242c"
    tonemap: Literal["auto", "neutral", "agx", "aces", "none"] = "auto"
    exposure: float | Literal["auto"] = "auto"
    msaa: int = 4
    shadows: bool = True
    shadow_resolution: int | None = None
    shadow_cascades: int = 4
    ground: bool = False
    bloom: bool = False
    ambient_occlusion: bool = False

    def __post_init__(self) -> None:
        self._settings()

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_style"}

    @cached_property
    def _style(self) -> Style:
        return Style(self._settings())

    def _settings(self) -> dict[str, Any]:
        if not isinstance(self.environment, str | os.PathLike):
            raise TypeError("environment must be a name or a path")
        is_built_in = self.environment in ("studio", "dramatic", "none")
        color = re.fullmatch(
            "#?([0-9a-fA-F]{6})", check.instance("background", self.background, str)
        )
        if not color and self.background not in ("environment", "transparent"):
            raise ValueError("background must be 'RRGGBB', 'environment' or 'transparent'")
        sun = (
            None if isinstance(self.sun, bool) else check.instance("sun", self.sun, Sun)._numbers()
        )
        exposure = None if self.exposure == "auto" else check.positive("exposure", self.exposure)
        side = self.shadow_resolution
        switches = ["shadows", "ground", "bloom", "ambient_occlusion"]
        return {name: check.instance(name, getattr(self, name), bool) for name in switches} | {
            "environment": self.environment if is_built_in else "",
            "environment_file": None if is_built_in else self.environment,
            "environment_intensity": check.number(
                "environment_intensity", self.environment_intensity, 0
            ),
            "environment_rotation": check.number("environment_rotation", self.environment_rotation),
            "up": UP[check.choice("up", self.up, UP)],
            "has_sun": self.sun is not False,
            "sun": sun,
            "background": self.background,
            "background_color": color and list(bytes.fromhex(color[1])),
            "tonemap": check.choice(
                "tonemap", self.tonemap, ["auto", "neutral", "agx", "aces", "none"]
            ),
            "exposure": exposure,
            "msaa": check.choice("msaa", self.msaa, [1, 2, 4, 8, 16]),
            "shadow_resolution": None
            if side is None
            else check.integer("shadow_resolution", side, 256, 4096),
            "shadow_cascades": check.integer("shadow_cascades", self.shadow_cascades, 1, 4),
        }
