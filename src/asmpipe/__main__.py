"""`python -m asmpipe` is the `asmpipe` command."""

from asmpipe.cli.main import main

raise SystemExit(main())
