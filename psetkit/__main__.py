"""`python -m psetkit`."""

from psetkit.cli import program

raise SystemExit(program())
