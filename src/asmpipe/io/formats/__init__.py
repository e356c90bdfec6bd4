"""Annotation, box and table files. Each format converts to 0-based (x, y) at its edge."""
