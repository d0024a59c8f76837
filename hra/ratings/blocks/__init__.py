"""What the screens, the commands and the report show of reports and ratings."""
