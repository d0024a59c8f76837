from .blocks import imported_blocks as imported_blocks
from .judgments import JudgmentsImported as JudgmentsImported
