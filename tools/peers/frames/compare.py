"""`scripts/compare frames`: a Markdown table of whole frames, on fire and Filament."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import options
from options import MILLION, Row

FILAMENT = Path(__file__).with_name("filament_scenes.py")
TIME_COLUMNS = ["fire, ms", "Filament, ms", "Filament / fire", "Triangles drawn"]
PICTURE_COLUMNS = ["FLIP", "FLIP on models", "Covered area"]


class RunError(Exception):
    """A program gave no result."""


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def milliseconds(time: float) -> str:
    return f"{time:.3g}" if time < 100 else f"{time:,.0f}"


class Comparison:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.failed = False

    def report(self, row: Row, error: Exception) -> None:
        """A failure spoils only its own cells, since the other rows take minutes."""
        self.failed = True
        print(f"{row.name}: {error}", file=sys.stderr, flush=True)

    def run(self, *words: object) -> dict[str, Any]:
        """Returns the program's line of JSON, and logs it."""
        command = [str(word) for word in (*words, "--size", self.args.size)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        lines = [line for line in done.stdout.splitlines() if line.startswith("{")]
        if done.returncode or not lines:
            status, reason = done.returncode, done.stderr[-1000:].strip()
            raise RunError(f"{' '.join(command)} ended with {status}:\n{reason}")
        result: dict[str, Any] = json.loads(lines[-1])
        with (self.args.out / "runs.jsonl").open("a") as log:
            context = {"command": command, "stderr": done.stderr}
            print(json.dumps(result | context), file=log)
        return result

    def fire(self, row: Row, model: Path, *flags: object) -> dict[str, Any]:
        command = (self.args.fire, "benchmark", row.count, "--json", "--model", model)
        scene = ("--workload", row.workload, "--moving", row.moving)
        return self.run(*command, *scene, *flags)

    def filament(self, row: Row) -> dict[str, Any]:
        scene = (row.workload, row.count, row.model, self.args.hdr)
        png = self.args.out / f"{row.name}-filament.png"
        return self.run(sys.executable, FILAMENT, *scene, png)

    def time_cells(self, row: Row) -> list[str]:
        frames = ("--warmup", self.args.warmup, "--frames", self.args.frames)
        with_filament = row.runs_on_filament and not self.args.no_filament
        ours, theirs, filament_cells = [], [], ["", ""]
        # In turns, so that a drift in the machine's speed reaches both.
        for _ in range(self.args.rounds):
            ours.append(self.fire(row, row.model, *frames))
            if with_filament:
                try:
                    theirs.append(self.filament(row)["frame_ms"])
                except RunError as error:
                    self.report(row, error)
                    with_filament, filament_cells = False, ["failed", ""]
        our_ms = statistics.median(run["frame_ms"] for run in ours)
        if with_filament:
            their_ms = statistics.median(theirs)
            filament_cells = [milliseconds(their_ms), f"{their_ms / our_ms:.2f}"]
        triangles = ours[-1].get("triangles")
        drawn = f"{triangles['drawn']:,}" if triangles else ""
        return [milliseconds(our_ms), *filament_cells, drawn]

    def first_frame(self, row: Row, model: Path, name: str, *flags: str) -> Path:
        """The camera turns, and the reference is too slow to follow a timed run."""
        png = Path(self.args.out, f"{row.name}-{name}.png")
        self.fire(row, model, "--warmup", 0, "--frames", 1, "--png", png, *flags)
        return png

    def picture_cells(self, row: Row) -> list[str]:
        args = self.args
        shaded = self.first_frame(row, row.model, "fire")
        if args.no_reference or (row.count >= MILLION and not args.million_reference):
            return [""] * len(PICTURE_COLUMNS)
        # Imported here, so that timing needs no packages.
        from chroma_key import write_keyed_model
        from pictures import Pictures, difference

        with tempfile.TemporaryDirectory() as folder:
            keyed = Path(folder, "keyed.glb")
            write_keyed_model(row.model, keyed)
            frame = Pictures(shaded, self.first_frame(row, keyed, "fire-keyed"))
            reference = Pictures(
                self.first_frame(row, row.model, "reference", "--reference"),
                self.first_frame(row, keyed, "reference-keyed", "--reference"),
            )
        found = difference(frame, reference)
        figures = (found.flip, found.flip_on_models, found.area_ratio)
        return [f"{figure:.4f}" for figure in figures]

    def cells(self, row: Row) -> list[str]:
        moving = ", all moving" if row.moving else ""
        cells = [f"`{row.workload}` {row.count:,}{moving}", row.model.stem]
        try:
            cells += self.time_cells(row)
            cells += self.picture_cells(row)
        except (RunError, ImportError, ValueError) as error:
            self.report(row, error)
        missing = 2 + len(TIME_COLUMNS + PICTURE_COLUMNS) - len(cells)
        return cells + ["failed"] * missing


def main() -> int:
    args, rows = options.parse()
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        subprocess.run([args.fire, "devices"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    print(f"\nWhole frames at {args.size}. The pictures are in {args.out}.\n")
    figures = TIME_COLUMNS + PICTURE_COLUMNS
    print_row(["Workload", "Model", *figures])
    print_row(["---"] * 2 + ["--:"] * len(figures))
    comparison = Comparison(args)
    for row in rows:
        print_row(comparison.cells(row))
    return int(comparison.failed)


if __name__ == "__main__":
    sys.exit(main())
