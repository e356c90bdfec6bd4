"""One module a subcommand of `asmpipe`. Each has a `run` that returns the exit status."""
