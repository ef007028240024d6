"""A Gradescope autograder: `build` writes the zip, and `run` grades one submission inside it."""
