"""What the papers' eight Active Shape Models share."""
