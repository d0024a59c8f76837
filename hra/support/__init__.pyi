from .blocks import advice_lines as advice_lines
from .blocks import event_table as event_table
from .logs import log_text as log_text
from .monitor import SAYINGS as SAYINGS
from .process import OwnEnvironment as OwnEnvironment
from .run import Moment as Moment
from .run import Run as Run
from .simulator import Drill as Drill
