from .arcs import SuggestedArc as SuggestedArc
from .blocks import arc_blocks as arc_blocks
from .blocks import learned_blocks as learned_blocks
