"""A dataset's results folder between runs: who may write to it, and what earlier runs left."""

import fcntl
import hashlib
import os
import uuid
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from asmpipe.errors import InputError
from asmpipe.io.atomic import write_text
from asmpipe.io.ledger import Ledger
from asmpipe.planning.plan import DatasetPlan

LAST_HISTORY = "work/history"


@cache
def history(folder: Path) -> Path:
    """A file that changes whenever Snakemake's records do not describe the folder's files.

    Those records lie in the working directory. Once they are deleted, or another directory has
    written to the folder, Snakemake would take any old result for current. So the first rules
    have this file as an input.
    """
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]
    ours, last = Path(".snakemake/asmpipe", name), folder / LAST_HISTORY
    if not ours.exists() or (last.exists() and last.read_bytes() != ours.read_bytes()):
        write_text(ours, uuid.uuid4().hex)
    return ours


def claim(folder: Path, plan: DatasetPlan, outputs: Iterable[Path]) -> None:
    """Keep other runs out until this process ends, and clear away what no job will replace."""
    _lock(folder)
    write_text(folder / LAST_HISTORY, history(folder).read_text())
    ledger = Ledger(folder)
    ledger.delete([p for p in ledger.written("cache/*/*.h5") if int(p.stem) >= plan.shards])
    drawn = ledger.written("faces/*-subjects/*")
    ledger.delete([batch for batch in drawn if batch.parent.name != plan.source.name])
    ledger.begin_run(plan.source, outputs)


def _lock(folder: Path) -> None:
    """Unlike Snakemake's lock, this one ends with its process, so a killed run blocks nothing."""
    (folder / "work").mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder / "work/lock", os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another run is writing to {folder}. Wait, or set `results`") from None
    except OSError:
        pass  # Some network file systems have no locks.
