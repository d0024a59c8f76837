from .fonts import font_notes as font_notes
