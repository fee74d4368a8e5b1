bash:
  description: >-
    Run a bash command. Each call starts a new shell in the working directory, and is stopped after
    two minutes; nothing keeps running after it. Long output loses its middle.
  arguments:
    command: The command.
activate_skill:
  description: Load a skill's instructions, and the list of its files.
  arguments:
    name: The skill's name.
