from tui.cli.root import root_command


def commands_of(group=None, path=()):
    """Every group and command, with the words that lead to it."""
    group = group or root_command()
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands_of(command, (*path, name))
