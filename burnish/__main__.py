"""`python -m burnish`, which is the `burnish` command."""

from burnish.cli.main import main

main()
