"""The formula language: the tree, its parser, derivatives, evaluation and printing."""
