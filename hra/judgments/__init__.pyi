from .blocks import expert_blocks as expert_blocks
from .blocks import imported_blocks as imported_blocks
from .blocks import judgment_blocks as judgment_blocks
from .blocks import weight_blocks as weight_blocks
from .judgments import JudgmentsImported as JudgmentsImported
