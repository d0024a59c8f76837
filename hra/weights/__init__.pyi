from .hierarchy import read_groups as read_groups
from .scale import SCALE as SCALE
from .scale import in_words as in_words
from .scale import ratio_text as ratio_text
