"""The documents that a study keeps of the PSA."""

from hra.failures.psa_documents import BasicEvents, CutSets, Descriptions, Dismissal, Substitutions
from hra.store.store import Kind

BASIC_EVENTS = Kind("basic events", BasicEvents)
DESCRIPTIONS = Kind("descriptions", Descriptions)
CUT_SETS = Kind("cut sets", CutSets)
SUBSTITUTIONS = Kind("substitutions", Substitutions)
DISMISSAL = Kind("dismissal", Dismissal)
