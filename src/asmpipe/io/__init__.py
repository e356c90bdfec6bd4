"""Files: images, annotation formats, predictions and HDF5."""
