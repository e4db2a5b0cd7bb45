"""The command line: the Typer app, shared options and one module per command."""
