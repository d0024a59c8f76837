"""What a kind of document declares. The store and the study act on that, and know no feature."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from types import ModuleType
from typing import Any, Generic, Literal, NamedTuple

from hra.base.validation import Document
from hra.store.reads import Part

# The key of a document of which a study has only one.
THE_ONE = "default"


class Address(NamedTuple):
    """`scope` groups documents: ratings by their rater, comparisons by their judgment."""

    kind: str
    scope: str
    key: str


class Owner(NamedTuple):
    """The documents go when the one of this `kind` goes whose key is their own key, or scope."""

    kind: "Kind[Any]"
    by: Literal["key", "scope"] = "key"
    is_copied: bool = False


class Assignment(NamedTuple):
    """The rater whom a blind copy is for, and the reports that it is to hold."""

    rater: str
    reports: Sequence[Any]


@dataclass(frozen=True, eq=False)
class Kind(Generic[Document]):
    """Its name and the fields of its type are the file format.

    - `title` is what a user knows it as, where that is not its name.
    - `subject` names the document at an `Address` in a sentence, and `changes` says how one version
      differs from another, where the fields would not tell. None is no document.
    - `words` gives what a search finds a document by.
    - `synthetic` is what a report calls these documents when their `synthetic_field` is true.
    - `follows_node` takes a document and a `NodeRenaming`, and `follows_event` a document, an old
      id and a new one. They return the document as it should be then. `key_of` gives its key, if
      that follows from its content. `follows_removal` takes a document and the `Address` of one
      that is gone.
    - `blind` takes the store and an `Assignment`, and yields the scope, key and content of each
      document for a blind copy. Without it there is none.
    - `merge` takes the `Versions` of a document that a copy has changed. Without it they are merged
      whole. `after_merge` takes the `DocumentMerge`. A kind that `is_derived` follows from the
      others, and one that `is_merged_last` depends on how they were merged.
    - One that `is_kept` is read so often that each version is parsed only once.
    - `contradictions` takes the store, and says what no merge may bring about.
    """

    name: str
    type: type[Document]
    _: KW_ONLY
    title: str = ""
    subject: Callable[[Address], str] | None = None
    changes: Callable[[Document | None, Document | None], Iterable[str]] | None = None
    words: Callable[[Document], str] | None = None
    synthetic: str = ""
    synthetic_field: str = "synthetic"
    owner: Owner | None = None
    follows_node: Callable[[Document, Any], Document] | None = None
    follows_event: Callable[[Document, str, str], Document] | None = None
    follows_removal: Callable[[Document, Address], Document] | None = None
    key_of: Callable[[Document], str] | None = None
    blind: Callable[[Any, Assignment], Iterable[tuple[str, str, Document]]] | None = None
    merge: Callable[[Any], object] | None = None
    after_merge: Callable[[Any], None] | None = None
    is_kept: bool = False
    is_derived: bool = False
    is_merged_last: bool = False
    contradictions: Callable[[Any], Iterable[str]] | None = None


class Declarations:
    """The kinds and the parts at the top level of these modules."""

    def __init__(self, *modules: ModuleType) -> None:
        values = [value for module in modules for value in vars(module).values()]
        self.kinds: dict[str, Kind[Any]] = {v.name: v for v in values if isinstance(v, Kind)}
        self.parts: list[Part[Any]] = [value for value in values if isinstance(value, Part)]

    def name_of(self, kind: str, scope: str, key: str) -> str:
        """What a user knows the document as."""
        title = self.kinds[kind].title if kind in self.kinds else ""
        return " ".join(filter(None, [title or kind, scope, "" if key == THE_ONE else key]))
