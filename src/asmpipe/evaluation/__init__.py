"""Measures, the choice of search settings, and statistics."""
