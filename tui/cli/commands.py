"""Commands as they are declared. Typer's version of one is built only when it is used."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from typer.core import TyperCommand, TyperGroup

from tui.cli.deriving import typer_command
from tui.cli.job import Job

_EXAMPLES_OF_A_GROUP = 3
_WHOLE = 1000


@dataclass(frozen=True)
class Command:
    """The parameters of `function` are its arguments and options, but for those in `without`.

    `calls` gives a function of `hra` whose parameters come first. That is called, while `doing`
    is shown, and `function` reports its `result`; or else `function` takes `call`, and makes the
    call itself with any further arguments. An `example` holds what follows the name.
    """

    name: str
    function: Callable[..., None]
    help: str
    example: str | tuple[str, ...] = ()
    calls: Callable[[], Callable[..., Any]] | None = None
    doing: str = "Working"
    without: Collection[str] = ()

    @property
    def examples(self) -> list[str]:
        endings = [self.example] if isinstance(self.example, str) else self.example
        return [f"{self.name} {ending}".strip() for ending in endings]

    def build(self, prefix: str = "hra") -> Any:
        called = self.calls() if self.calls else None
        built = typer_command(self.name, Job(self.function, called, self.doing, self.without))
        built.help, built.epilog = self.help, epilog(prefix, self.examples)
        return built


def command(name: str = "", help: str = "", **how: Any) -> Callable[[Callable[..., None]], Command]:
    """Declares a `Command`, by default with the function's name and docstring."""

    def declare(function: Callable[..., None]) -> Command:
        usual_name = function.__name__.strip("_").replace("_", "-")
        return Command(name or usual_name, function, help or function.__doc__ or "", **how)

    return declare


class Group:
    """Commands under one word, and after them those of its `parts`, which have no name."""

    def __init__(self, name: str = "", help: str = "", parts: Iterable["Group"] = ()) -> None:
        self.name, self.help = name, help
        self._own: list[Command] = []
        self._included = [declared for part in parts for declared in part._own]

    def command(self, *args: str, **how: Any) -> Callable[[Callable[..., None]], Command]:
        def add(function: Callable[..., None]) -> Command:
            declared = command(*args, **how)(function)
            self._own.append(declared)
            return declared

        return add

    @property
    def commands(self) -> dict[str, Command]:
        return {declared.name: declared for declared in (*self._own, *self._included)}

    @property
    def examples(self) -> list[str]:
        return [f"{self.name} {line}" for c in self.commands.values() for line in c.examples]

    def build(self) -> Any:
        group = LazyGroup(
            name=self.name, help=self.help, no_args_is_help=True, rich_markup_mode=None
        )
        group.epilog = epilog("hra", self.examples[:_EXAMPLES_OF_A_GROUP])
        group.offer(
            lambda: self.commands,
            lambda name: self.commands[name].help,
            lambda name: self.commands[name].build(f"hra {self.name}"),
        )
        return group


class LazyGroup(TyperGroup):
    """It lists its commands without building them, and builds only the one that is run."""

    def offer(
        self,
        names: Callable[[], Collection[str]],
        summary: Callable[[str], str],
        build: Callable[[str], Any],
        contents: Callable[[], Mapping[str, Collection[str]]] | None = None,
    ) -> None:
        """`build` raises `KeyError` for an unknown name. `contents` are the help's headings."""
        self._summary = summary
        self._contents = contents or (lambda: {"Commands": names()})
        self.commands = _Built(names, build)  # type: ignore[assignment]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, self.commands))
        for heading, names in self._contents().items():
            # A summary is its first sentence, whole, and all begin in one column.
            summaries = (TyperCommand(name, help=self._summary(name)) for name in names)
            rows = [(f"{c.name:<{widest}}", c.get_short_help_str(_WHOLE)) for c in summaries]
            with formatter.section(heading):
                formatter.write_dl(rows)


class _Built(Mapping[str, Any]):
    def __init__(self, names: Callable[[], Collection[str]], build: Callable[[str], Any]) -> None:
        self._names, self._build = names, build

    def __getitem__(self, name: str) -> Any:
        return self._build(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())


def epilog(prefix: str, examples: Collection[str]) -> str | None:
    # After a \b, click leaves the lines of a paragraph as they are.
    lines = [f"  {prefix} {example}" for example in examples]
    return "\n".join(["\b", "For example:", *lines]) if lines else None
