from asmpipe.cli.run_text import DatasetText
from asmpipe.cli.run_view import RunView
from snakemake_logger_plugin_asmpipe import LogHandler

SHOWN_FILES = {
    "ingested": rules.ingest.output.faces,
    "split": rules.split.output.split,
    "faces": rules.split.output.faces,
    "summary": rules.report.output.tracked_text,
    "page": rules.report.output.tracked_page,
}


def dataset_text(name):
    files = {key: Path(every(name, path)[0]).absolute() for key, path in SHOWN_FILES.items()}
    return DatasetText(name, **files)


# There is no handler on a cluster's nodes, or where `--logger` names another.
if (handler := LogHandler.running) and not handler.common_settings.dryrun:
    handler.view = RunView(map(dataset_text, PLANS), handler.started_in, handler.writes_to_stream)
    if handler.writes_to_stream:
        # Jobs would write over the bar. The view shows what matters from their logs.
        shell.prefix("set -euo pipefail; exec >/dev/null; ")
