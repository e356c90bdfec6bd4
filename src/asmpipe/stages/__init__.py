"""One module a workflow rule. Each has a `run` that reads files and writes files."""
