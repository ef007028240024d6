"""Code that runs in a student's process, or in the template that it is forked from."""
