"""Each way to make a table, with all that is particular to it."""
