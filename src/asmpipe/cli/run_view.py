"""The terminal during a run, told from the records of Snakemake's log."""

import logging
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from asmpipe.cli.pipes import discard
from asmpipe.cli.run_progress import Job, Progress
from asmpipe.cli.run_text import DatasetText, excerpt, log_lines, shown
from asmpipe.errors import InputError
from asmpipe.io.ledger import MOVED
from asmpipe.report.labels import printable

UP_TO_SPLIT = ("render", "ingest", "match_scheme", "split")
ENDS_EARLY = re.compile(r" (-U|-O|--unt|--omit)")  # flags that the graph of rules does not show

# Snakemake has no events for these, so they are known by their words.
NOTHING_TO_DO = "Nothing to be done"
STOPPING = ("Terminating processes on user request", "Will exit after finishing")
SLOW_SET_UP = ("Creating conda environment", "Pulling ")
ECHOES_OF_A_FAILURE = (
    "CalledProcessError",
    "Exiting because a job execution failed",
    "At least one job did not complete",
)


class RunView:
    """Shows each dataset's split, a progress bar, any failures, and at last the results.

    If not `alone`, Snakemake prints its own log, and the view adds only the results.
    """

    def __init__(self, datasets: Iterable[DatasetText], started_in: Path, alone: bool) -> None:
        self._datasets = {each.name: each for each in datasets}
        self._started_in, self._directory, self._alone = started_in, Path.cwd(), alone
        self._executing = self._stopping = self._finished = self._wants_all = False
        self._total = self._done = 0
        self._progress: Progress | None = None
        self._jobs: dict[int, Job] = {}
        self._logs: dict[int, list[str]] = {}
        self._failed: set[int] = set()
        self._causes: set[tuple[str, ...]] = set()
        self._opened: set[str] = set()
        self._reported: set[str] = set()

    def takes(self, record: logging.LogRecord) -> bool:
        """False for the records of `--lint`, `--report` and others that run no jobs."""
        fields: dict[str, Any] = vars(record)
        self._executing |= fields.get("event") == LogEvent.WORKFLOW_STARTED
        if not self._executing:
            return False
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._wants_all = not ENDS_EARLY.search(fields.get("cmd", ""))
            case LogEvent.RULEGRAPH:
                self._wants_all &= {"rule": "all"} in fields["rulegraph"]["nodes"]
            case LogEvent.RUN_INFO:
                self._total = fields["stats"]["total"]
            case LogEvent.JOB_INFO:
                self._logs[fields["jobid"]] = fields["log"]
                self._start(fields["jobid"], Job(fields["rule_name"], fields["wildcards"]))
            case LogEvent.JOB_FINISHED:
                self._finish(fields["job_id"])
            case LogEvent.JOB_ERROR:
                job = self._jobs.get(fields["jobid"], Job(fields["rule_name"], {}))
                self._fail(fields["jobid"], job, fields["log"], fields["rule_msg"])
            case LogEvent.PROGRESS:
                # The record's own total also counts jobs that `--until` leaves out.
                self._done, self._finished = fields["done"], fields["done"] == self._total
            case _:
                self._relay(record.getMessage(), record.levelno)
        return True

    def close(self) -> None:
        if self._progress:
            self._progress.close()
        # A run that stops at an earlier rule may leave an outdated summary, or none.
        current = self._datasets if self._finished and self._wants_all else self._reported
        for name, dataset in self._datasets.items():
            if name in current or (self._finished and name in self._opened):
                try:
                    self._open(name)
                    self._write(dataset.ending(self._started_in, name in current), sys.stdout)
                except (InputError, OSError) as error:  # Snakemake would pass over it in silence
                    self._write([f"asmpipe: {error}"], sys.stderr)
        if self._jobs and not self._finished:
            advice = "Run" if self._stopping else "Fix the cause, and run"
            self._warn(
                f"asmpipe: stopped after {self._done} of {self._total} jobs. "
                f"{advice} the same command again to go on."
            )

    def _start(self, number: int, job: Job) -> None:
        self._jobs[number] = job
        if job.rule not in UP_TO_SPLIT and job.dataset:
            self._open(job.dataset)
        if number in self._failed:
            self._failed.remove(number)
            self._warn(f"{job} starts again.")
        if self._alone:
            self._progress = self._progress or Progress(self._total)
            self._progress.start(number, job)

    def _finish(self, number: int) -> None:
        job = self._jobs[number]
        if self._progress:
            self._progress.end(number, succeeded=True)
        if job.rule == "split" and not job.is_repeat:
            self._open(job.dataset)
        if job.rule == "report":
            self._reported.add(job.dataset)
        for log in self._logs[number]:
            lines = log_lines(self._directory / log)
            self._warn(*(line for line in lines if line.startswith(MOVED)))

    def _fail(self, number: int, job: Job, logs: list[str], message: str | None) -> None:
        """`message` is the cluster's, and further `logs` are too."""
        if self._progress:
            self._progress.end(number, succeeded=False)
        if self._stopping or number in self._failed:
            return
        self._failed.add(number)
        paths = [self._directory / log for log in logs]
        cause = tuple(excerpt(next(filter(None, map(log_lines, paths)), [])))
        lines = [*(() if cause in self._causes else cause), *(message or "").splitlines()]
        self._causes.add(cause)
        names = " and ".join(shown(path, self._started_in) for path in paths)
        self._warn(*lines, f"{job} failed." + f" Log: {names}" * bool(names))

    def _relay(self, message: str, level: int) -> None:
        if message.startswith(NOTHING_TO_DO):
            self._finished = True
            if self._alone:
                self._write([f"{NOTHING_TO_DO}: the results are up to date."], sys.stdout)
        elif message.startswith(STOPPING):
            if not self._stopping:
                self._warn("asmpipe: stopping once the running jobs have ended.")
            self._stopping = True
        elif message.startswith(SLOW_SET_UP) or (
            level >= logging.WARNING and not any(each in message for each in ECHOES_OF_A_FAILURE)
        ):
            self._warn(*message.splitlines())

    def _open(self, name: str) -> None:
        """Say once what was found, as soon as the dataset's split is known to be current."""
        if self._alone and name not in self._opened:
            self._opened.add(name)
            self._write(self._datasets[name].opening(), sys.stdout)

    def _warn(self, *lines: str) -> None:
        if self._alone and lines:
            self._write(lines, sys.stderr)

    def _write(self, lines: Iterable[str], stream: TextIO) -> None:
        try:
            with tqdm.external_write_mode(stream):
                stream.writelines(f"{printable(line.expandtabs())}\n" for line in lines)
                stream.flush()
        except BrokenPipeError:
            discard(stream)
