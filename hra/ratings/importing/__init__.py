"""Bringing reports, ratings and tables of numbers into a study."""
