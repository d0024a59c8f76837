"""A dynamic network on an outline. What data cannot give stands open in it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from hra.base.errors import HraError
from hra.base.names import free_name, listing
from hra.model.editing import USUAL_STATES
from hra.ratings.outline import Link, Outline
from networks.model import reachable

OUTCOME, OUTCOME_STATES = "sa", ("lost", "kept")
_PRIOR = (0.1, 0.8, 0.1)
_PRIOR_SOURCE = f"the weak stated prior {_PRIOR}"
# More parents mute one another. And a table over ten has 59,049 rows.
_MOST_CAUSES, _MOST_PARENTS = 4, 10


@dataclass(frozen=True)
class WholeModel:
    """`labels` has every variable. The reports give the tables of those that are `learnt`, and
    `judgment` names the one that weighs a node's parents."""

    outline: Outline
    labels: Mapping[str, str]
    causes: Collection[str]
    learnt: Collection[str]
    over_time: Collection[str]
    judgment: Callable[[str], str]

    def nodes(self) -> dict[str, dict[str, Any]]:
        outline = self.outline
        if taken := listing(name for name in (*outline.latent, OUTCOME) if name in self.labels):
            raise HraError(f"{taken} would be the name of two nodes. Rename the factor.")
        self._reach_outcome()
        above = reachable([OUTCOME], lambda node: [link.parent for link in outline.into(node)])
        changing = reachable(
            self.over_time, lambda node: [c.child for c in outline.links if c.parent == node]
        )
        nodes = {}
        for name in (name for name in (*self.labels, *outline.latent, OUTCOME) if name in above):
            links = outline.into(name)
            if len(links) > _MOST_PARENTS:
                raise HraError(
                    f"{name} would have {len(links)} parents, and the limit is {_MOST_PARENTS}. "
                    "Record a factor analysis with fewer columns or another number of factors."
                )
            nodes[name] = {
                "states": USUAL_STATES,
                "parents": [link.parent for link in links],
                "dynamic": name in changing or name == OUTCOME,
                "comment": "\n".join(f"From {link.parent}: {link.evidence}." for link in links),
            } | self._recipe(name, links)
            if name in changing and name in self.labels:
                nodes[name]["transition"] = {"previous": [name], "persistent": {"minutes": None}}
        if idle := listing((name for name in self.labels if name not in above), 60):
            outline.notes.append(f"Left out, as their arcs to {OUTCOME} are rejected: {idle}.")
        return nodes

    def _reach_outcome(self) -> None:
        """Every cause does, through its latent factor or else by itself."""
        outline = self.outline
        gathered = {link.parent for link in outline.links if link.child in outline.latent}
        why = "it belongs to no latent factor"
        loose = [Link(name, OUTCOME, why) for name in self.causes if name not in gathered]
        if len(loose) > 1 and len(loose) + len(outline.latent) > _MOST_CAUSES:
            name = free_name("other_conditions", {*self.labels, *outline.latent}, "_")
            outline.gather(name, "Other conditions", loose)
            loose = []
        latent = [Link(name, OUTCOME, "it is a latent factor") for name in outline.latent]
        if not (latent or loose):
            raise HraError(f"Every arc to {OUTCOME} is rejected. Reopen some.")
        outline.links += [*latent, *loose]

    def _recipe(self, name: str, links: list[Link]) -> dict[str, Any]:
        weighed: dict[str, Any] = {"judgment": self.judgment(name)} if len(links) > 1 else {}
        if name == OUTCOME:
            anchored = weighed | {"best": None, "worst": None}
            return {"label": "Situation awareness", "states": OUTCOME_STATES, "anchored": anchored}
        if name in self.outline.latent:
            recipe: dict[str, Any] = {"label": self.outline.latent[name]}
            if all(link.weight for link in links):
                weighed = {"weights": {link.parent: link.weight for link in links}}
                recipe["source"] = "weights from the loadings of the factor analysis"
            return recipe | {"r_index": weighed | {"r": None}}
        recipe = {"label": self.labels[name]}
        if name not in self.learnt:
            recipe["marginal"] = {}
            if links:
                reverse = [link.parent for link in links if link.is_reverse]
                return recipe | {"r_index": weighed | {"r": None, "reverse": reverse}}
        rows = len(USUAL_STATES) ** len(links)
        return recipe | {"table": [_PRIOR] * rows, "source": _PRIOR_SOURCE}
