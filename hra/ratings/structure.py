"""From a factor analysis to a network: naming the factors, and judging the proposed arcs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from event_reports.factor_analysis import FactorAnalysis
from event_reports.proposals import Arc, propose
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.model.editing import USUAL_STATES
from hra.network.network import Network
from hra.network.networks import NetworkAdded, Networks
from hra.ratings.factors import FactorAnalyses, data_name
from hra.ratings.findings import FEWEST_REPORTS, TAGGED
from hra.ratings.kinds import FACTOR_SETTINGS, VERDICT, FactorSettings, Verdict
from hra.ratings.outline import ARCS_FROM, outline_from_data, published_outline
from hra.ratings.priors import Priors
from hra.ratings.ratings import Ratings
from hra.ratings.whole_model import OUTCOME, OUTCOME_STATES, WholeModel
from hra.store.store import Store
from networks.model import check_slices

Judged = Literal["accept", "reverse", "reject", "reopen"]
Data = Annotated[
    str | None, Ask("Data", "Whose ratings, or which recorded table.", flag="--rater --table")
]
_NAMES = Ask("Names", "For F1, F2 and so on.", metavar="NAME...")
_FORM = Ask(
    "Form",
    "whole takes its structure from the data, or from the paper if the data has none. published "
    "always takes the paper's. static has only the accepted arcs, and no numbers.",
)
_OVER_TIME = Ask("Over time", "The factors that change.", commas=True, empty="stress and attention")
_SLICES = Ask("Slices", "How many.", empty="10, as in the paper")
_MINUTES = Ask("Minutes each", "The length of a slice.", empty="2.5, as in the paper")
# The paper's scenario takes 25 minutes, in ten slices.
_USUAL_SLICES, _USUAL_MINUTES = 10, 2.5
_CHANGING = ("stress", "attention")


@dataclass(frozen=True)
class Proposal(Shown):
    """Each arc with its verdict, if any. `lapsed` were accepted, and are not proposed now."""

    source: str
    arcs: tuple[tuple[Arc, Verdict | None], ...]
    lapsed: tuple[Verdict, ...]
    notes: tuple[str, ...]

    @property
    def waiting(self) -> list[int]:
        """The numbers of the arcs without a verdict."""
        return [number for number, (_, verdict) in enumerate(self.arcs, 1) if verdict is None]

    def to_dict(self) -> dict[str, Any]:
        arcs = [
            {"number": number, **vars(arc), "verdict": verdict and verdict.model_dump()}
            for number, (arc, verdict) in enumerate(self.arcs, 1)
        ]
        lapsed = [verdict.model_dump() for verdict in self.lapsed]
        return vars(self) | {"arcs": arcs, "lapsed": lapsed}


def _key(arc: Arc) -> str:
    return " ~ ".join(sorted([arc.parent, arc.child]))


@public
class Structure:
    """`data` is a rater, or the name of a table whose analysis is recorded."""

    def __init__(
        self,
        store: Store,
        ratings: Ratings,
        analyses: FactorAnalyses,
        networks: Networks,
        priors: Priors,
    ) -> None:
        self._store, self._ratings, self._priors = store, ratings, priors
        self._analyses, self._networks = analyses, networks

    def settings(self, data: str | None = None) -> FactorSettings:
        """The recorded ones, or else the defaults."""
        every = self._analyses.factor_settings()
        has_tables = any(settings.table for settings in every.values())
        recorded = self._store.keys(FACTOR_SETTINGS)
        if data in every or (data is None and len(recorded) == 1):
            return every[data or recorded[0]]
        if data and has_tables and data not in self._ratings.raters():
            raise HraError(f"There is no rater or table {data}. {choices(data, every)}")
        return every[data_name(FactorSettings(rater=self._ratings.choose_rater(data)))]

    def judged(self) -> list[str]:
        """The data on whose arcs there are verdicts."""
        names = self._store.scopes(VERDICT)
        return [name for name in names if name in self._analyses.factor_settings()]

    def name_factors(
        self, names: Annotated[Sequence[str], _NAMES], data: Data = None, reason: str = ""
    ) -> FactorAnalysis:
        """In the factors' order. An empty name leaves one unnamed."""
        if OUTCOME in map(str.strip, names):
            raise HraError(f"{OUTCOME} is the name of the outcome. Choose another.")
        with self._store.action(f"Name the factors {listing(names) or 'nothing'}", reason):
            settings = self.settings(data)
            markers = self._analyses.run_factors(settings).markers(names)
            return self._analyses.record_factors(settings.model_copy(update={"names": markers}))

    def propose(self, data: Data = None) -> Proposal:
        with self._store.snapshot():
            settings = self.settings(data)
            analysis = self._analyses.run_factors(settings)
            ratings = self._ratings.by_event(settings.rater) if settings.rater else {}
            verdicts = self._store.all(VERDICT, analysis.source)
        arcs = propose(analysis, list(ratings.values()), OUTCOME)
        judged = tuple((arc, verdicts.pop(_key(arc), None)) for arc in arcs)
        notes = list(analysis.notes)
        if unnamed := _unnamed(analysis, arcs):
            notes.append(f"Name {listing(unnamed)} before you judge the arcs.")
        lapsed = tuple(verdict for verdict in verdicts.values() if verdict.accepted)
        return Proposal(analysis.source, judged, lapsed, tuple(notes))

    def judge(
        self, numbers: Sequence[int] | None, how: Judged, data: str | None = None, reason: str = ""
    ) -> Proposal:
        """Arcs are numbered from 1. None stands for all that have no verdict."""
        with self._store.action("", reason) as change:
            proposal, judged = self.propose(data), []
            numbers, last = proposal.waiting if numbers is None else numbers, len(proposal.arcs)
            if strays := [number for number in numbers if not 1 <= number <= last]:
                raise HraError(f"There is no arc {strays[0]}. They run from 1 to {last}.")
            arcs = [proposal.arcs[number - 1][0] for number in numbers]
            # F1 means another factor as soon as the ratings change.
            if unnamed := _unnamed(self._analyses.run_factors(self.settings(data)), arcs):
                raise HraError(
                    f"Name {listing(unnamed)} first. On the command line: hra structure name"
                )
            for arc in arcs:
                parent, child = arc.parent, arc.child
                if how == "reverse":
                    if arc.kind != "link":
                        raise HraError(f"{parent} → {child} has a direction. Accept or reject it.")
                    parent, child = child, parent
                judged.append(f"{parent} → {child}")
                if how == "reopen":
                    change.delete(VERDICT, _key(arc), proposal.source)
                    continue
                accepted, evidence = how != "reject", arc.evidence
                verdict = Verdict(
                    parent=parent, child=child, accepted=accepted, evidence=evidence, reason=reason
                )
                change.put(VERDICT, _key(arc), verdict, proposal.source)
            change.summary = f"{how.capitalize()} the proposed arc(s) {listing(judged, 4)}"
            return self.propose(data)

    def build(
        self,
        name: Annotated[str, Ask("Name", "Of the new network.")] = "From the factors",
        data: Data = None,
        replace: Annotated[bool, Ask("Replace", "Replace a network of that name.")] = False,
        reason: str = "",
        *,
        form: Annotated[Literal["whole", "published", "static"], _FORM] = "whole",
        over_time: Annotated[Sequence[str], _OVER_TIME] = (),
        slices: Annotated[int | None, _SLICES] = None,
        minutes: Annotated[float | None, _MINUTES] = None,
    ) -> NetworkAdded:
        """A dynamic network: factors, latent factors, awareness. The factors' tables are learnt
        from the ratings, and `study.elicitation.open` lists what is left to ask."""
        if form not in ("whole", "published", "static"):
            raise HraError(f"There is no form {form}. Choose whole, published or static.")
        if form == "static":
            if over_time or slices is not None or minutes is not None:
                raise HraError("A static network has no time. Leave out what speaks of it.")
            return self._build_static(name, data, replace, reason)
        settings, name = self.settings(data), name.strip()
        if lack := self._lack_of_failures(settings):
            if not any(v.accepted for v in self._store.all(VERDICT, data_name(settings)).values()):
                raise HraError(lack)
            added = self._build_static(name, data, replace, reason)
            static = f"{lack} So this network is static, and has only the arcs that you accepted."
            return NetworkAdded(added.name, (static, *added.notes))
        with self._store.action("", reason) as change:
            analysis = self._analyses.record_factors(settings)
            model = self._whole_model(name, settings, analysis, form == "published", over_time)
            stated = {
                "nodes": (nodes := model.nodes()),
                "slices": _USUAL_SLICES if slices is None else check_slices(slices),
                "slice_minutes": _USUAL_MINUTES if minutes is None else minutes,
                "description": " ".join([model.outline.basis, *model.outline.notes]),
            }
            self._networks.add(Network(stated), name, replace)
            if learnt := [node for node in model.learnt if node in nodes]:
                # Its slices are alike until there is evidence, so the first stands for all.
                target = f"{OUTCOME}@0={OUTCOME_STATES[0]}"
                self._priors.follow(name, settings.rater, target, "any", learnt)
            change.summary = f"Build the network {name} from the factors of {analysis.source}"
        return NetworkAdded(name, (model.outline.basis, *model.outline.notes))

    def _whole_model(
        self,
        name: str,
        settings: FactorSettings,
        analysis: FactorAnalysis,
        as_published: bool,
        over_time: Sequence[str],
    ) -> WholeModel:
        taxonomy = self._ratings.taxonomy
        labels = {f.id: f.label for f in taxonomy.factors}
        changing = _changing(taxonomy, analysis, over_time)
        variables = [*dict.fromkeys([*analysis.variables, *changing])]
        verdicts = self._store.all(VERDICT, analysis.source).values()
        rejected = {v.parent for v in verdicts if v.child == OUTCOME and not v.accepted}
        # In an order that the data gives, for where a latent factor is cut into parts.
        common = dict(zip(analysis.variables, analysis.communalities.tolist(), strict=True))
        causes = sorted(
            (v for v in variables if v not in rejected), key=lambda v: -common.get(v, 0)
        )
        if as_published or analysis.weakness:
            weak = f", whose {analysis.weakness}"
            outline = published_outline(taxonomy, variables, causes, "" if as_published else weak)
        else:
            outline = outline_from_data(
                analysis, self.propose(analysis.source).arcs, variables, causes
            )
            outline.notes += [note for note in analysis.notes if not note.startswith("Left out")]
        learnt = self._learnable(settings, variables)
        if asked := listing((v for v in variables if v not in learnt), 60):
            why = "never or always adverse in the reports of failures"
            why = why if settings.rater else "a table holds no reports of failures to learn from"
            outline.notes.append(f"{asked}: {why}, so the analyst states how often it is poor.")
        wanted = taxonomy.ids if settings.rater and not settings.columns else ()
        if unseen := listing((factor for factor in wanted if factor not in variables), 60):
            outline.notes.append(f"Left out, as they are never rated or never vary: {unseen}.")
        others = (other for other in self._networks.names() if other != name)
        taken = {judgment for other in others for judgment in self._networks.judgments_of(other)}
        return WholeModel(
            outline,
            {variable: labels.get(variable, "") for variable in variables},
            causes,
            learnt,
            changing,
            lambda node: f"{node} ({name})" if node in taken else node,
        )

    def _lack_of_failures(self, settings: FactorSettings) -> str:
        if not settings.rater:
            return ""
        if (count := len(self._store.read(TAGGED, settings.rater).events)) >= FEWEST_REPORTS:
            return ""
        return (
            f"{settings.rater} has tagged {count} event(s) as failures, and tables are learnt from "
            f"{FEWEST_REPORTS} or more. Rate and tag more reports to get a whole model."
        )

    def _learnable(self, settings: FactorSettings, variables: Sequence[str]) -> list[str]:
        if not settings.rater:
            return []
        unvarying = self._store.read(TAGGED, settings.rater).unvarying(variables)
        return [variable for variable in variables if variable not in unvarying]

    def _build_static(
        self, name: str, data: str | None, replace: bool, reason: str
    ) -> NetworkAdded:
        """A network of the accepted arcs. It has no numbers yet: each table needs input."""
        proposal, taxonomy = self.propose(data), self._ratings.taxonomy
        accepted = [(arc, v) for arc, v in proposal.arcs if v and v.accepted]
        if not accepted:
            raise HraError("No arc is accepted. Accept some first.")
        nodes: dict[str, dict[str, Any]] = {}
        for node in (end for _, v in accepted for end in (v.parent, v.child)):
            into = [(arc, v) for arc, v in accepted if v.child == node]
            nodes[node] = {
                "states": OUTCOME_STATES if node == OUTCOME else USUAL_STATES,
                "label": taxonomy.require(node).label if node in taxonomy.ids else "",
                "parents": [v.parent for _, v in into],
                "comment": "\n".join(f"From {v.parent}: {arc.evidence}." for arc, v in into),
            }
            if reverse := [v.parent for arc, v in into if arc.is_reverse]:
                nodes[node]["draft"] = {"reverse": reverse}
        description = f"{ARCS_FROM} {proposal.source}."
        network = Network({"description": description, "nodes": nodes})
        summary = f"Build the network {name} from {len(accepted)} accepted arc(s)"
        with self._store.action(summary, reason):
            added = self._networks.add(network, name, replace)
        waiting = len(proposal.waiting)
        notes = [f"{waiting} arc(s) have no verdict, and are left out."] if waiting else []
        notes.append(f"Its {len(nodes)} tables need input: give each a recipe.")
        return NetworkAdded(added.name, tuple(notes))


def _changing(taxonomy: Taxonomy, analysis: FactorAnalysis, named: Sequence[str]) -> list[str]:
    """Those that are named; or else stress and attention, which are added if there is neither."""
    if named:
        return [name if name in analysis.variables else taxonomy.require(name).id for name in named]
    known = [factor.id for name in _CHANGING if (factor := taxonomy.find(name))]
    return known or list(_CHANGING)


def _unnamed(analysis: FactorAnalysis, arcs: Sequence[Arc]) -> list[str]:
    latent = {end for arc in arcs for end in (arc.parent, arc.child)} - set(analysis.variables)
    return [name for k, name in enumerate(analysis.names, 1) if name == f"F{k}" and name in latent]
