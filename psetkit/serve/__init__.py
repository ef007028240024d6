"""The staff pages: a week's steps, marking and decisions in a browser."""

from psetkit.serve.server import serve

__all__ = ["serve"]
