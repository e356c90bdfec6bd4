"""Landmark schemes, Procrustes analysis and the PCA shape model."""
