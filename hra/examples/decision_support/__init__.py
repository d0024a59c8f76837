"""The worked example decision-support."""
