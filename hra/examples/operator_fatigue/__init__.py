"""The worked example operator-fatigue."""
