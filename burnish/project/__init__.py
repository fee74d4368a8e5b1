"""The commands' work on the user's own files: `init`, `apply`, `--undo` and `skills install`."""
