from .arcs import SuggestedArc as SuggestedArc
from .arcs import arc_blocks as arc_blocks
from .tables import learned_blocks as learned_blocks
