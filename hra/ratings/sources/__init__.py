"""Event reports from tables and documents."""
