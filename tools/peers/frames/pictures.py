"""Compares a frame with its reference."""

from dataclasses import dataclass
from pathlib import Path

import flip_evaluator
import numpy as np
from chroma_key import coverage
from numpy.typing import NDArray
from PIL import Image


@dataclass(frozen=True)
class Pictures:
    """One frame as it is, and with the models in the key colour."""

    shaded: Path
    keyed: Path


@dataclass(frozen=True)
class Difference:
    flip: float
    # The mean over the pixels that a model touches in either frame.
    flip_on_models: float
    area_ratio: float


def read(png: Path) -> NDArray[np.float32]:
    with Image.open(png) as image:
        return np.asarray(image.convert("RGB"), dtype=np.float32) / np.float32(255)


def difference(frame: Pictures, reference: Pictures) -> Difference:
    covered, expected = coverage(read(frame.keyed)), coverage(read(reference.keyed))
    if not expected.any():
        raise ValueError(f"{reference.keyed} shows no model")
    error, _, _ = flip_evaluator.evaluate(
        read(reference.shaded), read(frame.shaded), "LDR", applyMagma=False
    )
    return Difference(
        flip=float(error.mean()),
        flip_on_models=float(np.squeeze(error)[covered + expected > 0].mean()),
        area_ratio=float(covered.sum() / expected.sum()),
    )
