from .registry import installed_methods as installed_methods
from .registry import method_title as method_title
from .spar_h.multipliers import FACTORS as FACTORS
from .spar_h.multipliers import NOMINAL as NOMINAL
from .spar_h.multipliers import PARTS as PARTS
from .spar_h.multipliers import PartName as PartName
from .spar_h.multipliers import level_options as level_options
