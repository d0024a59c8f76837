"""Creating and opening a study."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Self

from event_reports.taxonomy import Taxonomy
from hra.base.errors import NeedsSoftwareError
from hra.base.files import PathLike, TableLike, is_study, read_file
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.blocks.document import Block
from hra.blocks.own_text import text_blocks
from hra.failures.renamings import new_ids
from hra.network.network import Network
from hra.ratings.kinds import TAXONOMY
from hra.ratings.taxonomy_files import DEFAULT, read_taxonomy
from hra.store import history as log
from hra.store.about import ABOUT, About
from hra.store.causes import Causes
from hra.store.history import Action, Difference
from hra.store.kinds import THE_ONE
from hra.store.opening import created_store, open_store
from hra.study.authorship import authors_of_events
from hra.study.edits import Edit, edits_since
from hra.study.features import Features
from hra.study.kinds import DECLARED
from hra.study.moved import Moved, moved
from hra.study.outline import described, read_named, read_sections
from hra.study.pictures import keep_pictures, picture_of
from hra.study.selection import Filter, select
from hra.study.status import StepStatus, steps_of

_BLOCK = Ask(
    "Title block",
    'A line of the title block, as "Plant=Unit 2".',
    metavar="NAME=TEXT",
    lines=True,
    read=read_named,
)
_TEXTS = Ask(
    "Texts",
    "Your text under a heading, old or new.",
    flag="--text",
    metavar="HEADING=TEXT",
    read=read_named,
)
_SECTIONS = Ask(
    "Sections",
    "The headings to print, in order, with ; between. Or all.",
    typed=str,
    read=read_sections,
    write=lambda headings: "; ".join(headings) or "all",
)
_TAXONOMY = Ask("Factors", "The factors: eleven, spar-h, hfacs, or a file.", typed=str)


@public
class Study(Features, Shown):
    """Every method that changes something is one action: stored whole at once, or not at all.

    >>> with hra.create_study("unit-1.hra") as new:
    ...     added = new.networks.import_template("spar-h")
    ...     undone = new.undo()
    ...     new.networks.names()
    []
    """

    _headline = ("path.name", "revision")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def verify(self) -> None:
        """Raises if the file, or its history, is damaged."""
        log.verify(self._store)

    def close(self) -> None:
        self._store.close()

    @property
    def about(self) -> About:
        return self._store.require(ABOUT, THE_ONE)

    def describe(
        self,
        title: Annotated[str | None, Ask("Title", "The report's title.")] = None,
        summary: Annotated[str | None, Ask("Summary", "The report's opening.", lines=True)] = None,
        reason: str = "",
        *,
        block: Annotated[Mapping[str, str] | None, _BLOCK] = None,
        texts: Annotated[Mapping[str, str] | None, _TEXTS] = None,
        sections: Annotated[Sequence[str] | None, _SECTIONS] = None,
    ) -> None:
        """Sets what is given of the analyst's part of the report.

        `block` has lines of the title block, and `texts` the text under each heading; an empty
        one is removed. A text may hold Markdown lists, tables and pictures, whose files are read
        now. `sections` are the headings to print, in order, and none means all.
        """
        with self._store.action("Set the title, texts or sections of the report", reason) as change:
            about = described(self.about, title, summary, block or {}, texts or {}, sections)
            change.put(ABOUT, THE_ONE, about)
            keep_pictures(self._store, change, about, [summary or "", *(texts or {}).values()])

    def text_blocks(self, text: str, heading: str) -> list[Block]:
        """One of the analyst's texts, as the report prints it under that heading."""
        return text_blocks(text, heading, partial(picture_of, self._store))

    def edits_since(self, frozen: str) -> list[Edit]:
        """Each input that differs from the revision that was frozen under that name."""
        with self.frozen(frozen) as then:
            return edits_since(then._store, self._store)

    def synthetic_inputs(self) -> list[str]:
        sql = """
            SELECT 1 FROM current JOIN documents USING (hash)
            WHERE kind = ? AND json_extract(body, '$.' || ?) LIMIT 1"""
        return [
            kind.synthetic
            for kind in self._store.declared.kinds.values()
            if kind.synthetic and self._store.query(sql, kind.name, kind.synthetic_field)
        ]

    def frozen(self, name: str) -> "Study":
        """As it was when it was frozen under that name, with the HEPs that were signed.

        It can be read, and not changed.
        """
        return Study(self.freezes.store_of(name), self.freezes.get(name))

    @property
    def revision(self) -> int:
        return self._store.revision

    def content_hash(self) -> str:
        return self._store.content_hash()

    def action(self, summary: str, reason: str = "") -> AbstractContextManager[object]:
        """Makes all changes inside the `with` block one action, with one undo."""
        return self._store.action(summary, reason)

    def history(self, last: int | None = None) -> list[Action]:
        return log.history(self._store, last)

    def authors(self) -> dict[str, set[str]]:
        """Who has added or changed each failure event."""
        return authors_of_events(self._store)

    def undo(self, reason: str = "") -> Action:
        """Appends the inverse of the latest action not yet undone, and returns that action."""
        return log.undo(self._store, reason)

    def redo(self, reason: str = "") -> Action:
        """Does again what was last undone, and returns that action."""
        return log.redo(self._store, reason)

    def differences(self, action: int) -> list[Difference]:
        """What the action of that number changed, field by field."""
        return log.differences(self._store, action)

    def moved(self, since: int, until: int | None = None) -> list[Moved]:
        """Each result, weight, table and review that differs between the ends of two actions."""
        with ExitStack() as stack:
            then = stack.enter_context(Study(self._store.as_of(since)))
            now = stack.enter_context(Study(self._store.as_of(until))) if until else self
            with now.snapshot():
                ids = new_ids(now._store, since, {*then.failures.ids()})
                return moved(then, now, Causes(then._store, now._store), ids)

    def select(self, wanted: Filter) -> list[str]:
        """Ids of the reports that pass the filter."""
        return select(self, wanted)

    def status(self) -> list[StepStatus]:
        with self.snapshot():
            return steps_of(self)


@public
def create_study(
    path: Annotated[PathLike, Ask("File", "A study file, NAME.hra.", metavar="STUDY")],
    author: str | None = None,
    title: Annotated[str | None, Ask("Title", "For the report.", empty="the file's name")] = None,
    taxonomy: Annotated[TableLike | Taxonomy, _TAXONOMY] = DEFAULT,
) -> Study:
    """`taxonomy` is `eleven`, `spar-h`, `hfacs`, or a file.

    >>> with hra.create_study("unit-2.hra", author="Ana", title="Unit 2") as new:
    ...     new.about.title
    'Unit 2'
    """
    factors = read_taxonomy(taxonomy)
    with created_store(Path(path), DECLARED, author, "Create the study") as (store, change):
        change.put(ABOUT, THE_ONE, About(title=title or Path(path).stem))
        change.put(TAXONOMY, THE_ONE, factors)
    return Study(store)


@public
def open_study(path: PathLike, author: str | None = None) -> Study:
    """Use it in a `with`, which closes it. `author` is recorded with each change.

    >>> with hra.open_study("demo/demo.hra", author="Ana") as opened:
    ...     heps = opened.failures.all().frame()
    """
    store = open_store(Path(path), DECLARED, author)
    try:
        store.require_known_kinds()
    except NeedsSoftwareError as error:
        warnings.warn(f"{error} No result takes it into account.", stacklevel=3)
    return Study(store)


@public
def study_of_model(model: PathLike, folder: PathLike = ".", author: str | None = None) -> Study:
    """A new study that holds the model, and is named after it.

    >>> with hra.study_of_model("plant/model.yaml") as new:
    ...     new.path.name
    'model.hra'
    """
    network = read_network(model)
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (Path(folder, f"{Path(model).stem}{ending}.hra") for ending in endings)
    study = create_study(next(path for path in paths if not path.exists()), author, network.name)
    try:
        study.networks.import_file(model)
    except BaseException:
        study.close()
        study.path.unlink()
        raise
    return study


@public
def read_network(
    path: PathLike, network: str | None = None, encoding: str | None = None
) -> Network:
    """From a network file, or from a study (`network` names one of several).

    >>> hra.read_network("plant/model.yaml").nodes["sa"].states
    ('lost', 'kept')
    """
    from hra.network.files import parse_network

    if not is_study(path):
        return parse_network(read_file(path), encoding)
    with open_study(path) as study:
        return study.networks.get(network)
