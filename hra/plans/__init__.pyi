from .copying import factor_command as factor_command
