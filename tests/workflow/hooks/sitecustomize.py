"""Python loads this into each job of a test's run, to watch it or to make it fail."""

import atexit
import json
import os
import resource
import signal
import sys
import time
from pathlib import Path


def watch(folder):
    """Note every file that the job imports or opens."""
    import h5py

    opened, open_hdf5 = set(), h5py.File.__init__

    def note_hdf5(self, name, *arguments, **options):
        opened.add(name)
        open_hdf5(self, name, *arguments, **options)

    def save():
        used = {getattr(module, "__file__", None) for module in list(sys.modules.values())} | opened
        paths = sorted({os.fspath(path) for path in used if isinstance(path, str | Path)})
        record = {"stage": sys.argv[2], "used": paths, "prefix": sys.prefix}
        record["files"] = " ".join(sys.argv[4:-1])
        (folder / f"{os.getpid()}.json").write_text(json.dumps(record))

    # HDF5 opens its files in C, where no audit hook sees it.
    h5py.File.__init__ = note_hdf5
    sys.addaudithook(lambda event, arguments: event == "open" and opened.add(arguments[0]))
    atexit.register(save)


def fail(fault, once):
    """Kill the job, or its whole process group, when it has written a file but not yet named it."""
    if once.exists():
        return
    once.touch()
    if fault == "full disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        return
    if fault == "hang":
        time.sleep(600)

    def kill(event, arguments):
        if event == "os.rename" and str(arguments[0]).endswith(".part"):
            os.kill(0 if fault == "kill group" else os.getpid(), signal.SIGKILL)

    sys.addaudithook(kill)


if len(sys.orig_argv) > 3 and sys.orig_argv[1].endswith("job.py"):
    if "TEST_WATCH" in os.environ:
        watch(Path(os.environ["TEST_WATCH"]))
    if os.environ.get("TEST_FAILING_STAGE") == sys.orig_argv[3]:
        fail(os.environ["TEST_FAULT"], Path("fault-happened"))
