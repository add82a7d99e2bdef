"""The command line of `scripts/compare frames`, and the rows that it chooses."""

import argparse
from dataclasses import dataclass
from pathlib import Path

MILLION = 1_000_000


@dataclass(frozen=True)
class Row:
    name: str
    workload: str
    count: int
    model: Path
    moving: int = 0

    @property
    def runs_on_filament(self) -> bool:
        return self.count < MILLION and not self.moving


def all_rows(models: list[Path], count: int) -> list[Row]:
    first, *others = models
    return [
        Row("field-1", "field", 1, first),
        Row("field-100", "field", 100, first),
        Row("field", "field", count, first),
        Row("moving", "field", count, first, moving=100),
        Row("city", "city", count, first),
        Row("million", "field", MILLION, first),
        *(Row(model.stem, "field", count, model) for model in others),
    ]


def file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).absolute()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/compare frames",
        description="Times whole frames on fire and Filament, and checks fire's pictures.",
    )
    add = parser.add_argument
    add("fire", type=file, metavar="FIRE", help="a release build of the command")
    add(
        "models",
        type=file,
        nargs="+",
        metavar="MODEL",
        help="the first is in the usual rows, and each further one gets a row of `field`",
    )
    add("--hdr", type=file, metavar="FILE", help="Filament's environment")
    add(
        "--rows",
        metavar="NAME,...",
        help="field-1, field-100, field, moving, city, million, or a further model's "
        "file name without its extension (default: all)",
    )
    add("--no-filament", action="store_true", help="time only fire")
    add("--no-reference", action="store_true", help="do not check the pictures")
    add("--million-reference", action="store_true", help="check the million's too")
    add(
        "--count",
        type=positive,
        default=10_000,
        help="objects in the rows whose name does not give them (default: 10000)",
    )
    add("--size", default="1920x1080", metavar="WxH", help="default: 1920x1080")
    add("--rounds", type=positive, default=3, help="runs of each program (default: 3)")
    add("--frames", type=positive, default=64, help="that fire measures (default: 64)")
    add("--warmup", type=int, default=16, help="that fire discards (default: 16)")
    add(
        "--out",
        type=Path,
        default=Path("target/frames"),
        metavar="DIR",
        help="for the pictures and runs.jsonl (default: target/frames)",
    )
    return parser


def parse() -> tuple[argparse.Namespace, list[Row]]:
    parser = create_parser()
    args = parser.parse_intermixed_args()
    listed = all_rows(args.models, args.count)
    rows = {row.name: row for row in listed}
    if len(rows) < len(listed):
        parser.error("two rows have one name: rename a model's file")
    names = args.rows.split(",") if args.rows else list(rows)
    if unknown := [name for name in names if name not in rows]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(rows)}")
    chosen = [rows[name] for name in names]
    if not (args.hdr or args.no_filament) and any(r.runs_on_filament for r in chosen):
        parser.error("give --hdr FILE for Filament, or --no-filament")
    return args, chosen
