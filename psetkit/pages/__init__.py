"""What the pages share: rendering, sanitising and style."""
