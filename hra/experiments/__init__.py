"""The analysis of simulator experiments: questionnaires, logs, gaze, and groups."""
