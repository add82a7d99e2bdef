"""Compares the PNGs of two folders, which the rasteriser and the compute path drew."""

import statistics
import sys
from pathlib import Path

import flip_evaluator

# Mean FLIP errors: of each picture, and the median of all.
MOST = 0.02
MOST_MEDIAN = 0.005


def main(first: Path, second: Path) -> int:
    errors: dict[str, float] = {
        path.name: flip_evaluator.evaluate(str(path), str(second / path.name), "LDR")[1]
        for path in sorted(first.glob("*.png"))
    }
    for name, error in errors.items():
        if error > MOST:
            print(f"{name}: {error:.4f}, above {MOST}")
    median, worst = statistics.median(errors.values()), max(errors.values())
    print(f"{len(errors)} pictures: median FLIP {median:.4f}, worst {worst:.4f}")
    # The two paths round differently, so equal pictures mean that one drew both.
    return int(worst > MOST or not 0 < median <= MOST_MEDIAN)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
