"""The worked example unsafe-behaviour."""
