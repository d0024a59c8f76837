"""The documents that a study keeps of the PSA."""

from hra.failures.psa_documents import BasicEvents, CutSets, Descriptions, Dismissal, Substitutions
from hra.store.kinds import Kind
from hra.store.merging import Versions

BASIC_EVENTS = Kind("basic events", BasicEvents)
DESCRIPTIONS = Kind("descriptions", Descriptions)
CUT_SETS = Kind("cut sets", CutSets)
SUBSTITUTIONS = Kind("substitutions", Substitutions)
DISMISSAL = Kind("dismissal", Dismissal, merge=Versions.keep_ours_if_both_made)
