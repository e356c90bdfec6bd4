"""Training of the bundled weights. Only this needs PyTorch, and it is not part of the package."""
