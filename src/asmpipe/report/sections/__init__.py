"""The parts of the page. Each module turns a `Summary` into one `Section`."""
