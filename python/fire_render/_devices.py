"""Finding the device to draw on. Vulkan's order is not CUDA's, so GPUs are matched by UUID."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from . import _native
from ._native import DeviceError

_NVIDIA_ADVICE = (
    "Install NVIDIA's Vulkan driver (libnvidia-gl on Ubuntu) with libvulkan1 and libegl1; in a "
    "container, set NVIDIA_DRIVER_CAPABILITIES=all. If nvidia_icd.json is in an unusual folder, "
    "name it in VK_DRIVER_FILES. To draw on the CPU instead, pass device='cpu'"
)
_CPU_ADVICE = (
    "Install your GPU's driver, or one for the CPU: mesa-vulkan-drivers and libvulkan1 on Debian "
    "and Ubuntu, or mesa-lavapipe from conda-forge"
)


@dataclass(frozen=True)
class DeviceInfo:
    """A device that Vulkan lists. `cuda` is its index there, and `problem` why it is unusable."""

    index: int
    name: str
    driver: str
    is_cpu: bool
    is_discrete: bool
    cuda: int | None
    problem: str | None


def devices() -> list[DeviceInfo]:
    """Every device that Vulkan lists, usable or not."""
    return _match(_native.cuda_devices() or [])


def _match(cuda: Sequence[tuple[str, bytes]]) -> list[DeviceInfo]:
    ordinals = {uuid: ordinal for ordinal, (_, uuid) in enumerate(cuda)}
    listed = enumerate(_native.vulkan_devices())
    return [
        DeviceInfo(index, name, driver, is_cpu, is_discrete, ordinals.get(uuid), problem)
        for index, (name, driver, uuid, is_cpu, is_discrete, problem) in listed
    ]


def find(wanted: str | None) -> DeviceInfo:
    cuda = [] if wanted == "cpu" else _native.cuda_devices() or []
    try:
        listed, failure = _match(cuda), None
    except DeviceError as error:
        listed, failure = [], str(error)
    is_limited = "CUDA_VISIBLE_DEVICES" in os.environ
    return choose(wanted, listed, [name for name, _ in cuda], is_limited, failure)


def choose(
    wanted: str | None,
    listed: Sequence[DeviceInfo],
    cuda_names: Sequence[str],
    is_limited: bool,
    failure: str | None = None,
) -> DeviceInfo:
    """`is_limited` says that CUDA_VISIBLE_DEVICES is set. Then no other NVIDIA GPU is taken."""
    allowed = [
        it
        for it in listed
        if it.cuda is not None or not (is_limited and it.driver.startswith("NVIDIA"))
    ]
    # A GPU that only CUDA finds is an error, since the CPU would be a silent 1,000 times slower.
    ordinal = re.fullmatch(r"cuda(?::(\d+))?", wanted or ("cuda" if cuda_names else ""))
    if ordinal:
        index = int(ordinal[1] or 0)
        what, matches = f"cuda:{index}", [it for it in allowed if it.cuda == index]
        advice = _NVIDIA_ADVICE if index < len(cuda_names) else "Check CUDA_VISIBLE_DEVICES"
    elif wanted == "cpu":
        what, matches, advice = "the CPU", [it for it in allowed if it.is_cpu], _CPU_ADVICE
    else:
        what = repr(wanted) if wanted else "any device"
        matches = [it for it in allowed if (wanted or "").lower() in it.name.lower()]
        advice = _CPU_ADVICE
    if usable := [it for it in matches if it.problem is None]:
        return min(usable, key=lambda it: (it.is_cpu, not it.is_discrete, it.cuda or 0))

    def describe(it: DeviceInfo) -> str:
        remark = it.problem or (it.driver if it in allowed else "hidden by CUDA_VISIBLE_DEVICES")
        return f"{it.name} ({remark})"

    vulkan = ", ".join(map(describe, listed)) or f"nothing ({failure or 'it has no device'})"
    cuda = ", ".join(cuda_names) or "nothing"
    raise DeviceError(f"cannot draw on {what}. Vulkan found {vulkan}. CUDA found {cuda}. {advice}.")
