from .dependence_levels import LEVELS as LEVELS
from .spar_h.multipliers import FACTORS as FACTORS
from .spar_h.multipliers import NOMINAL as NOMINAL
from .spar_h.multipliers import PARTS as PARTS
from .spar_h.multipliers import PartName as PartName
from .timeline import TIMES as TIMES
