"""Floating-point tools: double-double arithmetic, stable primitives, number types, solvers."""
