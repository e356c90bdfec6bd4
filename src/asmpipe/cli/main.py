"""The `asmpipe` command's arguments. The work, and every slow import, is in each one's module."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from asmpipe import __version__
from asmpipe.cli.flags import Parser, flags_in, flags_of, unknown
from asmpipe.cli.pipes import discard
from asmpipe.errors import InputError
from asmpipe.startup import importing

LABEL_FORMATS = ("coco", "cvat", "labelme", "dlib", "tps", "pts")
OUTPUT_HELP = "a file, or a folder for pts and labelme (default: the terminal)"

LOCATE_EXAMPLES = """\
examples:
  asmpipe locate photo.jpg                        CSV on the terminal, from the bundled model
  asmpipe locate photos/ --output faces.csv       every image in a folder and below it
  asmpipe locate photos/ --output faces.csv --resume      go on after Ctrl-C
  asmpipe locate photos/ --output faces.json --overlay drawn/
  asmpipe locate photos/ --format pts --output points/
  asmpipe locate photos/ --format coco --output drafts.json --least-sure-first
  asmpipe locate photos/ --model results/mine/models/cascade.h5 --boxes boxes.csv

exit status: 0 if every image was done, 1 if some were not, 2 for a bad option or output"""

TRACK_EXAMPLES = """\
examples:
  asmpipe track clip.mp4 --output tracks.csv
  asmpipe track clip.mp4 --output tracks.csv --overlay drawn.mp4 --max-faces 1 --pose
  asmpipe track frames/ --output tracks.csv       a folder's images, with f2 before f10

exit status: 0 if every frame was read, 1 if the video is damaged, 2 for a bad option or input"""

CONVERT_EXAMPLES = """\
examples:
  asmpipe convert my_faces/ --format coco --output keypoints.json
  asmpipe convert annotations.xml --images photos/ --format labelme --output photos/
  asmpipe convert wings.tps --output wings.csv"""

SCORE_EXAMPLES = """\
examples:
  asmpipe score test_faces/ mine.csv dlib.xml
  asmpipe score keypoints.json mine.csv --subject-pattern '^([a-z]+)_' --no-faces"""

RUN_EXAMPLES = """\
examples:
  asmpipe run my_faces/
  asmpipe run my_faces/ --cores 8 --methods cascade asm-svm
  asmpipe run my_faces/ --subject-pattern '^([a-z]+)_' --config seed=1 --dry-run

Any further flag goes to Snakemake."""


def main(argv: Sequence[str] | None = None) -> int:
    command, options = _arguments(sys.argv[1:] if argv is None else list(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in a file, whatever the locale
    try:
        with importing():
            module = import_module(f"asmpipe.cli.{command}")
        return module.run(**options)
    except BrokenPipeError:
        discard(sys.stdout)
        return 141
    except (InputError, OSError) as error:
        print(f"asmpipe: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _arguments(words: list[str]) -> tuple[str, dict[str, Any]]:
    """The command, and the keyword arguments of its module's `run`."""
    parser, commands = _parsers()
    first = words[0] if words else ""
    if first not in [*commands, *flags_of(parser)]:
        if not first:
            parser.error(f"name a command: {', '.join(commands)}. See --help")
        what = "flag" if flags_in([first]) else "command"
        parser.error(unknown(what, first, [*commands, *flags_of(parser)]))
    arguments, further = parser.parse_known_args(words)
    options = vars(arguments)
    command = options.pop("command")
    own = commands[command]
    if command == "run":
        options["snakemake_flags"] = further
        if further:
            import_module("asmpipe.cli.snakemake_flags").check_flags(further, own)
    elif wrong := flags_in(further):
        own.error(unknown("flag", wrong[0], flags_of(own)))
    elif further:
        own.error(f"did not expect {further[0]}. See --help")
    return command, options


def _parsers() -> tuple[Parser, dict[str, Parser]]:
    """That of `asmpipe`, and that of each command."""
    parser = Parser(prog="asmpipe", description="Train, judge and use facial landmark models.")
    parser.add_argument("--version", action="version", version=f"asmpipe {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, examples: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    add = command("locate", "find the landmarks of every face", LOCATE_EXAMPLES).add_argument
    add("inputs", nargs="+", type=Path, metavar="PATH", help="image files, or folders of them")
    add("-o", "--output", type=Path, help=OUTPUT_HELP)
    add(
        "--format",
        dest="form",
        choices=("csv", "json", *LABEL_FORMATS),
        help="(default: by the output's extension)",
    )
    add("--boxes", type=Path, help="a CSV of image,x,y,width,height, in place of detection")
    add("--overlay", type=Path, metavar="DIR", help="also draw the landmarks on copies in DIR")
    _add_face_options(add)
    add(
        "--min-score", type=float, default=0.0, metavar="S", help="leave out faces under S (0 to 1)"
    )
    add("--cores", type=_positive, metavar="N", help="images at a time (default: one a core)")
    add("--resume", action="store_true", help="keep what the output holds, and do the rest")
    add("--least-sure-first", action="store_true", help="order the images by their lowest score")
    add("--point-names", action="store_true", help="CSV columns such as nose_x, in place of x0")

    add = command("convert", "write annotations in another format", CONVERT_EXAMPLES).add_argument
    add("source", type=Path, help="an annotation file, or a folder of them")
    add("-o", "--output", type=Path, help=OUTPUT_HELP)
    add(
        "--format", dest="form", choices=("csv", *LABEL_FORMATS), help="(default: by the extension)"
    )
    add(
        "--images", type=Path, metavar="DIR", help="where the images are (default: with the source)"
    )
    add("--overwrite", action="store_true", help="also replace files that asmpipe did not write")
    _add_reading_options(add)

    add = command("track", "follow faces through a video", TRACK_EXAMPLES).add_argument
    add("source", type=Path, metavar="VIDEO", help="a video file, or a folder of frames")
    add("-o", "--output", type=Path, metavar="CSV", help="(default: the terminal)")
    add("--overlay", type=Path, metavar="MP4", help="also draw the landmarks on a copy")
    _add_face_options(add)
    add("--no-smoothing", dest="smoothing", action="store_false", help="give each frame's own fit")

    add = command("info", "describe a model file").add_argument
    add("model", nargs="?", type=Path, help="(default: the bundled model)")

    add = command("score", "judge any tools' predictions", SCORE_EXAMPLES).add_argument
    add("truth", type=Path, metavar="TRUTH", help="an annotation file, or a folder of them")
    add("predictions", nargs="+", type=Path, metavar="PREDICTIONS", help="likewise, one a tool")
    add("--results", type=Path, default="results", metavar="DIR", help="(default: results)")
    add("--no-faces", dest="show_faces", action="store_false", help="show no face in the report")
    _add_dataset_options(add)

    add = command("run", "train and compare models on your own folder", RUN_EXAMPLES).add_argument
    add("folder", type=Path, help="images, and their landmarks as .pts, CSV, COCO or the like")
    add("-c", "--cores", default="all", metavar="N", help="jobs at a time (default: one a core)")
    add("--methods", nargs="+", metavar="M", help="(default: those that suit the data)")
    add(
        "--from",
        dest="from_model",
        type=Path,
        metavar="MODEL",
        help="the model that cascade-tuned starts from (default: the bundled one)",
    )
    add("--results", metavar="DIR", help="(default: results)")
    add("--folds", type=_positive, metavar="K", help="cross-validate by subject")
    add("--seeds", type=_positive, metavar="N", help="repeat the training, to measure its spread")
    add("--split-file", metavar="CSV", help="your own split, with the columns image and split")
    add("--predictions", nargs="+", default=[], type=Path, metavar="FILE", help="of other tools")
    add("--darkened-images", action="store_true", help="also write the darkened test images")
    _add_dataset_options(add)
    add("--snakemake-output", action="store_true", help="show it, in place of the progress bar")
    add("-C", "--config", nargs="+", action="extend", default=[], metavar="KEY=VALUE")
    add("--configfile", nargs="+", action="extend", default=[], type=Path, metavar="YAML")
    return parser, commands.choices


def _add_dataset_options(add: Callable[..., object]) -> None:
    add("--scheme", help="ibug68, xm2vts68, imm58, wflw98, muct76, infer or a scheme file")
    add("--breakdown", nargs="+", default=[], metavar="BY", help="folder, or a column's name")
    add("--subject-pattern", metavar="REGEX", help="its first group is a file name's subject")
    _add_reading_options(add)


def _add_reading_options(add: Callable[..., object]) -> None:
    add("--annotations", metavar="PATH", help="which annotation files in the folder to read")
    add("--subject-column", metavar="NAME", help="the CSV column that names the subject")
    add("--y-axis", choices=("down", "up"), help="up if y counts from the image's bottom")
    add("--exif", choices=("applied", "ignored"), help="ignored if points ignore photos' rotation")


def _add_face_options(add: Callable[..., object]) -> None:
    add("--model", type=Path, help="a model file (default: the bundled 68-point model)")
    add("--detector", metavar="NAME", help="cnn, mct or viola-jones (default: the model's)")
    add(
        "--min-face",
        type=_positive,
        metavar="PX",
        help="the smallest face to detect (default: the model's, or else the detector's own)",
    )
    add("--max-faces", type=_positive, metavar="N", help="at most N at a time, large ones first")
    add("--pose", action="store_true", help="add yaw, pitch, roll and how open each eye is")
    add("--crops", type=Path, metavar="DIR", help="also write each face, aligned, at 112 px")
    add("--overwrite", action="store_true", help="also replace files that asmpipe did not write")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)
