"""From data to tables and arcs."""
