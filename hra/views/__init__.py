"""Results as Python users see them: as frames, as HTML and as plots."""
