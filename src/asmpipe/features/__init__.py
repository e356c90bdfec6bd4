"""The face frame, the feature images computed in it, and their cache."""
