"""The features of a study, put together. Each is loaded when it is first used."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING

from hra.failures.kinds import Freeze
from hra.store.reads import Reads
from hra.store.store import Store

if TYPE_CHECKING:
    from hra.evidence.study_evidence import Generators
    from hra.experiments.experiments import Experiments
    from hra.judgments.elicitation import Elicitation
    from hra.judgments.judgments import Judgments
    from hra.model.scenarios import Attachments
    from hra.network.network import Network
    from hra.network.networks import Networks
    from hra.notebook.activities import Activities
    from hra.notebook.assumptions import Assumptions
    from hra.notebook.methods import StudyMethods
    from hra.notebook.notebook import Notebook
    from hra.notebook.sources import Sources
    from hra.psa.psa import Psa
    from hra.psa.register import Failures
    from hra.ratings.priors import Priors
    from hra.ratings.ratings import Ratings
    from hra.ratings.reports import Reports
    from hra.ratings.structure import Structure
    from hra.ratings.suggestions import Suggestions
    from hra.ratings.taxonomies import Taxonomies
    from hra.study.analyses import Analyses
    from hra.study.freezes import Freezes
    from hra.study.team import Team
    from hra.targets.targets import Targets


class Features:
    def __init__(self, store: Store, signed: Freeze | None = None) -> None:
        self._store, self._signed = store, signed
        self.path, self.author = store.path, store.author
        self.stated_author = store.stated_author

    @cached_property
    def reports(self) -> "Reports":
        from hra.ratings.reports import Reports

        return Reports(self._store)

    @cached_property
    def networks(self) -> "Networks":
        from hra.network.networks import Networks

        return Networks(self._store, _attachments_of, _with_reports)

    @cached_property
    def _register(self) -> "Failures":
        from hra.psa.register import Failures

        return Failures(self._store, self.networks)

    @cached_property
    def failures(self) -> "Failures":
        return self._register.as_signed(self._signed) if self._signed else self._register

    @cached_property
    def psa(self) -> "Psa":
        from hra.psa.psa import Psa

        return Psa(self._store, self.failures)

    @cached_property
    def ratings(self) -> "Ratings":
        from hra.ratings.ratings import Ratings

        return Ratings(self._store, self.reports)

    @cached_property
    def taxonomy(self) -> "Taxonomies":
        from hra.ratings.taxonomies import Taxonomies

        return Taxonomies(self._store, self.ratings)

    @cached_property
    def team(self) -> "Team":
        from hra.study.team import Team

        return Team(self._store, self.reports, self.ratings)

    @cached_property
    def suggestions(self) -> "Suggestions":
        from hra.ratings.suggestions import Suggestions

        return Suggestions(self._store, self.reports, self.ratings)

    @cached_property
    def judgments(self) -> "Judgments":
        from hra.judgments.judgments import Judgments

        return Judgments(self._store, self.networks)

    @cached_property
    def elicitation(self) -> "Elicitation":
        from hra.judgments.elicitation import Elicitation

        return Elicitation(self._store, self.networks, self.judgments)

    @cached_property
    def analyses(self) -> "Analyses":
        from hra.study.analyses import Analyses

        return Analyses(self._store, self.reports, self.ratings, self.networks, self.targets)

    @cached_property
    def evidence(self) -> "Generators":
        from hra.evidence.study_evidence import Generators

        return Generators(self._store, self.networks, self.analyses)

    @cached_property
    def experiments(self) -> "Experiments":
        from hra.experiments.experiments import Experiments

        return Experiments(self._store, self.networks)

    @cached_property
    def priors(self) -> "Priors":
        from hra.ratings.priors import Priors

        return Priors(self._store, self.ratings, self.networks)

    @cached_property
    def structure(self) -> "Structure":
        from hra.ratings.structure import Structure

        return Structure(self._store, self.ratings, self.analyses, self.networks, self.priors)

    @cached_property
    def freezes(self) -> "Freezes":
        from hra.study.freezes import Freezes

        return Freezes(self._store, self._register, lambda: self.analyses.refresh())

    @cached_property
    def methods(self) -> "StudyMethods":
        from hra.notebook.methods import StudyMethods

        return StudyMethods(self._store, self.failures)

    @cached_property
    def sources(self) -> "Sources":
        from hra.notebook.sources import Sources

        return Sources(self._store, self.failures)

    @cached_property
    def assumptions(self) -> "Assumptions":
        from hra.notebook.assumptions import Assumptions

        return Assumptions(self._store, self.failures, self.psa)

    @cached_property
    def activities(self) -> "Activities":
        from hra.notebook.activities import Activities

        return Activities(self._store, self.failures)

    @cached_property
    def notebook(self) -> "Notebook":
        from hra.notebook.notebook import Notebook

        return Notebook(self._store, self.failures)

    @cached_property
    def targets(self) -> "Targets":
        from hra.targets.targets import Targets

        return Targets(self._store, self.networks, self.failures, lambda: self.psa)

    def require_known_kinds(self) -> None:
        """Raises if a newer version has stored a kind of document that this one does not know."""
        self._store.require_known_kinds()

    def recording(self) -> AbstractContextManager[Reads]:
        """Notes what is read inside the `with` block."""
        return self._store.recording()

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes all reads inside the `with` block see one revision."""
        return self._store.snapshot()

    def snapshot_for_later(self) -> AbstractContextManager[None]:
        """Of the present revision, though its `with` block comes later, or in another thread."""
        return self._store.session.pinned(self._store.session.known())


def _attachments_of(store: Store, network: str) -> "Attachments | None":
    from hra.evidence.attached import attachments_of

    return attachments_of(store, network)


def _with_reports(store: Store, network: "Network") -> "Network":
    from hra.ratings.learning import with_reports

    return with_reports(store, network)


def features_of(study: Features) -> Iterator[tuple[str, object]]:
    """Each with its name. One is loaded only when its turn comes."""
    for name, member in vars(Features).items():
        if isinstance(member, cached_property) and not name.startswith("_"):
            yield name, getattr(study, name)
