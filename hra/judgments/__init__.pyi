from .judgments import JudgmentName as JudgmentName
from .judgments import Judgments as Judgments
from .judgments import JudgmentsImported as JudgmentsImported
from .judgments import imported_blocks as imported_blocks
