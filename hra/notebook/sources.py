"""A study's interviews, walk-downs and observations in a simulator."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from hra.base.errors import HraError
from hra.base.files import PathLike, read_file
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.records import Source
from hra.base.validation import validated_parameters
from hra.blocks.document import Block, Paragraph, Table
from hra.failures.kinds import FIELD_NOTES
from hra.failures.quotations import FieldNotes, Quotation, SourceKind
from hra.psa.register import Failures
from hra.ratings.sources.reading import document_text
from hra.store.store import Store

_Id = Annotated[str, Ask("Id", "By which events quote it, such as INT-1.", metavar="SOURCE")]
_FILE = Ask("File", "Its text, as .txt, .md, .docx or .pdf.")
_TEXT = Ask("or its text", "In place of a file.", lines=True)
_PEOPLE = Ask("People", "Who took part. The report prints this, so give roles and no names.")
_MOST_CHARACTERS = 5_000_000


@public
class Sources:
    def __init__(self, store: Store, failures: Failures) -> None:
        self._store, self._failures = store, failures

    def all(self) -> dict[str, FieldNotes]:
        return self._store.all(FIELD_NOTES)

    def get(self, id_: _Id) -> FieldNotes:
        return self._store.named(FIELD_NOTES, id_, "source")

    def quoted_by(self) -> dict[str, list[str]]:
        """The events that quote each."""
        events: dict[str, list[str]] = {}
        for event in self._failures.events():
            for source in dict.fromkeys(quotation.source for quotation in event.quotations):
                events.setdefault(source, []).append(event.id)
        return events

    def add(
        self,
        id_: _Id,
        kind: Annotated[SourceKind, Ask("Kind", "How the notes came about.", flag="--kind")],
        file: Annotated[PathLike | None, _FILE] = None,
        text: Annotated[str, _TEXT] = "",
        title: Annotated[str, Ask("Title", "What it was about.")] = "",
        date: Annotated[str, Ask("Date", "When it took place.")] = "",
        people: Annotated[str, _PEOPLE] = "",
        synthetic: Annotated[bool, Ask("Synthetic", "Whether it is made up.")] = False,
        replace: Annotated[bool, Ask("Overwrite", "Let it change one of that id.")] = False,
        encoding: str | None = None,
        reason: str = "",
    ) -> FieldNotes:
        """It is no event report, and is never counted or rated among those."""
        id_, source = id_.strip(), None
        if (file is None) == (not text.strip()):
            raise HraError("Give either its `file` or its `text`.")
        if file is not None:
            content = read_file(file)
            text = document_text(content, encoding)
            source = Source(file=Path(file).name, sha256=content.sha256, format="document")
        if len(text) > _MOST_CHARACTERS:
            raise HraError(f"A source has at most {_MOST_CHARACTERS:,} characters. Split it.")
        stated = {"kind": kind, "title": title, "date": date, "people": people, "text": text}
        notes = validated_parameters(
            FieldNotes, stated | {"source": source, "synthetic": synthetic}
        )
        with self._store.action(f"Add the {kind} {id_}", reason) as change:
            if not fold(id_) or not id_.isprintable():
                raise HraError(f"{id_!r} will not do as an id. Use letters or digits.")
            if self._store.get(FIELD_NOTES, id_) not in (None, notes) and not replace:
                raise HraError(f"The study has another {id_}. To overwrite it, give `replace`.")
            for event in self._failures.events():
                if any(q.source == id_ and not notes.holds(q.words) for q in event.quotations):
                    raise HraError(
                        f"{event.id} quotes words of {id_} that this text does not hold."
                    )
            change.put(FIELD_NOTES, id_, notes)
        return notes

    def remove(self, id_: _Id, reason: str = "") -> None:
        with self._store.action(f"Remove the source {id_}", reason) as change:
            self.get(id_)
            if events := self.quoted_by().get(id_):
                raise HraError(f"{listing(events)} would lose quotations. Take those away first.")
            change.delete(FIELD_NOTES, id_)

    def quote(
        self,
        id_: _Id,
        event: Annotated[str, Ask("Event", "That it speaks of.", metavar="ID")],
        words: Annotated[str, Ask("Words", "As they stand there. … is a gap.")],
        about: Annotated[str, Ask("About", "Such as staffing, a step or a factor.")] = "",
        reason: str = "",
    ) -> Quotation:
        stated = {"source": id_, "words": words.strip(), "about": about.strip()}
        quotation = validated_parameters(Quotation, stated)
        with self._store.action(f"Quote {id_} for the failure event {event}", reason):
            quotations = dict.fromkeys([*self._failures.event(event).quotations, quotation])
            self._failures.set_part(event, "quotations", list(quotations))
        return quotation


def described(id_: str, notes: FieldNotes | None) -> str:
    if notes is None:
        return f"{id_}, which is not in the study"
    facts = (f"{'synthetic ' if notes.synthetic else ''}{notes.kind}", notes.date, notes.people)
    return f"{id_} ({'; '.join(filter(None, facts))})"


def sources_blocks(
    sources: Mapping[str, FieldNotes], quoted_by: Mapping[str, Sequence[str]]
) -> Iterator[Block]:
    rows = [(described(i, n), n.title, ", ".join(quoted_by.get(i, ()))) for i, n in sources.items()]
    if rows:
        yield Table(
            "Interviews, walk-downs and observations", ("Source", "Title", "Quoted for"), rows, 3
        )
    else:
        yield Paragraph("The study has no interview, walk-down or observation.")


def source_blocks(id_: str, notes: FieldNotes) -> Iterator[Block]:
    yield Paragraph(f"{described(id_, notes)}. {notes.title}".strip())
    yield Paragraph(notes.text)
