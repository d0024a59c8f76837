"""Documents in append-only revisions. Undo, history and the audit trail all read this one log."""

import hashlib
import json
import threading
import uuid
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, cast

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from hra.base import effects
from hra.base.errors import HraError, NeedsSoftwareError
from hra.base.names import choices
from hra.base.reasons import standing_reason
from hra.base.validation import Document, problem_in
from hra.store.earlier import CATALOGUE, CATALOGUED, REORDER
from hra.store.kinds import Address, Declarations, Kind
from hra.store.known import Known
from hra.store.reads import WHOLE_STUDY, Place, Recorder, Value
from hra.store.session import Session
from hra.store.spellings import Spellings
from networks.inference import without_collection
from networks.stopping import stop_if_asked

FROZEN = "freeze"
_INDEXED_AT_ONCE, RANDOM_DIGITS = 2000, 32
# After so many documents of a kind have been looked up singly, a whole scope is.
_MOST_SINGLY = 64
_CURRENT = "FROM current JOIN documents USING (hash) WHERE kind = ?"
_is_seen = ContextVar("is_seen", default=True)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def sealed(id_: str, *fields: object) -> str:
    """An action's id is random, and then a check on the rest of its row."""
    return id_[:RANDOM_DIGITS] + digest(json.dumps([id_[:RANDOM_DIGITS], *fields]))[:16]


class _Thread(threading.local):
    """All threads share the session and what has been seen, but for one that is in a trial."""

    def __init__(self, session: Session, seen: dict[Address, str | None]) -> None:
        self.session, self.seen = session, seen
        self.change: Change | None = None
        self.spellings: dict[tuple[str, str], Spellings] = {}


class Store(Recorder):
    """Safe to share between threads. It remembers what it has handed out, and refuses to write
    over a document that another program has changed since."""

    def __init__(
        self, session: Session, declared: Declarations, author: str, is_login: bool = False
    ) -> None:
        super().__init__()
        self._thread, self.path = _Thread(session, {}), session.path
        self.declared, self.author = declared, author
        # An action needs an author, but nothing else shows a name that nobody gave.
        self.stated_author = None if is_login else author
        self._kept: dict[Address, tuple[str, Any]] = {}
        self._kept_for_now: list[str] = []

    @property
    def session(self) -> Session:
        return self._thread.session

    def close(self) -> None:
        self.session.close()

    def execute(self, sql: str, *values: object) -> list[Any]:
        """For the store's own use: no recording learns of it."""
        return self.session.execute(sql, *values)

    def query(self, sql: str, *values: object) -> list[Any]:
        self.note(WHOLE_STUDY)
        return self.execute(sql, *values)

    def query_scope(self, kind: Kind[Any], scope: str, columns: str, *values: object) -> list[Any]:
        """Those columns, made of the `key` and `body` of each document there."""
        self.note(Place(kind.name, scope))
        sql = f"SELECT {columns} {_CURRENT} AND scope = ?"
        return self.execute(sql, *values, kind.name, scope)

    @property
    def generation(self) -> Hashable:
        return self.session.known().generation

    def _listed(self, known: Known, kind: str, scope: str) -> dict[str, str]:
        scopes = known.of(kind).scopes
        if scope not in scopes:
            sql = "SELECT key, hash FROM current WHERE kind = ? AND scope = ? ORDER BY position"
            scopes[scope] = dict(self.session.fetch(known, sql, kind, scope))
        return scopes[scope]

    def _remembered(self, kind: str, question: Hashable, answer: Callable[[Known], Value]) -> Value:
        """The answer may rest on the documents of that kind, and on nothing else."""
        answers = (known := self.session.known()).of(kind).answers
        if question not in answers:
            answers[question] = answer(known)
        value: Value = answers[question]
        return value

    def hash_of(self, place: Place) -> str | None:
        kind, scope, key = place
        if scope is None or key is None:
            # The whole study is never the same again.
            return self._hash_of_many(kind, scope) if kind else uuid.uuid4().hex
        own = (known := self.session.known()).of(kind)
        if scope in own.scopes or len(own.singles) > _MOST_SINGLY:
            return self._listed(known, kind, scope).get(key)
        if (scope, key) not in own.singles:
            sql = "SELECT hash FROM current WHERE kind = ? AND scope = ? AND key = ?"
            rows = self.session.fetch(known, sql, *place)
            own.singles[scope, key] = str(rows[0][0]) if rows else None
        return own.singles[scope, key]

    def _hash_of_many(self, kind: str, scope: str | None) -> str | None:
        def hash_(known: Known) -> str | None:
            if scope is None:
                sql = "SELECT scope, key, hash FROM current WHERE kind = ? ORDER BY position"
                rows = self.session.fetch(known, sql, kind)
            else:
                rows = [(scope, *row) for row in self._listed(known, kind, scope).items()]
            return digest(repr(rows)) if rows else None

        return self._remembered(kind, ("hash", scope), hash_)

    def mean_the_same(self, kind: str, first: str | None, second: str | None) -> bool:
        """Whether two versions, known by their hashes, differ only in defaults left unstated."""
        sql = "SELECT body FROM documents WHERE hash IN (?, ?)"
        bodies = [body for (body,) in self.execute(sql, first, second)]
        if len(bodies) < 2 or kind not in self.declared.kinds:
            return first == second
        read = self.declared.kinds[kind].type.model_validate_json
        try:
            # Equal models may differ in the order of a mapping, and that of parents has a meaning.
            return len({read(body).model_dump_json() for body in bodies}) == 1
        except ValidationError:
            return False

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads inside it all see one revision. It keeps nobody from writing."""
        return self.session.snapshot()

    def _checked(self, address: Address, hash_: str, body: str) -> str:
        if not isinstance(body, str) or digest(body) != hash_:
            raise self.damaged(f"{address.kind} {address.key}")
        return body

    def _parsed(self, kind: Kind[Document], address: Address, hash_: str, body: str) -> Document:
        try:
            document = kind.type.model_validate_json(self._checked(address, hash_, body))
        except ValidationError as error:
            # The bytes are sound. Unless they are no document at all, another version wrote them.
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
            if not first["loc"] and first["type"] != "value_error":
                raise self.damaged(f"{address.kind} {address.key}") from None
            field = " > ".join(map(str, first["loc"])) or "content"
            raise self.needs_software(address, f"for its {field}") from None
        if kind.is_kept or kind.name in self._kept_for_now:
            self._kept[address] = hash_, document
        return document

    @contextmanager
    def keeping(self, kind: Kind[Any]) -> Iterator[None]:
        """Inside, each version is parsed once, of a kind that is too large to be always kept."""
        self._kept_for_now.append(kind.name)
        try:
            yield
        finally:
            self._kept_for_now.remove(kind.name)
            if kind.name not in self._kept_for_now:
                self._kept = {a: v for a, v in self._kept.copy().items() if a.kind != kind.name}

    def needs_software(self, address: Address, why: str) -> NeedsSoftwareError:
        return NeedsSoftwareError(
            f"The {self.declared.name_of(*address)} needs a newer version of hra, {why}. "
            "It is kept as it is. Upgrade hra to use it."
        )

    def kind_of(self, address: Address) -> Kind[Any]:
        if address.kind not in self.declared.kinds:
            raise self.needs_software(address, "as this one knows no such document")
        return self.declared.kinds[address.kind]

    def require_known_kinds(self) -> None:
        """Nobody here can tell which results a document of an unknown kind bears on."""
        sql = "SELECT kind, scope, key FROM current WHERE kind > ? ORDER BY kind LIMIT 1"
        kind = ""
        while rows := self.execute(sql, kind):
            kind = self.kind_of(Address(*rows[0])).name

    def get(self, kind: Kind[Document], key: str, scope: str = "") -> Document | None:
        self.note(place := Place(kind.name, scope, key))
        address, hash_ = Address(kind.name, scope, key), self.hash_of(place)
        if self.session.is_reading_the_latest and _is_seen.get():
            self._thread.seen[address] = hash_
        return self.version(kind, address, hash_) if hash_ else None

    def version(self, kind: Kind[Document], address: Address, hash_: str) -> Document:
        """A document that the address has held, now or earlier."""
        kept = self._kept.get(address)
        if kept and kept[0] == hash_:
            return cast(Document, kept[1])
        return self._parsed(kind, address, hash_, self.session.body_of(hash_))

    def body_of(self, address: Address, hash_: str) -> str:
        return self._checked(address, hash_, self.session.body_of(hash_))

    def require(self, kind: Kind[Document], key: str, scope: str = "") -> Document:
        if (document := self.get(kind, key, scope)) is None:
            raise HraError(
                f"{self.path} has no {kind.name} {key}. "
                "If none was removed, restore it from a copy."
            )
        return document

    def named(self, kind: Kind[Document], name: str, what: str = "") -> Document:
        """By a name that a person typed."""
        if (document := self.get(kind, name)) is None:
            with self.unrecorded():
                known = choices(name, keys) if (keys := self.keys(kind)) else "The study has none."
            raise HraError(f"There is no {what or kind.name} {name}. {known}")
        return document

    def all(self, kind: Kind[Document], scope: str = "") -> dict[str, Document]:
        """In the order in which they were first stored."""
        self.note(Place(kind.name, scope))
        return self._versions(kind, scope, self._listed(self.session.known(), kind.name, scope))

    def some(self, kind: Kind[Document], keys: Sequence[str]) -> dict[str, Document]:
        """Those of these keys that it has. It is quicker than getting each."""
        hashes = self.hashes(kind)
        return self._versions(kind, "", {key: hashes[key] for key in keys if key in hashes})

    def _versions(
        self, kind: Kind[Document], scope: str, listed: Mapping[str, str]
    ) -> dict[str, Document]:
        addresses = {Address(kind.name, scope, key): hash_ for key, hash_ in listed.items()}
        unread = [h for a, h in addresses.items() if self._kept.get(a, ("",))[0] != h]
        bodies = self.session.bodies_of(unread)
        documents = {}
        with without_collection():
            for address, hash_ in addresses.items():
                stop_if_asked()
                if hash_ in bodies:
                    documents[address.key] = self._parsed(kind, address, hash_, bodies[hash_])
                else:
                    documents[address.key] = self.version(kind, address, hash_)
        return documents

    def hashes(self, kind: Kind[Any], scope: str = "") -> Mapping[str, str]:
        """By key, in the order in which they were first stored."""
        self.note(Place(kind.name, scope))
        return self._listed(self.session.known(), kind.name, scope)

    def keys(self, kind: Kind[Any], scope: str = "") -> list[str]:
        return list(self.hashes(kind, scope))

    def keys_like(self, kind: Kind[Any], key: str, scope: str = "") -> list[str]:
        """Those that differ from it in letter case at most."""
        self.note(Place(kind.name, scope))
        known, kept = self.session.known(), self._thread.spellings
        if (at := (kind.name, scope)) not in kept or kept[at].state is not known.of(kind.name):
            kept[at] = Spellings(known.of(kind.name), self._listed(known, *at))
        return kept[at].of(key)

    def forget(self, written: Address, exists: bool) -> None:
        """What was known of its kind before that write."""
        before = self.session.known().of(written.kind)
        self.session.forget(written.kind)
        if (kept := self._thread.spellings.get(written[:2])) and kept.state is before:
            kept.follow(self.session.known().of(written.kind), written.key, exists)

    def scopes(self, kind: Kind[Any]) -> dict[str, int]:
        """Each scope, and how many documents it holds."""
        self.note(Place(kind.name))
        sql = """
            SELECT scope, count(*) FROM current WHERE kind = ?
            GROUP BY scope ORDER BY min(position)"""
        return dict(
            self._remembered(kind.name, sql, lambda at: self.session.fetch(at, sql, kind.name))
        )

    def scope_names(self, kind: Kind[Any]) -> list[str]:
        """In alphabetical order. It is quicker than counting their documents."""
        self.note(Place(kind.name))
        sql = "SELECT min(scope) FROM current WHERE kind = ? AND scope > ?"
        names = [""]
        while (name := self.execute(sql, kind.name, names[-1])[0][0]) is not None:
            names.append(name)
        return names[1:]

    def hash(self, kind: Kind[Any], key: str, scope: str = "") -> str | None:
        return self.fingerprint(Place(kind.name, scope, key))

    def hash_at(self, address: Address) -> str | None:
        return self.hash_of(Place(*address))

    def scope_hash(self, kind: Kind[Any], scope: str) -> str:
        self.note(Place(kind.name, scope))
        sql = "SELECT hash FROM current WHERE kind = ? AND scope = ? ORDER BY key"

        def hash_(known: Known) -> str:
            return digest("".join(h for (h,) in self.session.fetch(known, sql, kind.name, scope)))

        return self._remembered(kind.name, (sql, scope), hash_)

    def content_hash(self) -> str:
        """Of all current documents but the sign-offs, however the study came by them."""
        sql = "SELECT kind, scope, key, hash FROM current WHERE kind != ? ORDER BY 1, 2, 3"
        return digest(repr(self.query(sql, FROZEN)))

    def require_action(self, number: int) -> None:
        if not 1 <= number <= self.revision:
            raise HraError(f"There is no action {number}. They run from 1 to {self.revision}.")

    def as_of(self, number: int) -> "Store":
        """As it was after that action. It cannot be changed."""
        self.require_action(number)
        # The action's own writes would be missing.
        if self.session.is_writing:
            raise HraError("An earlier revision cannot be read inside an action. End it first.")
        return Store(self.session.as_of(number), self.declared, self.author, not self.stated_author)

    def touching(self, kind: str, after: int = 0) -> list[tuple[Address, int]]:
        """Each write to a document of that kind, with the number of its action."""
        sql = "SELECT kind, scope, key, action FROM revisions WHERE kind = ? AND action > ?"
        return [(Address(*place), number) for *place, number in self.query(sql, kind, after)]

    def gone_and_come(
        self, kind: str, after: int
    ) -> Iterator[tuple[list[tuple[Address, str]], list[tuple[Address, str]]]]:
        """For each later action that removed documents of that kind: those, and those it added."""
        sql = """
            SELECT action, scope, key, before, after FROM revisions
            WHERE kind = ? AND action > ? AND (before IS NULL OR after IS NULL) ORDER BY id"""
        for _, writes in groupby(self.query(sql, kind, after), itemgetter(0)):
            rows = [(Address(kind, scope, key), old, new) for _, scope, key, old, new in writes]
            if gone := [(address, old) for address, old, _ in rows if old]:
                yield gone, [(address, new) for address, _, new in rows if new]

    @property
    def revision(self) -> int:
        return int(self.execute("SELECT max(number) FROM actions")[0][0])

    @contextmanager
    def action(
        self, summary: str, reason: str = "", schema: Sequence[str] = ()
    ) -> Iterator["Change"]:
        """One transaction. Inside another it joins that; if it changes nothing it is dropped."""
        for name, text in (("summary", summary), ("reason", reason)):
            # SQLite would turn a number into text, and the action's check would then fail.
            if not isinstance(text, str):
                raise HraError(f"The {name} of a change must be text, and is {text!r}.")
        with self.session.lock:
            outer = self._thread.change
            reason = reason or standing_reason()
            writing = (
                self._joined(outer, reason) if outer else self._transaction(summary, reason, schema)
            )
            try:
                with writing as change:
                    self._thread.change = change
                    yield change
                    change.index_words()
            finally:
                self._thread.change = outer

    @contextmanager
    def unseen(self) -> Iterator[None]:
        """Nobody is shown what is read inside, so another program's change to it is still news."""
        token = _is_seen.set(False)
        try:
            yield
        finally:
            _is_seen.reset(token)

    @contextmanager
    def trial(self, session: Session | None = None) -> Iterator["Change"]:
        """Nothing that is changed inside it is kept, and no other thread or program sees it.

        Several trials can share a `session` from `Session.for_trial`.
        """
        thread = self._thread
        if thread.change:
            raise HraError("A change cannot be tried inside an action. End it first.")
        outer = thread.session, thread.seen
        thread.session, thread.seen = session or self.session.for_trial(), thread.seen.copy()
        try:
            with effects.on_trial(), self.action("") as change:
                try:
                    yield change
                finally:
                    # An action that has written nothing is rolled back.
                    change.written.clear()
        finally:
            thread.session, thread.seen = outer

    def rehearsed(self, summary: str, reason: str, work: Callable[["Change"], Value]) -> Value:
        """A slow action, which keeps other writers waiting only while its documents are stored.

        It is done in a trial first. If the study has changed by then, it is done again in earnest.
        """
        rehearsal = None
        if not self._thread.change:
            with self.trial() as tried, self.action(summary, reason) as change:
                rehearsal = work(change), tried.number, change.writes()
        with self.action(summary, reason) as change:
            if rehearsal is None or rehearsal[1] != change.number:
                return work(change)
            value, _, writes = rehearsal
            for address, body in writes:
                change.put_body(address, body)
        return value

    @contextmanager
    def _transaction(self, summary: str, reason: str, schema: Sequence[str]) -> Iterator["Change"]:
        with self.session.transaction(schema):
            id_, time = uuid.uuid4().hex, now()
            sql = "INSERT INTO actions VALUES (NULL, ?, ?, ?, ?, ?, NULL) RETURNING number"
            ((number,),) = self.execute(sql, id_, time, self.author, summary, reason)
            change = Change(self, number, summary, reason, ChainMap())
            yield change
            if change.written:
                id_ = sealed(id_, time, self.author, change.summary, change.reason, change.undoes)
                sql = (
                    "UPDATE actions SET id = ?, summary = ?, reason = ?, undoes = ? "
                    "WHERE number = ?"
                )
                self.execute(sql, id_, change.summary, change.reason, change.undoes, number)
                sql = "SELECT 1 FROM revisions WHERE action = ? AND before IS NULL LIMIT 1"
                if change.undoes and self.execute(sql, number):
                    self.execute(REORDER)
                    self.session.forget()
                self.session.commit(effects.Effect(self.path, change.summary))
                seen = self._thread.seen
                seen.update({a: h for a, h in change.written.items() if a in seen})

    @contextmanager
    def _joined(self, outer: "Change", reason: str) -> Iterator["Change"]:
        change = Change(self, outer.number, "", reason or outer.reason, outer.written.new_child())
        with self.session.held():
            yield change
            outer.written.update(change.written.maps[0])
            if change.written.maps[0]:
                outer.reason = outer.reason or change.reason

    def check_unchanged(self, address: Address, current: str | None) -> None:
        if self._thread.seen.get(address, current) != current:
            del self._thread.seen[address]
            raise HraError(
                f"The {address.kind} {address.key} was changed by another program since it was "
                "read here, so this change was not made. Look at it again, then repeat the change."
            )

    def check_integrity(self) -> None:
        if self.query("PRAGMA integrity_check(1)") != [("ok",)]:
            raise self.damaged("database")

    def damaged(self, part: str) -> HraError:
        return HraError(
            f"{self.path} is damaged: its {part} is not as it was written. "
            "Restore the study from a copy."
        )


class Change:
    """The writes of one action."""

    def __init__(
        self,
        store: Store,
        number: int,
        summary: str,
        reason: str,
        written: ChainMap[Address, str | None],
    ) -> None:
        self._store, self.number, self.written = store, number, written
        self.summary, self.reason = summary, reason
        self.undoes: str | None = None
        self._words: list[tuple[int, str]] = []

    @property
    def is_nested(self) -> bool:
        return len(self.written.maps) > 1

    def put(self, kind: Kind[Document], key: str, document: Document, scope: str = "") -> bool:
        """Whether it changed anything. One that means what the stored one means does not."""
        address = Address(kind.name, scope, key)
        try:
            body = document.model_dump_json(warnings=False)
            # `model_copy` checks nothing, and what cannot be read back would damage the study.
            kind.type.model_validate_json(body)
        except ValidationError as error:
            raise HraError(f"That cannot be stored: {problem_in(error)}.") from None
        except PydanticSerializationError:
            raise HraError(
                "A text, or a file's name, holds bytes that are not text. Type it again."
            ) from None
        hash_, held = digest(body), self._store.hash_at(address)
        if held and held != hash_:
            # Reading it also keeps what a newer version wrote from being written over.
            stored = self._store.version(kind, address, held)
            if stored.model_dump_json() == body:
                return self._move(address, held, held)
        self.keep(body, kind.words(document) if kind.words else "")
        return self._move(address, held, hash_)

    def writes(self) -> list[tuple[Address, str | None]]:
        """Each document that it has written, as it is stored. None is a removal."""
        body_of = self._store.body_of
        return [(at, hash_ and body_of(at, hash_)) for at, hash_ in self.written.items()]

    def put_body(self, address: Address, body: str | None) -> None:
        """One of another action's `writes`."""
        if body:
            kind = self._store.kind_of(address)
            self.keep(body, kind.words(kind.type.model_validate_json(body)) if kind.words else "")
        self.point(address, body and digest(body))

    def keep(self, body: str, words: str = "") -> None:
        """Stores a version for `point`. `words` are what a search finds it by."""
        sql = "INSERT OR IGNORE INTO documents (hash, body) VALUES (?, ?) RETURNING id"
        new = self._store.execute(sql, digest(body), body)
        if new and words:
            self._words.append((new[0][0], words))
        if len(self._words) >= _INDEXED_AT_ONCE:
            self.index_words()

    def index_words(self) -> None:
        """Together, since the index writes itself out whenever another statement comes between."""
        for row in self._words:
            self._store.execute("INSERT INTO search (rowid, words) VALUES (?, ?)", *row)
        self._words.clear()

    def delete(self, kind: Kind[Any], key: str, scope: str = "") -> bool:
        return self.point(Address(kind.name, scope, key), None)

    def point(self, address: Address, hash_: str | None) -> bool:
        return self._move(address, self._store.hash_at(address), hash_)

    def _move(self, address: Address, before: str | None, hash_: str | None) -> bool:
        query = self._store.execute
        if address not in self.written and not self.undoes:
            self._store.check_unchanged(address, before)
        if before == hash_:
            return False
        sql = "INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id"
        ((revision,),) = query(sql, self.number, *address, before, hash_)
        if hash_ is None:
            query("DELETE FROM current WHERE kind = ? AND scope = ? AND key = ?", *address)
        else:
            sql = """
                INSERT INTO current VALUES (?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET hash = excluded.hash"""
            query(sql, *address, hash_, revision)
        self._store.forget(address, exists=hash_ is not None)
        if address.kind == CATALOGUED:
            self._catalogue(address.key, before, hash_)
        self.written[address] = hash_
        return True

    def _catalogue(self, key: str, before: str | None, after: str | None) -> None:
        """Keeps the list of current reports, which a search reads in place of their texts."""
        query = self._store.execute
        if before:
            sql = "DELETE FROM catalogue WHERE document = (SELECT id FROM documents WHERE hash = ?)"
            query(sql, before)
        if after:
            query(f"{CATALOGUE} AND scope = '' AND key = ?", key)
