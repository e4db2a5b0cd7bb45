"""The mathematics: activation functions, their registry, and softmax."""
