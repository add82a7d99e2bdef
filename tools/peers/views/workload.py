"""What the programs of `scripts/compare views` share."""

import json
import math
import statistics
import subprocess
import time
from collections.abc import Callable

SIDE, STEPS, WARMUP = 128, 40, 5
# Where the cubes of `blocks` stand, in the floor's plane.
BLOCKS = [(math.cos(it * math.pi / 4), math.sin(it * math.pi / 4)) for it in range(8)]


def used_mib() -> int:
    """Of the whole GPU, whoever took it."""
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def measure(step: Callable[[float], object], count: int, mib_before: int | None) -> None:
    """Times a step, which is given the angle of all that turns, and prints a line of JSON."""
    times = []
    for index in range(WARMUP + STEPS):
        start = time.perf_counter()
        step(0.1 * index)
        times.append(time.perf_counter() - start)
    line = {"pictures_per_s": round(count / statistics.median(times[WARMUP:]))}
    if mib_before is not None:
        line |= {"device_mib": used_mib(), "own_mib": used_mib() - mib_before}
    print(json.dumps(line))
