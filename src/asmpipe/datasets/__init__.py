"""Images, annotation formats, datasets and protocols."""
