"""The features of a study, put together."""

from contextlib import AbstractContextManager, suppress

from hra.analyses.protocol import Answer
from hra.analyses.requests import Request
from hra.base.errors import INPUT_ERRORS
from hra.base.public import public
from hra.evidence.attached import attachments_of
from hra.evidence.kinds import ATTACHED
from hra.evidence.study_evidence import Generators
from hra.experiments.experiments import Experiments
from hra.failures.kinds import Freeze
from hra.judgments.elicitation import Elicitation
from hra.judgments.judgments import Judgments
from hra.network.networks import Networks
from hra.network.recorded import NetworkAnalyses
from hra.notebook.activities import Activities
from hra.notebook.assumptions import Assumptions
from hra.notebook.methods import StudyMethods
from hra.notebook.notebook import Notebook
from hra.notebook.sources import Sources
from hra.psa.psa import Psa
from hra.psa.register import Failures
from hra.ratings.factors import FactorAnalyses
from hra.ratings.kinds import FACTOR_SETTINGS
from hra.ratings.learning import with_reports
from hra.ratings.priors import Priors
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.ratings.structure import Structure
from hra.ratings.suggestions import Suggestions
from hra.ratings.taxonomies import Taxonomies
from hra.store.inputs import Recorded
from hra.store.reads import Reads
from hra.store.store import Store
from hra.study.freezes import Freezes
from hra.study.team import Team
from hra.targets.targets import Targets
from networks.engine.execute import Progress


@public
class Analyses(FactorAnalyses, NetworkAnalyses):
    # It is made later, from the register.
    targets: Targets

    def __init__(
        self, store: Store, reports: Reports, ratings: Ratings, networks: Networks
    ) -> None:
        FactorAnalyses.__init__(self, store, reports, ratings)
        NetworkAnalyses.__init__(self, store, networks, ATTACHED)

    def add(
        self,
        request: Request,
        network: str | None = None,
        reason: str = "",
        progress: Progress | None = None,
    ) -> Answer:
        """Adds a further analysis to the report: of a network, or of an HEP or the total."""
        if request.is_signed:
            return self.targets.add(request, reason, progress)
        return super().add(request, network, reason, progress)

    def recorded(self) -> list[Recorded]:
        with self._store.snapshot():
            return [*self.recorded_factors(), *self.recorded_networks(), *self.targets.recorded()]

    def refresh(self) -> None:
        """Records every out-of-date result again. One that cannot be computed stays out of date."""
        with self._store.action("Recompute the results that were out of date"):
            for result in self.recorded():
                with suppress(*INPUT_ERRORS):
                    if result.out_of_date and result.kind == "network":
                        self.record(result.name)
                    elif result.out_of_date and result.kind == "failures":
                        self.targets.refresh()
                    elif result.out_of_date:
                        self.record_factors(self._store.require(FACTOR_SETTINGS, result.name))


class Features:
    def __init__(self, store: Store, signed: Freeze | None = None) -> None:
        self._store = store
        self.path, self.author = store.path, store.author
        self.stated_author = store.stated_author
        self.reports = Reports(store)
        self.ratings = Ratings(store, self.reports)
        self.taxonomy = Taxonomies(store, self.ratings)
        self.team = Team(store, self.reports, self.ratings)
        self.suggestions = Suggestions(store, self.reports, self.ratings)
        self.networks = Networks(store, attachments_of, with_reports)
        self.judgments = Judgments(store, self.networks)
        self.elicitation = Elicitation(store, self.networks, self.judgments)
        self.analyses = Analyses(store, self.reports, self.ratings, self.networks)
        self.evidence = Generators(store, self.networks, self.analyses)
        self.experiments = Experiments(store, self.networks)
        self.priors = Priors(store, self.ratings, self.networks)
        self.structure = Structure(store, self.ratings, self.analyses, self.networks, self.priors)
        self.failures = Failures(store, self.reports, self.networks)
        self.freezes = Freezes(store, self.failures, self.analyses.refresh)
        if signed:
            self.failures = self.failures.as_signed(signed)
        self.psa = Psa(store, self.failures)
        self.methods = StudyMethods(store, self.failures)
        self.sources = Sources(store, self.failures)
        self.assumptions = Assumptions(store, self.failures, self.psa)
        self.activities = Activities(store, self.failures)
        self.notebook = Notebook(store, self.failures)
        self.targets = Targets(store, self.networks, self.failures, self.psa)
        self.analyses.targets = self.targets

    def require_known_kinds(self) -> None:
        """Raises if a newer version has stored a kind of document that this one does not know."""
        self._store.require_known_kinds()

    def recording(self) -> AbstractContextManager[Reads]:
        """Notes what is read inside the `with` block."""
        return self._store.recording()

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes all reads inside the `with` block see one revision."""
        return self._store.snapshot()
