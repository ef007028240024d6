"""A student's code in a confined process, forked from a warm template that holds no secret.

`student` runs inside that process and `host` outside it. The modules here serve both.
"""
