from .copying import command_for as command_for
from .copying import factor_command as factor_command
from .copying import plan_for as plan_for
