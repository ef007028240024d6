"""`python -m psetkit`."""

from psetkit.cli import main

raise SystemExit(main())
