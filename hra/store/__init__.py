"""The log of actions under a study."""
