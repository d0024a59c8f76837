"""A study's analyses: of its factors, of its networks, and of its HEPs and total."""

from contextlib import suppress

from hra.analyses.protocol import Answer
from hra.analyses.requests import Request
from hra.base.errors import INPUT_ERRORS
from hra.base.public import public
from hra.evidence.kinds import ATTACHED
from hra.network.networks import Networks
from hra.network.recorded import NetworkAnalyses
from hra.ratings.factors import FactorAnalyses
from hra.ratings.kinds import FACTOR_SETTINGS
from hra.ratings.ratings import Ratings
from hra.ratings.reports import Reports
from hra.store.inputs import Recorded
from hra.store.store import Store
from hra.targets.targets import Targets
from networks.engine.execute import Progress


@public
class Analyses(FactorAnalyses, NetworkAnalyses):
    def __init__(
        self, store: Store, reports: Reports, ratings: Ratings, networks: Networks, targets: Targets
    ) -> None:
        FactorAnalyses.__init__(self, store, reports, ratings)
        NetworkAnalyses.__init__(self, store, networks, ATTACHED)
        self.targets = targets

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
