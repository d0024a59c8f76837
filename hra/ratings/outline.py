"""Which factors gather under which latent factor: from the data, or as the paper has it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from event_reports.factor_analysis import FactorAnalysis
from event_reports.proposals import Arc
from event_reports.taxonomy import Taxonomy
from hra.base.names import free_name, listing
from hra.ratings.kinds import Verdict

PAPER = (
    "“A Dynamic Bayesian and Machine Learning Framework for Quantitative Evaluation and "
    "Prediction of Operator Situation Awareness in Nuclear Power Plants”"
)
_PUBLISHED = {
    "cognitive": ("Cognition and workload", "complexity stress attention available_time"),
    "procedural": ("Procedures and training", "procedures training"),
    "environmental": ("Environment and interface", "interface automation environment"),
    "team": ("Team and organization", "teamwork organization"),
}
ARCS_FROM = "From the factors of"
_LATENT_FROM = "The latent factors are those of the factor analysis of"
_MOST_MEMBERS = 6
_PUBLISHED_LINKS = ("complexity", "stress"), ("available_time", "stress")


class Link(NamedTuple):
    """Without a `weight` its part is for the analyst to judge, or for the reports to give."""

    parent: str
    child: str
    evidence: str
    weight: float | None = None
    is_reverse: bool = False


@dataclass
class Outline:
    """`latent` has the label of each latent factor, and `basis` says where it all comes from."""

    basis: str
    latent: dict[str, str] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def gather(self, name: str, label: str, members: Sequence[Link]) -> None:
        """A latent factor with one member would be that member. One with many is cut into parts, in
        the members' order, since they would mute one another and its table would be huge."""
        count = len(members)
        parts = math.ceil(count / _MOST_MEMBERS) if count > 1 else 0
        for part in range(parts):
            node = free_name(name, {*self.latent, *(link.parent for link in members)}, "_")
            own = members[part * count // parts : (part + 1) * count // parts]
            self.latent[node] = label if parts == 1 else listing(link.parent for link in own)
            self.links += [link._replace(child=node) for link in own]
        if parts > 1:
            self.notes.append(f"{name} has {count} members, and is cut into {parts} parts.")

    def into(self, node: str) -> list[Link]:
        return [link for link in self.links if link.child == node]


def is_from_factors(description: str) -> bool:
    """Whether a network that is described so took its arcs from a factor analysis."""
    return _LATENT_FROM in description or ARCS_FROM in description


def published_outline(
    taxonomy: Taxonomy, variables: Collection[str], causes: Collection[str], why: str
) -> Outline:
    """`causes` are the variables that may act on the outcome. A factor is matched by its id, label
    or alias."""
    outline = Outline(
        f"The structure is not from this study's data{why}. "
        f"It is the published one of {PAPER}, section 3.3."
    )

    def own(name: str) -> str:
        return factor.id if (factor := taxonomy.find(name)) else name

    for name, (label, members) in _PUBLISHED.items():
        links = []
        for member in members.split():
            evidence = "as published"
            if member == "available_time":
                evidence = "the paper puts it in no factor, and finds that it goes with stress"
            if own(member) in causes:
                links.append(Link(own(member), name, evidence))
        outline.gather(free_name(name, variables, "_"), label, links)
    for parent, child in (map(own, link) for link in _PUBLISHED_LINKS):
        if parent in variables and child in variables:
            outline.links.append(Link(parent, child, "the paper finds that they correlate"))
    return outline


def outline_from_data(
    analysis: FactorAnalysis,
    arcs: Sequence[tuple[Arc, Verdict | None]],
    variables: Collection[str],
    causes: Collection[str],
) -> Outline:
    """A loading counts unless it is rejected. A link counts only if it is accepted, as its
    direction is a judgment."""
    outline = Outline(
        f"{_LATENT_FROM} {analysis.source} (KMO {analysis.kmo:.3f}, {analysis.cases:,} cases)."
    )
    nodes = {}
    for k, factor in enumerate(analysis.names):
        loadings = dict(zip(analysis.variables, analysis.loadings[:, k].tolist(), strict=True))
        members = [
            _member(arc, verdict, loadings[arc.child])
            for arc, verdict in arcs
            if (arc.kind, arc.parent) == ("loading", factor)
            and arc.child in causes
            and (verdict is None or verdict.accepted)
        ]
        names, label = [member.parent for member in members], ""
        nodes[factor] = factor
        if factor == f"F{k + 1}" and len(names) > 1:
            nodes[factor] = free_name(f"{names[0]}_factor", {*variables, *nodes.values()}, "_")
            label = f"The factor of {listing(names)}"
            outline.notes.append(f"{factor} has no name, and is called {nodes[factor]}.")
        outline.gather(nodes[factor], label, members)
        if opposed := listing(name for name in names if loadings[name] < 0):
            outline.notes.append(
                f"{opposed}: the loading on {nodes[factor]} is negative. Only its size is used, "
                "since a poor factor does not help awareness."
            )
    _add_links(outline, analysis, [pair for pair in arcs if pair[0].kind == "link"], nodes)
    return outline


def _member(arc: Arc, verdict: Verdict | None, loading: float) -> Link:
    evidence = arc.evidence.replace(", so it acts in reverse", "")
    standing = "accepted" if verdict else "proposed"
    return Link(arc.child, arc.parent, f"{evidence}; {standing}", round(abs(loading), 4))


def _add_links(
    outline: Outline,
    analysis: FactorAnalysis,
    links: Sequence[tuple[Arc, Verdict | None]],
    nodes: dict[str, str],
) -> None:
    for arc, verdict in links:
        if verdict is None or not verdict.accepted:
            continue
        link = Link(verdict.parent, verdict.child, f"{arc.evidence}; accepted")
        if link.parent not in nodes:
            outline.links.append(link._replace(is_reverse=arc.is_reverse))
        elif {
            nodes[link.parent],
            nodes[link.child],
        } <= outline.latent.keys() and not arc.is_reverse:
            r = analysis.factor_correlations[tuple(map(analysis.names.index, link[:2]))]
            ends = nodes[link.parent], nodes[link.child]
            outline.links.append(Link(*ends, link.evidence, round(float(r), 4)))
        else:
            outline.notes.append(
                f"{link.parent} → {link.child} is accepted, but left out: a latent factor is gone, "
                "or a poor one would help awareness."
            )
    if waiting := listing(f"{a.parent} – {a.child}" for a, verdict in links if verdict is None):
        outline.notes.append(f"Left out, as their direction is not judged: the links {waiting}.")
