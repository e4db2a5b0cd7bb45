"""What can be worked out about any activation function."""
