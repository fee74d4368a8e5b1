"""The `burnish` command.

`main` assembles it from the three `*_commands` modules, which share `flags` and `console`. Each
command imports what it needs when it is called, so that `--help` imports nothing heavy. A command's
docstring is its help text.
"""
