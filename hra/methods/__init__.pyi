from .spar_h import FACTORS as FACTORS
from .spar_h import NOMINAL as NOMINAL
from .spar_h import PARTS as PARTS
from .spar_h import PartName as PartName
