"""`scripts/compare views`: a Markdown table of many small pictures, on fire, SAPIEN and Filament."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
COLUMNS = [
    "Workload",
    "fire, pictures/s",
    "Rival",
    "Ratio",
    "fire, MiB",
    "Rival, MiB",
    "Worst FLIP",
]


def run(program: Path, *words: object) -> dict[str, Any]:
    """Returns all its lines of JSON as one."""
    command = [sys.executable, "-B", str(program), *map(str, words)]
    lines = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()
    return {k: v for line in lines if line.startswith("{") for k, v in json.loads(line).items()}


def memory(result: dict[str, Any]) -> str:
    return f"{result['own_mib']:,} ({result['device_mib']:,})" if "own_mib" in result else ""


def print_row(name: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
    rate, rival = ours["pictures_per_s"], theirs.get("pictures_per_s")
    versus = [f"{rival:,.0f}", f"{rate / rival:.1f}"] if rival else ["", ""]
    cells = [name, f"{rate:,}", *versus, memory(ours), memory(theirs), str(ours["worst_flip"])]
    print(f"| {' | '.join(cells)} |", flush=True)


def main(args: argparse.Namespace) -> None:
    args.out.mkdir(parents=True, exist_ok=True)
    print(f"| {' | '.join(COLUMNS)} |\n|---|{'--:|' * (len(COLUMNS) - 1)}")
    for content in ("blocks", args.model):
        name = Path(content).stem
        for count in (256, 4096):
            png = args.out / f"{name}-{count}-fire.png"
            ours, theirs = (
                run(HERE / "fire_views.py", "worlds", content, count, "--flip", "--png", png),
                {},
            )
            if count == 256:
                png = args.out / f"{name}-{count}-sapien.png"
                theirs = run(HERE / "sapien_worlds.py", content, count, "--png", png)
            print_row(f"`worlds`, {count:,} of {name}", ours, theirs)
    pngs = [args.out / f"rig-{name}.png" for name in ("fire", "filament")]
    ours = run(HERE / "fire_views.py", "rig", args.model, 256, "--flip", "--png", pngs[0])
    theirs = run(HERE / "../frames/filament_scenes.py", "rig", 256, args.model, args.hdr, pngs[1])
    print_row("`rig`, 256", ours, theirs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/compare views", description=__doc__)
    parser.add_argument("model", help="a glTF file")
    parser.add_argument("hdr", help="Filament's environment")
    parser.add_argument("--out", type=Path, default=Path("target/views"), help="for the pictures")
    main(parser.parse_args())
