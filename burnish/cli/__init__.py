"""The `burnish` command: its flags and its subcommands."""
