"""One module per command. Each has a `command` whose docstring is its help."""
