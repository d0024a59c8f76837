"""`hra methods`."""

import hra
import hra.blocks
from tui.cli.commands import Group
from tui.cli.options import Json
from tui.cli.output import show

commands = Group("methods", "The HRA methods that a failure event can use.")


@commands.command(example="")
def list_(as_json: Json = False) -> None:
    """List the installed methods. For their fields, see: hra failures fields"""
    methods = hra.list_methods()
    rows = [list(method.values()) for method in methods]
    table = hra.blocks.Table("HRA methods", ("Name", "Title", "Reference"), rows, labels=3)
    show([table], as_json, lambda: methods)
