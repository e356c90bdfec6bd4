"""`python -m asmpipe` is the `asmpipe` command."""

from asmpipe.cli import main

raise SystemExit(main())
