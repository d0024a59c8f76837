from .blocks import card_blocks as card_blocks
from .blocks import effect_blocks as effect_blocks
from .blocks import generated_blocks as generated_blocks
from .blocks import tick_cells as tick_cells
from .watching import Tick as Tick
from .watching import Watch as Watch
