from .blocks import candidate_table as candidate_table
from .blocks import importance_blocks as importance_blocks
from .blocks import joint_blocks as joint_blocks
from .blocks import overview_blocks as overview_blocks
from .blocks import variation_blocks as variation_blocks
from .exporting import WRITABLE as WRITABLE
from .importing import FailuresImported as FailuresImported
from .psa import Psa as Psa
