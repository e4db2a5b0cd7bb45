"""Results as named columns with their notes, before any format is chosen."""
