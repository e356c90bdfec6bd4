"""`snakemake --logger asmpipe`: hands Snakemake's log to the view that the Snakefile attaches.

Snakemake finds this package by its name, and imports it before any Snakefile. It must not import
`asmpipe`, since the Snakefile chooses which copy of that to use.
"""

import sys
from dataclasses import dataclass, field
from logging import LogRecord
from pathlib import Path
from typing import ClassVar, Protocol

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

# Snakemake opens every command with these, before its log says whether jobs will run.
OPENINGS = ("Config file ", "Assuming unrestricted shared filesystem")


class LogView(Protocol):
    def takes(self, record: LogRecord) -> bool:
        """False for a record that is to be printed as Snakemake words it."""

    def close(self) -> None: ...


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    off: bool = field(
        default=False, metadata={"help": "Show Snakemake's own output, and no progress bar."}
    )


class LogHandler(LogHandlerBase):
    running: ClassVar["LogHandler | None"] = None

    writes_to_file = has_formatter = False
    has_filter = needs_rulegraph = True

    def __post_init__(self) -> None:
        LogHandler.running = self
        self.view: LogView | None = None
        self.started_in = Path.cwd()  # `--directory` has not yet changed it

    @property
    def writes_to_stream(self) -> bool:
        """Where this is false, Snakemake prints its log as it does without the plugin."""
        asked = self.common_settings
        details = asked.dryrun or asked.verbose or asked.printshellcmds or asked.debug_dag
        return not (details or asked.quiet or getattr(self.settings, "off", False))

    def emit(self, record: LogRecord) -> None:
        try:
            if self.view and self.view.takes(record):
                return
            is_noise = hasattr(record, "rulegraph") or record.getMessage().startswith(OPENINGS)
            if self.writes_to_stream and not is_noise:
                print(self.format(record), file=sys.stderr)
        except Exception:  # it would end the thread that delivers the records
            self.handleError(record)

    def close(self) -> None:
        view, self.view = self.view, None
        if view:
            view.close()
        super().close()
