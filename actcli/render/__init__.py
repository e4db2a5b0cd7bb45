"""Results out: number spelling, text formats, terminal tables, figures and files."""
