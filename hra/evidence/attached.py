"""The generators' evidence on a network: which of it counts, and which would count twice."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.base.results import Shown
from hra.evidence.crews import are_apart, crew_of, rivals_of
from hra.evidence.generated import Generated
from hra.evidence.input_findings import NO_NODE, input_findings, input_notes, unaccounted
from hra.evidence.kinds import ATTACHED, ATTACHMENT, Attachment
from hra.evidence.memory import static_among
from hra.evidence.transitions import check_slice_length
from hra.model.findings import Finding
from hra.model.scenarios import EVERY_CREW, Recording
from hra.network.kept import shared
from hra.network.network import Network
from hra.store.store import Store


@dataclass(frozen=True)
class Attached(Recording, Shown):
    """`findings` are the generator's own, whether they count or not."""

    stated: Attachment
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class StoredAttachments:
    stated: Mapping[str, Attachment]
    fingerprint: str

    @property
    def names(self) -> list[str]:
        return list(self.stated)

    def among(
        self, network: Network, names: Collection[str], typed: Sequence[Finding]
    ) -> list[Attached]:
        attached: list[Attached] = []
        for name, stated in self.stated.items():
            if name not in names:
                continue
            try:
                findings, notes = self._findings(network, name, typed)
                read, input_remarks = _inputs_in_force(network, stated, typed)
            except HraError as error:
                problem = f"The evidence {name} no longer fits {network.name}. {error}"
                raise HraError(f"{problem} Detach it, or attach it again.") from None
            why = next(_doubles(network, stated, findings, typed, attached), "")
            generated = stated.generated
            attached.append(
                Attached(
                    name=name,
                    node=stated.node,
                    crew=crew_of(stated),
                    in_force=read if why else findings,
                    cross_check=why,
                    rivals=rivals_of(name, self.stated),
                    marks=tuple(_marks(network, stated)),
                    provenance=_provenance(generated),
                    covers=None if generated.is_static else len(generated.slices),
                    notes=(*input_remarks, *notes),
                    stated=stated,
                    findings=findings,
                )
            )
        return [_noting_fixed_node(each, attached) for each in attached]

    def _findings(
        self, network: Network, name: str, typed: Sequence[Finding]
    ) -> tuple[tuple[Finding, ...], tuple[str, ...]]:
        """Only static typed findings bear on a recording's own, so many events share these."""
        static = static_among(network, typed)
        key = "recording", self.fingerprint, name, tuple((f.node, f.exact) for f in static)
        return shared(network, key, lambda: findings_of(network, self.stated[name], static))


def _inputs_in_force(
    network: Network, stated: Attachment, typed: Sequence[Finding]
) -> tuple[tuple[Finding, ...], tuple[str, ...]]:
    """The findings that its inputs give where none is typed, and what there is to say of them."""
    if stated.cross_check:
        return (), ()
    generated, taken = stated.generated, {finding.node for finding in typed}
    read = input_findings(network, generated, stated.inputs, network.slices)
    overruled = [finding.node for finding in read if finding.node in taken]
    notes = input_notes(network, generated, stated.inputs, overruled)
    return tuple(finding for finding in read if finding.node not in taken), tuple(notes)


def beside(own: Attached, every: Sequence[Attached]) -> list[Attached]:
    """The others whose findings are multiplied with its own."""
    others = (other for other in every if other.name not in (own.name, *own.rivals))
    return [o for o in others if o.crew == own.crew or EVERY_CREW in (o.crew, own.crew)]


def _noting_fixed_node(own: Attached, every: Sequence[Attached]) -> Attached:
    """A likelihood moves nothing on a node whose state another attachment gives."""
    weighed, notes = {finding.node for finding in own.in_force if not finding.state}, []
    for other in beside(own, every):
        if fixed := [f.node for f in other.in_force if f.state and f.node in weighed]:
            notes.append(f"It moves nothing on {listing(fixed, 4)}, which {other.name} has read.")
    return replace(own, notes=(*own.notes, *notes))


def why_out_of_date(network: Network, stated: Attachment) -> str:
    """Empty if attaching the same data today would give the same."""
    generated, reasons = stated.generated, []
    if faults := generated.superseded_by:
        reasons.append(f"an earlier hra {', and '.join(faults)}")
    if stated.node in network.nodes and (
        twice := unaccounted(network, stated.node, generated, stated.inputs)
    ):
        reasons.append(f"its inputs {listing(twice, 4)} are nodes, and may count twice")
    if not reasons:
        return ""
    return f"It is out of date: {'; '.join(reasons)}. Attach the data again in its place."


def attachments_of(store: Store, network: str) -> StoredAttachments | None:
    with store.covered_by(ATTACHED, network):
        stated = store.all(ATTACHMENT, network)
        if not stated:
            return None
        named = f"{store.scope_hash(ATTACHMENT, network)} {sorted(stated)}"
    return StoredAttachments(stated, hashlib.sha256(named.encode()).hexdigest())


def _marks(network: Network, stated: Attachment) -> Iterator[str]:
    generated = stated.generated
    if generated.standing != "calibrated" and not stated.entered:
        yield generated.standing
    if generated.synthetic:
        yield "synthetic"
    if generated.simulated:
        yield "simulated"
    if why_out_of_date(network, stated):
        yield "out of date"


def _provenance(generated: Generated) -> str:
    model = f" (model {generated.fitted[:12]})" if generated.fitted else ""
    files = listing((source.sha256[:12] for source in generated.sources), 3)
    return f"{generated.generator}{model}, {generated.standing}, on data with SHA-256 {files}"


def other_length(network: Network, generated: Generated) -> str:
    """How a recording's length differs from the network's, if it does."""
    count, minutes = len(generated.slices), network.spec.slice_minutes
    if generated.is_static or count == network.slices:
        return ""
    lengths = (
        f"{n:,} slice(s)" + (f" ({n * minutes:g} minutes)" if minutes else "")
        for n in (count, network.slices)
    )
    return "It covers {}, and the network {}.".format(*lengths)


def findings_of(
    network: Network, stated: Attachment, typed: Sequence[Finding] = ()
) -> tuple[tuple[Finding, ...], tuple[str, ...]]:
    node, generated = network.nodes.get(stated.node), stated.generated
    if node is None or node.kind != "chance":
        raise HraError(f"It has no chance node {stated.node}.")
    if node.dynamic == generated.is_static:
        raise HraError(
            f"{stated.node} is dynamic. Say how to cut the data into slices."
            if node.dynamic
            else f"{stated.node} is not dynamic, and takes one finding. Cut no slices."
        )
    check_slice_length(network, generated)
    with naming(stated.node):
        pairs = generated.pairs(stated.pairs, node.states)
    kept = generated.model_copy(update={"slices": generated.slices[: network.slices]})
    notes = []
    if beyond := len(generated.slices) - len(kept.slices):
        unused = f"Its last {beyond:,} slice(s) lie beyond the network's end, and are not used."
        notes.append(f"{other_length(network, generated)} {unused}")
    elif lengths := other_length(network, generated):
        notes.append(f"{lengths} From slice {len(kept.slices):,} on it gives no evidence.")
    if why := why_out_of_date(network, stated):
        notes.append(why)
    return tuple(kept.findings(stated.node, pairs, network, typed)), tuple(notes)


def _doubles(
    network: Network,
    stated: Attachment,
    findings: Sequence[Finding],
    typed: Sequence[Finding],
    earlier: Sequence[Attached],
) -> Iterator[str]:
    generated, counted = stated.generated, [other for other in earlier if not other.cross_check]
    if stated.cross_check:
        yield "the analyst chose so"
    if stated.entered:
        yield "its inputs are nodes, and are findings in its place"
    weighed = {finding.node for finding in typed if finding.likelihood}
    has_likelihoods = weighed and weighed >= {finding.node for finding in findings}
    # An evidence file that was written without the network has other weights.
    as_file = generated.findings(stated.node, stated.pairs) if has_likelihoods else []
    if _are_typed(findings, typed) or _are_typed(as_file[: len(findings)], typed):
        yield "its likelihoods are among the typed findings"
    hashes, crews = {source.sha256 for source in generated.sources}, (crew_of(stated), EVERY_CREW)
    together = [other for other in counted if other.crew in crews or stated.crew == EVERY_CREW]
    observed = {f.node if f.node in network.nodes else f.node.rpartition("@")[0] for f in typed}
    observed |= {other.node for other in together} - {stated.node}
    if known := [name for name in _possible_nodes(stated) if fold(name) in map(fold, observed)]:
        yield f"its input {listing(known)} is evidence already"
    for other in counted:
        theirs = other.stated.generated
        is_same_file = hashes & {source.sha256 for source in theirs.sources}
        is_same_data = is_same_file and {*theirs.columns} & {*generated.columns}
        if is_same_data and not are_apart(generated, theirs):
            yield f"the same data is evidence already, as {other.name}"
    for other in together:
        inputs = map(fold, _possible_nodes(other.stated))
        if other.node != stated.node and fold(stated.node) in inputs:
            yield f"{stated.node} is an input of {other.name} already"
    for table in network.spec.tables():
        for counts in table.recipe.learned.counts if table.recipe.learned else ():
            if counts.sha256 in hashes and (
                table.node == stated.node or counts.source.startswith(generated.generator)
            ):
                yield f"the same recording estimated the table {table.name}"


def _possible_nodes(stated: Attachment) -> list[str]:
    denied = {input_.column for input_ in stated.inputs if input_.why == NO_NODE}
    return [column for column in stated.generated.columns if column not in denied]


def _are_typed(findings: Sequence[Finding], typed: Sequence[Finding]) -> bool:
    """As they are when its evidence file is given too."""
    likelihoods = {finding.node: finding.likelihood for finding in typed if finding.likelihood}

    def is_typed(finding: Finding) -> bool:
        own, other = finding.likelihood or {}, likelihoods.get(finding.node, {})
        return own.keys() == other.keys() and np.allclose(
            [*own.values()], [other[state] for state in own], rtol=1e-9, atol=0
        )

    return bool(findings) and all(map(is_typed, findings))
