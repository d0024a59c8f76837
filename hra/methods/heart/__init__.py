"""HEART (Williams)."""
