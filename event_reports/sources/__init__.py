"""Event reports from pages of text."""
