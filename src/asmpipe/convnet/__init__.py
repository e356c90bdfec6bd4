"""Small convolutional networks, run on the processor with whole numbers."""
