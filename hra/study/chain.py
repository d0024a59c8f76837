"""The chain from event reports to the total, and which of its links the signed numbers use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.blocks.document import Table
from hra.failures.assessment import Assessment
from hra.methods.inference import NetworkResult
from hra.methods.leanings import leading_entries
from hra.model.spec import TableSpec
from hra.network.network import Network
from hra.ratings.outline import is_from_factors
from hra.study.features import Features
from networks.engine.execute import Progress

_Ends = tuple[str, str]
# Each link, with what passes along it and what it means if nothing does.
_LINKS: dict[_Ends, tuple[str, str]] = {
    ("reports", "ratings"): ("Rated by {}", "No HEP rests on a rated report"),
    ("ratings", "tables"): ("The tables of {}", "No HEP reads a table that is learnt from them"),
    ("ratings", "factors"): ("The factors behind {}", "No HEP rests on a factor analysis"),
    ("factors", "tables"): ("The arcs of {}", "No HEP reads a network that is built from them"),
    ("judgments", "tables"): ("The weights for {}", "No HEP reads a table that they weigh"),
    ("tables", "network"): ("The tables of {}", "No HEP reads a table"),
    ("recordings", "network"): ("{}", "No HEP of record changes with a recording"),
    ("network", "HEP"): ("{}", "No HEP of record asks a network"),
    ("judgments", "worksheets"): ("The weights for {}", "No worksheet of record uses a judgment"),
    ("worksheets", "HEP"): ("{}", "No HEP of record comes from a method's worksheet"),
    ("HEP", "total"): ("{}", "No cut set holds an event of the register"),
    ("HEP", "combinations"): ("{}", "No dependence is assessed or screened"),
    ("combinations", "total"): ("{}", "No cut set holds an assessed or screened combination"),
}


@dataclass(frozen=True)
class Link:
    """`through` names what an HEP of record, a joint HEP or the total takes along it."""

    source: str
    target: str
    through: tuple[str, ...]

    @property
    def in_use(self) -> bool:
        return bool(self.through)

    @property
    def detail(self) -> str:
        used, unused = _LINKS[self.source, self.target]
        return used.format(listing(self.through, 4)) if self.through else unused


def chain_of(study: Features, progress: Progress | None = None) -> list[Link]:
    """What merely exists, or stands beside an HEP of record for comparison, uses no link."""
    through: dict[_Ends, dict[str, None]] = defaultdict(dict)
    with study.snapshot():
        ids = study.failures.ids()
        for done, id_ in enumerate(ids):
            if progress:
                progress(done, len(ids))
            # An event without an HEP uses nothing.
            with suppress(*INPUT_ERRORS):
                for ends, name in _of_event(study, study.failures.get(id_)):
                    through[ends][name] = None
        with suppress(*INPUT_ERRORS):
            for ends, name in _of_total(study):
                through[ends][name] = None
    return [Link(*ends, tuple(through[ends])) for ends in _LINKS]


def _of_event(study: Features, assessment: Assessment) -> Iterator[tuple[_Ends, str]]:
    if (estimate := assessment.of_record) is None:
        return
    if {*assessment.methods.in_use} - {"network", "parts"}:
        yield ("worksheets", "HEP"), assessment.id
    for _, node in estimate.derivation.walk():
        if node.basis.judgment:
            yield ("judgments", "worksheets"), node.basis.judgment
    for answer in assessment.answers.values():
        yield ("network", "HEP"), assessment.id
        yield from _of_answer(study, answer)


def _of_answer(study: Features, answer: NetworkResult) -> Iterator[tuple[_Ends, str]]:
    network = study.networks.get(name := answer.use.network)
    for recording in answer.scenario.counted:
        if recording.name not in answer.unused:
            yield ("recordings", "network"), recording.name
    set_from_ratings = study.priors.in_force(name)
    for table in _tables_read(network, answer):
        yield ("tables", "network"), table.node
        if table.recipe.judgment:
            yield ("judgments", "tables"), table.recipe.judgment
        source = network.spec.from_reports if table.recipe.learnt else None
        is_set = table.node in set_from_ratings and not table.is_transition
        if settings := source or (study.priors.recorded(name) if is_set else None):
            yield ("reports", "ratings"), settings.rater
            yield ("ratings", "tables"), table.node
        if table.given and is_from_factors(network.spec.description):
            yield ("factors", "tables"), name
            yield ("ratings", "factors"), name


def _tables_read(network: Network, answer: NetworkResult) -> list[TableSpec]:
    """Those that move its figure. One that a finding or an intervention cuts off does not."""
    try:
        leading = leading_entries(network, answer, 1)
    except INPUT_ERRORS:
        # Derivatives take more memory than the figure itself, and may pass the budget.
        return [table for table in network.spec.tables() if table.node in answer.factors]
    # A wide table has no entries to go by.
    above = {*answer.factors, *(instance.node for instance in answer.nodes)}
    wide = {(name, which) for name in above for which in network.model.nodes[name].wide}
    keys = wide | {key for key, entries in leading.items() if entries}
    return [table for table in network.spec.tables() if (table.node, table.which) in keys]


def _of_total(study: Features) -> Iterator[tuple[_Ends, str]]:
    for combination in study.failures.combinations():
        yield ("HEP", "combinations"), combination.name
    if not study.psa.has_cut_sets:
        return
    quantifier = study.psa.quantifier()
    used = quantifier.used()
    yield from ((("HEP", "total"), id_) for id_ in study.failures.ids() if id_ in used)
    for formula in quantifier.formulas:
        orders = [combination.events for combination in formula.inside]
        for order in [formula.order] if formula.state == "screened" else orders:
            yield ("HEP", "combinations"), " > ".join(order)
            yield ("combinations", "total"), " > ".join(order)


def chain_table(links: Sequence[Link]) -> Table:
    rows = [
        (f"{link.source} → {link.target}", "yes" if link.in_use else "no", link.detail)
        for link in links
    ]
    return Table(
        "The links that the HEPs and the total use", ("Link", "Used", "By"), rows, labels=3
    )
