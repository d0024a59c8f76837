"""The worked example physical-fatigue."""
