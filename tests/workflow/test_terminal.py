"""What a run shows, on a terminal and in a pipe."""

import os
import pty
import re
import subprocess
import sys
import termios
from contextlib import suppress
from dataclasses import replace

from asmpipe.datasets.faces import Dataset

MODEL = "results/xm2vts/models/asm.h5"


def test_a_terminal_gets_the_split_and_then_a_bar_that_names_the_job(project):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    command = [sys.executable, "-m", "snakemake", MODEL, "--force", "--cores=1"]
    with subprocess.Popen(
        [*command, "--configfile", "test.json"], cwd=project.folder, stdout=theirs, stderr=theirs
    ) as run:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert run.returncode == 0
    order = r"found 36 faces of 3 subjects.*Split by the Lausanne.*0/1 jobs.*xm2vts: saving asm"
    assert re.search(order, shown.decode(), re.DOTALL)
    assert b"Best model" not in shown  # the report has not seen the new model


def test_a_pipe_gets_45_lines_at_most_with_many_methods_and_notes(project):
    def rewrite(path, write):
        """So that Snakemake sees no change."""
        before = path.stat()
        write(path)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    *table, best = (project.results / "summary.txt").read_text().splitlines()
    text = "\n".join([*table, *(f"method-{n} 1.0" for n in range(13)), best])
    rewrite(project.results / "summary.txt", lambda path: path.write_text(text))
    faces = project.results / "work/faces.h5"
    rewrite(faces, replace(Dataset.load(faces), notes=tuple(f"Note {n}." for n in range(30))).save)

    shown = project.run("--rerun-triggers", "mtime").terminal
    assert len(shown.splitlines()) <= 45
    parts = (
        "Nothing to be done",
        "xm2vts: found",
        "\nmethod-12 ",
        "- Note 8.\n- 21 more",
        "Report: ",
    )
    assert re.search(".*".join(parts), shown, re.DOTALL)
    assert shown.count("Split by") == 1
    assert re.search(r"\nBest model: results/xm2vts/models/[\w-]+\.h5\n$", shown)


def test_a_flag_brings_back_snakemakes_own_output(project):
    outcome = project.run(MODEL, "--force", "--logger-asmpipe-off")
    assert "localrule publish:" in outcome.terminal
    assert "xm2vts: found" not in outcome.terminal
