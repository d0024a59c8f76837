"""A factor analysis as the command that repeats it."""

from hra.base.command_lines import command_line
from hra.ratings.kinds import FactorSettings


def factor_command(settings: FactorSettings, study: str) -> str:
    """A table is named by its file, which the command then needs."""
    file, _, sheet = (settings.table or study).partition(", sheet ")
    method = settings.method.model_dump(exclude={"singular"})
    options = {
        "--sheet": sheet,
        "--rater": settings.rater,
        "--columns": ",".join(settings.columns or ()),
        "--factors": settings.factors,
        "--coding": settings.coding,
        **{f"--{key}": value for key, value in method.items()},
        "--seed": str(settings.seed),
    }
    given = (str(word) for pair in options.items() if pair[1] for word in pair)
    switches = ["--singular"] if settings.method.singular else []
    return command_line(["factor", file, *given, *switches])
