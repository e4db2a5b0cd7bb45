"""Numbers in: arguments, ranges, text and tensor files, as blocks of float64."""
