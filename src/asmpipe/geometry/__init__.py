"""Boxes, similarities, pyramids and resampling."""
