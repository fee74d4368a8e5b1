"""The fault run: every strategy, through the command line, while things go wrong around it."""
