"""Reports out: the formats, terminal tables and safe files."""
