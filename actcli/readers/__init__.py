"""Numbers in: arguments, ranges, text and .npy, as blocks of float64."""
