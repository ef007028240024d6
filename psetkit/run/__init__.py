"""Run: a student's code in a confined process, forked from a warm template that holds no secret.

`template` forks, `kernel` and `shell` are the student's side, and `session` is the judge's side.
"""
