"""What the two Active Appearance Models share."""
