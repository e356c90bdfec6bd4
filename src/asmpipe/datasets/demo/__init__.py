"""Generated faces in XM2VTS's layout and markup. They prove plumbing, not accuracy."""
