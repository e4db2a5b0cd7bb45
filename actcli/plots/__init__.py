"""Pictures: the chart as data, a builder for each kind, and the two back ends."""
