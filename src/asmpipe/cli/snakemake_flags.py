"""The flags that `asmpipe run` passes on to Snakemake."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import yte

from asmpipe.cli.flags import Parser, flags_in, flags_of, unknown
from asmpipe.planning.config_files import PIPELINE

CLUSTER_PROFILES = ("profiles/slurm", "profiles/generic")


def check_flags(words: list[str], ours: argparse.ArgumentParser) -> None:
    """Refuse through `ours` what Snakemake would refuse under a page of usage."""
    from snakemake.cli import get_argument_parser  # slow, and most runs pass nothing on

    parser = get_argument_parser()
    parser.error = ours.error
    own, theirs = flags_of(ours), flags_of(parser)
    # Snakemake completes `--core` to its own `--cores`, which ours would then override.
    cut_short = [
        flag
        for flag in flags_in(words)
        if flag not in theirs and any(each.startswith(flag) for each in own)
    ]
    if wrong := cut_short or flags_in(parser.parse_known_args(words)[1]):
        ours.error(unknown("flag", wrong[0], own + theirs))


def known_flags(words: list[str]) -> argparse.Namespace:
    """Those of Snakemake's that matter to `asmpipe run` too."""
    parser = Parser(prog="asmpipe run", add_help=False, allow_abbrev=False)
    parser.add_argument("-d", "--directory", default="")
    parser.add_argument("--profile")
    return parser.parse_known_args(words)[0]


def with_profiles(words: Sequence[str]) -> list[str]:
    """The default profile as flags, then `words` with the path of any packaged profile.

    Left to find the default profile itself, Snakemake would announce its path, and would prefer
    a `profiles/default` that happens to lie in the working directory.
    """
    with (PIPELINE / "profiles/default/config.yaml").open(encoding="utf-8") as file:
        profile = yte.process_yaml(file, require_use_yte=True)
    defaults = [
        f"--{key}" if value is True else f"--{key}={value}" for key, value in profile.items()
    ]
    packaged = {name: str(PIPELINE / name) for name in CLUSTER_PROFILES if not Path(name).exists()}
    return [*defaults, "--workflow-profile=none", *(packaged.get(word, word) for word in words)]
