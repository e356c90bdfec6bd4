"""A dataset's results folder between runs: who may write to it, and what earlier runs left."""

import fcntl
import hashlib
import os
import shutil
import uuid
from functools import cache
from pathlib import Path

from asmpipe.errors import InputError
from asmpipe.io.atomic import write_text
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


def claim(folder: Path, plan: DatasetPlan) -> None:
    """Keep other runs out until this process ends, and clear away what no job will replace."""
    _lock(folder)
    write_text(folder / LAST_HISTORY, history(folder).read_text())
    for scratch in folder.rglob(".*.part"):
        scratch.unlink()
    for cache_file in folder.glob("cache/*/*-*.h5"):
        if (shard := cache_file.stem.rpartition("-")[2]).isdecimal() and int(shard) >= plan.shards:
            cache_file.unlink()
    for faces in folder.glob("faces/*-subjects") if plan.batches else ():
        if faces.name != Path(plan.entry["root"]).name:
            shutil.rmtree(faces)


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
