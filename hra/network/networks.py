"""The networks of a study."""

import dataclasses
from collections.abc import Callable
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

from hra.base.errors import HraError
from hra.base.files import PathLike, read_file
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.model.recipes import order_caution
from hra.model.renaming import Renaming
from hra.model.scenarios import Attachments
from hra.model.spec import NetworkSpec
from hra.network.differences import NetworkDifferences, compare_networks
from hra.network.files import READABLE, parse_network, template
from hra.network.following import follow, using_judgment
from hra.network.kinds import NETWORK, QUESTION, VERSUS, Versus, judgments_in
from hra.network.learnt import with_learnt_typed
from hra.network.network import Network
from hra.network.standard_analysis import Question
from hra.store.belonging import copy_belongings, remove_with_belongings
from hra.store.history import Past
from hra.store.inputs import document, record_of
from hra.store.reads import Cache
from hra.store.store import Change, Store
from hra.weights.kinds import COMPARISONS, JUDGMENT, stored_judgment


@dataclass(frozen=True)
class NetworkAdded(Shown):
    name: str
    notes: tuple[str, ...]


@public
class Networks:
    def __init__(
        self,
        store: Store,
        attached: Callable[[Store, str], Attachments | None],
        with_reports: Callable[[Store, Network], Network],
    ) -> None:
        self._store, self._attached, self._with_reports = store, attached, with_reports
        # Any change empties it, since a network also holds judgments that are none of its inputs.
        self._built_at = lru_cache(maxsize=1)(lambda _generation: Cache[Network](store))

    def names(self) -> list[str]:
        return self._store.keys(NETWORK)

    def choose(self, name: str | None = None) -> str:
        """The named one, else the only one."""
        if name and self._store.hash(NETWORK, name):
            return name
        names = self.names()
        if not names:
            raise HraError(
                "The study has no network. Start one with: "
                "hra network import STUDY --template situation-awareness"
            )
        if name is not None:
            raise HraError(f"There is no network {name}. {choices(name, names)}")
        if len(names) > 1:
            raise HraError(
                f"The study has several networks. Name one with --network: {'; '.join(names)}."
            )
        return names[0]

    def spec(self, name: str | None = None) -> NetworkSpec:
        return self._store.require(NETWORK, self.choose(name))

    def get(self, name: str | None = None) -> Network:
        """With the study's judgments, reports and recordings as they stand now."""
        with self._store.snapshot():
            built, name = self._built_at(self._store.generation), self.choose(name)
            network = copy(
                built.get(name, lambda: self._with_reports(self._store, self.elicited(name)))
            )
            network.attached = self._attached(self._store, network.name)
            return network

    def elicited(self, name: str | None = None) -> Network:
        """Before any table is learnt from the reports."""
        with self._store.snapshot():
            spec = self.spec(name)
            used = {key: self._store.read(JUDGMENT, key) for key in judgments_in(spec)}
            # The others move no number, and are there for an edit to take up.
            with self._store.unrecorded():
                made = self._store.scopes(COMPARISONS)
                judgments = {j: used.get(j) or stored_judgment(self._store, j) for j in made}
            return Network(spec, judgments, self._store.hash(NETWORK, spec.name))

    def in_force(self, network: Network) -> Question:
        """The recorded question, with all the findings of its scenario and its recordings."""
        return (self._store.get(QUESTION, network.name) or Question()).in_force(network)

    def judgments_of(self, name: str) -> list[str]:
        spec = self._store.get(NETWORK, name)
        return judgments_in(spec) if spec else []

    def inputs(self, name: str) -> dict[str, str | None]:
        """The fingerprint of each thing that its tables are made from."""
        with self._store.recording() as reads:
            self.get(name)
        return record_of(self._store, reads, {"the network": document(NETWORK, name)})

    def add(
        self, network: Network, name: str | None = None, replace: bool = False, reason: str = ""
    ) -> NetworkAdded:
        """Judgments already made for a table take the place of illustrative weights."""
        name = (name or network.name).strip()
        if not name:
            raise HraError("The network has no name. Give one with --name.")
        with self._store.action(f"Add the network {name}", reason) as change:
            spec, notes = with_learnt_typed(network)
            spec = spec.model_copy(update={"name": name})
            made = self._store.scopes(COMPARISONS)
            for table in list(spec.tables()):
                if table.name in made and table.recipe.illustrative and table.recipe.weighted:
                    if set(stored_judgment(self._store, table.name).items) == table.given.keys():
                        spec = using_judgment(spec, table, table.name)
                        notes.append(f"{table.name} takes its weights from the study's judgment.")
                    else:
                        why = f"its items are not {listing(table.given)}"
                        notes.append(f"The judgment {table.name} is not used: {why}.")
            if (old := self._store.get(NETWORK, name)) and old != spec:
                if not replace:
                    raise HraError(
                        f"The study already has a network {name}. Use --replace, or another --name."
                    )
                change.summary = f"Replace the network {name}"
                self._follow_states(change, old, spec)
            change.put(NETWORK, name, spec)
            return NetworkAdded(name, (*notes, *self.loose_ends(name)))

    def _follow_states(self, change: Change, old: NetworkSpec, new: NetworkSpec) -> None:
        """Events and requests hold a likelihood by position, and it must stay with its states."""
        replacement = Network(new)
        replacement.renamings = tuple(
            Renaming(name, name, was=node.states, now=new.nodes[name].states)
            for name, node in old.nodes.items()
            if name in new.nodes and new.nodes[name].states != node.states
        )
        follow(self._store, change, old, replacement)

    def loose_ends(self, name: str | None = None) -> list[str]:
        """Tables that need input or list their states in reverse, recorded evidence that no longer
        fits, and judgments now unused."""
        network, stale = self.get(name), []
        question = self._store.get(QUESTION, network.name) or Question()
        try:
            if not network.needs_input:
                network.findings([*question.findings, *filter(None, [question.target])])
                self.in_force(network)
                for scenario in network.spec.cases.values():
                    network.known_recordings(scenario.recordings)
        except HraError as error:
            stale = [f"The recorded evidence or target no longer fits. {error}"]
        used = {key for spec in self._store.all(NETWORK).values() for key in judgments_in(spec)}
        return [
            *network.needs_input.values(),
            *stale,
            *filter(None, map(order_caution, network.spec.tables())),
            *(f"No table uses the judgment {key}." for key in network.judgments if key not in used),
        ]

    def at(self, revision: int, name: str) -> Network:
        """With its judgments, as it was after that action."""
        if not 1 <= revision <= self._store.revision:
            raise HraError(f"The revisions run from 1 to {self._store.revision}. See: hra history")
        past = Past(self._store, revision)
        if (spec := past.get(NETWORK, name)) is None:
            had = listing(past.keys(NETWORK)) or "none"
            raise HraError(
                f"At revision {revision} the study had no network {name}. It had: {had}."
            )
        judgments = {key: stored_judgment(past, key) for key in past.scopes(COMPARISONS)}
        if spec.from_reports:
            with closing(self._store.as_of(revision)) as then:
                return self._with_reports(then, Network(spec, judgments))
        return Network(spec, judgments)

    def copy(self, name: str, source: str | None = None, reason: str = "") -> NetworkAdded:
        """With its evidence and settings. The two take their weights from the same judgments."""
        original = self.get(source)
        with self._store.action(f"Copy the network {original.name} as {name}", reason) as change:
            if not name.strip() or (name := name.strip()) in self.names():
                raise HraError(f"The copy needs a name that no network has. {name!r} will not do.")
            change.put(NETWORK, name, original.spec.model_copy(update={"name": name}))
            copy_belongings(self._store, change, NETWORK, original.name, name)
        if shared := listing(judgments_in(original.spec)):
            return NetworkAdded(name, (f"Both take their weights from the judgments {shared}.",))
        return NetworkAdded(name, ())

    def compare(
        self,
        name: str | None = None,
        other: str | None = None,
        revision: int | None = None,
        target: str | None = None,
        record: bool = False,
        reason: str = "",
    ) -> NetworkDifferences:
        """From `other`, or from its own earlier `revision`, to the network as it is now.

        The evidence and the usual target are those recorded for the network.
        """
        with self._store.snapshot():
            second = self.get(name)
            if other in (None, second.name) and revision is None:
                raise HraError("Name another network or a revision to compare it with.")
            other = other or second.name
            first = self.get(other) if revision is None else self.at(revision, other)
            question = self.in_force(second)
        names = other if revision is None else f"{other} at revision {revision}", second.name
        first, second = first.assuming(question.policy), second.assuming(question.policy)
        differences = compare_networks(
            first, second, target or question.target, question.findings, names, question.mode
        )
        if record and target:
            raise HraError("The report compares on the analysis's own target. Leave this one out.")
        if record:
            ids = self._store.query("SELECT id FROM actions WHERE number = ?", revision)
            versus = Versus(other=other, action=ids[0][0] if ids else None)
            summary = f"Record the comparison of {names[0]} with {names[1]}"
            with self._store.action(summary, reason) as change:
                change.put(VERSUS, second.name, versus)
        return dataclasses.replace(differences, under=str(question.under))

    def drop_comparison(self, name: str | None = None, reason: str = "") -> None:
        """Takes the recorded comparison out of the report."""
        name = self.choose(name)
        summary = f"Take the comparison of {name} out of the report"
        with self._store.action(summary, reason) as change:
            if not change.delete(VERSUS, name):
                raise HraError(f"No comparison is recorded for {name}.")

    def recorded_comparison(self, name: str) -> NetworkDifferences | None:
        if (versus := self._store.get(VERSUS, name)) is None:
            return None
        numbers = self._store.query("SELECT number FROM actions WHERE id = ?", versus.action)
        if versus.action and not numbers:
            raise HraError(
                "The revision that it was compared with is in another copy of the study."
            )
        return self.compare(name, versus.other, numbers[0][0] if numbers else None)

    def create(self, name: str, reason: str = "") -> NetworkAdded:
        return self.add(Network({"nodes": {}}), name, reason=reason)

    def import_file(
        self,
        path: Annotated[PathLike, Ask("Network file", f"{' '.join(READABLE)}.")],
        name: Annotated[str | None, Ask("Name", "Its name in the study.", empty="its own")] = None,
        replace: Annotated[bool, Ask("Replace", "Replace a network of that name.")] = False,
        encoding: str | None = None,
        reason: str = "",
    ) -> NetworkAdded:
        file = read_file(path)
        network = parse_network(file, encoding)
        origin = f"{file.path.name} (SHA-256 {file.sha256[:16]}…)"
        with self._store.action(f"Import the network {name or network.name} from {origin}", reason):
            added = self.add(network, name, replace)
        return NetworkAdded(added.name, (*network.notes, *added.notes))

    def import_template(
        self, template_name: str, name: str | None = None, replace: bool = False, reason: str = ""
    ) -> NetworkAdded:
        network = template(template_name)
        summary = f"Start the network {name or network.name} from the template {template_name}"
        with self._store.action(summary, reason):
            return self.add(network, name, replace)

    def save(self, network: Network, reason: str = "") -> Network:
        """Stores an edit of a network from `get`, and returns the network to edit further."""
        with self._store.action(f"{network.name}: {'; '.join(network.edits)}", reason) as change:
            if self._store.hash(NETWORK, self.choose(network.name)) != network.revision:
                raise HraError(
                    f"The network {network.name} has changed since this copy was read, "
                    "so the edit was not made. Read it again, and repeat the edit."
                )
            spec = follow(self._store, change, self.spec(network.name), network)
            change.put(NETWORK, network.name, spec)
            return self.get(network.name)

    def remove(self, name: str | None = None, reason: str = "") -> None:
        name = self.choose(name)
        with self._store.action(f"Remove the network {name}", reason) as change:
            remove_with_belongings(self._store, change, NETWORK, name)
