"""Face detectors. They load by name, so that an edit to one touches no other."""
