from .blocks import expert_blocks as expert_blocks
from .blocks import judgment_blocks as judgment_blocks
from .blocks import weight_blocks as weight_blocks
from .scale import SCALE as SCALE
from .scale import in_words as in_words
from .scale import ratio_text as ratio_text
