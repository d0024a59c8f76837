"""The worked example plant."""
