from psetkit.cli import main

raise SystemExit(main())
