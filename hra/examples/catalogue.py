"""The worked examples, and building one in a folder.

Each is a package with `inputs.py`, which has DESCRIPTION and `write_inputs(folder)`, and
`repeat.py`, whose `main(folder)` makes the study from those files.
"""

import ast
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import TYPE_CHECKING

from hra.base.errors import HraError
from hra.base.files import PathLike, check_output, write_file
from hra.base.names import choices
from hra.base.public import public
from hra.base.results import Shown

if TYPE_CHECKING:
    from hra.study.study import Study
    from networks.engine.execute import Progress

NAMES = (
    "awareness",
    "operator-fatigue",
    "unsafe-behaviour",
    "physical-fatigue",
    "decision-support",
    "plant",
)
SCRIPT, REPORT = "repeat.py", "report.pdf"


@dataclass(frozen=True)
class Example(Shown):
    name: str
    description: str


def package_of(name: str) -> Path:
    return Path(__file__).with_name(name.replace("-", "_"))


def module_of(name: str, part: str) -> ModuleType:
    return import_module(f"{__package__}.{package_of(name).name}.{part}")


def _description(source: Path) -> str:
    """Read, and not imported: the start screen must not wait for the examples' libraries."""
    for statement in ast.parse(source.read_bytes()).body:
        match statement:
            case ast.Assign([ast.Name("DESCRIPTION")], ast.Constant(str(text))) | ast.AnnAssign(
                ast.Name("DESCRIPTION"), _, ast.Constant(str(text))
            ):
                return text
    raise ValueError(f"{source} states no DESCRIPTION as plain text.")


@public
def list_examples() -> list[Example]:
    """One for each paper's system, and one for a PSA.

    >>> "plant" in hra.list_examples().frame()["name"].tolist()
    True
    """
    sources = {name: package_of(name) / "inputs.py" for name in NAMES}
    return [Example(name, _description(file)) for name, file in sources.items() if file.exists()]


@public
def build_example(
    name: str,
    folder: PathLike,
    author: str | None = None,
    replace: bool = False,
    progress: "Progress | None" = None,
) -> "Study":
    """Writes the inputs, `repeat.py`, `NAME.hra` and `report.pdf`, and opens the study.

    A study that is there already is opened as it is. No other file that may hold someone's work is
    written over, unless `replace` is given.

    >>> with hra.build_example("physical-fatigue", "hra-physical-fatigue") as example:
    ...     example.path.name
    'physical-fatigue.hra'
    """
    from hra.report.safety_case import write_report
    from hra.study.study import open_study

    if name not in (known := [example.name for example in list_examples()]):
        raise HraError(f"There is no example {name}. {choices(name, known)}")
    path, report = Path(folder, f"{name}.hra"), Path(folder, REPORT)
    is_new = not path.exists()
    if is_new:
        check_output(report, replace=replace)
        _write_files(name, path.parent, replace)
        try:
            module_of(name, "repeat").main(path.parent)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    study = open_study(path, author)
    try:
        if is_new or replace or not report.exists():
            write_report(study, report, progress, replace=replace)
    except BaseException:
        study.close()
        raise
    return study


def _write_files(name: str, folder: Path, replace: bool) -> None:
    """They are made elsewhere first, so that none is written if any of their names is taken."""
    with TemporaryDirectory() as scratch:
        module_of(name, "inputs").write_inputs(Path(scratch))
        made = sorted(filter(Path.is_file, Path(scratch).rglob("*")))
        contents = {folder / file.relative_to(scratch): file.read_bytes() for file in made}
    contents[folder / SCRIPT] = (package_of(name) / SCRIPT).read_bytes()
    for file, content in contents.items():
        if file.exists():
            check_output(file, replace=replace, content=content)
    for file, content in contents.items():
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise HraError(
                f"{file.parent} cannot be made: {error.strerror}. Choose another folder."
            ) from None
        write_file(file, content, replace=replace)
