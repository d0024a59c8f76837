"""A probabilistic human-reliability workbench. Names load on first use, so importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from event_reports.agreement import Agreement as Agreement
    from event_reports.factor_analysis import FactorAnalysis as FactorAnalysis
    from event_reports.layout import Layout as Layout
    from event_reports.records import Mark as Mark
    from event_reports.records import Rating as Rating
    from event_reports.records import Report as Report
    from event_reports.suggestions import Suggester as Suggester
    from event_reports.taxonomy import Taxonomy as Taxonomy
    from hra.demo import build_demo as build_demo
    from hra.errors import INPUT_ERRORS as INPUT_ERRORS
    from hra.errors import HraError as HraError
    from hra.evidence.applying import generate as generate
    from hra.evidence.fitted import Fitted as Fitted
    from hra.evidence.fitted import read_fitted as read_fitted
    from hra.evidence.generated import Generated as Generated
    from hra.evidence.generators.scikit import Scikit as Scikit
    from hra.evidence.protocol import Generator as Generator
    from hra.evidence.protocol import Regressor as Regressor
    from hra.evidence.reading import Reading as Reading
    from hra.evidence.registry import list_generators as list_generators
    from hra.evidence.slicing import Slicing as Slicing
    from hra.evidence.training import train as train
    from hra.evidence.transitions import estimate_transition as estimate_transition
    from hra.evidence.watching import Watch as Watch
    from hra.experiments.comparison import GroupComparison as GroupComparison
    from hra.experiments.comparison import compare_groups as compare_groups
    from hra.experiments.gaze import Gaze as Gaze
    from hra.experiments.gaze import gaze_map as gaze_map
    from hra.experiments.measures import Design as Design
    from hra.experiments.measures import read_measures as read_measures
    from hra.experiments.questionnaires import Scores as Scores
    from hra.experiments.questionnaires import score_questionnaires as score_questionnaires
    from hra.experiments.timing import RunTimes as RunTimes
    from hra.experiments.timing import run_times as run_times
    from hra.experiments.validity import Validity as Validity
    from hra.experiments.validity import check_predictions as check_predictions
    from hra.factors import factor_table as factor_table
    from hra.failures.assessment import Assessment as Assessment
    from hra.failures.cut_sets import Risk as Risk
    from hra.failures.events import FailureEvent as FailureEvent
    from hra.failures.variations import Variation as Variation
    from hra.files import is_study as is_study
    from hra.judgments.comparisons import Comparison as Comparison
    from hra.judgments.comparisons import Comparisons as Comparisons
    from hra.judgments.judgment import Judgment as Judgment
    from hra.judgments.weights import Weights as Weights
    from hra.judgments.weights import ahp as ahp
    from hra.learning.arcs import ArcSuggestions as ArcSuggestions
    from hra.learning.arcs import suggest_arcs as suggest_arcs
    from hra.learning.tables import Learning as Learning
    from hra.learning.tables import learn as learn
    from hra.learning.tables import learn_counts as learn_counts
    from hra.model.analysis import NetworkAnalysis as NetworkAnalysis
    from hra.model.decisions import Decision as Decision
    from hra.model.decisions import InformationValues as InformationValues
    from hra.model.differences import NetworkDifferences as NetworkDifferences
    from hra.model.differences import compare_networks as compare_networks
    from hra.model.evidence_file import read_evidence as read_evidence
    from hra.model.findings import Finding as Finding
    from hra.model.findings import do as do
    from hra.model.joint_results import Explanation as Explanation
    from hra.model.joint_results import Joint as Joint
    from hra.model.joint_results import Samples as Samples
    from hra.model.live import LiveFilter as LiveFilter
    from hra.model.network import Network as Network
    from hra.model.network_files import template as template
    from hra.model.network_files import write_network as write_network
    from hra.model.pgmpy_exchange import from_pgmpy as from_pgmpy
    from hra.model.requests import Request as Request
    from hra.model.results import Beliefs as Beliefs
    from hra.model.results import Diagnosis as Diagnosis
    from hra.model.results import Improvements as Improvements
    from hra.model.results import ManyBeliefs as ManyBeliefs
    from hra.model.results import Sensitivity as Sensitivity
    from hra.model.table_review import review_tables as review_tables
    from hra.model.tracing import Trace as Trace
    from hra.model.tracing import trace_entry as trace_entry
    from hra.plans.running import run_plan as run_plan
    from hra.report.safety_case import write_report as write_report
    from hra.report.workbook import export_study as export_study
    from hra.sources.reading import preview_reports as preview_reports
    from hra.study.checks import Check as Check
    from hra.study.checks import check_study as check_study
    from hra.study.selection import Filter as Filter
    from hra.study.study import Study as Study
    from hra.study.study import create_study as create_study
    from hra.study.study import open_study as open_study
    from hra.study.study import read_network as read_network
    from hra.study.study import study_of_model as study_of_model
    from hra.study.why import Why as Why
    from hra.study.why import why as why
    from hra.support.logs import read_log as read_log
    from hra.support.logs import write_log as write_log
    from hra.support.operators import Crew as Crew
    from hra.support.plant import Plant as Plant
    from hra.support.process import Control as Control
    from hra.support.process import Fault as Fault
    from hra.support.process import Process as Process
    from hra.support.process import Variable as Variable
    from hra.support.simulator import Simulator as Simulator
    from hra.support.system import SupportSystem as SupportSystem
    from hra.support.system import read_support as read_support
    from hra.support.training import train_support as train_support
    from hra.support.trials import CrewTrial as CrewTrial
    from hra.support.trials import Evaluation as Evaluation
    from hra.support.trials import evaluate_support as evaluate_support
    from hra.support.trials import simulate_crews as simulate_crews
    from hra.taxonomies import read_taxonomy as read_taxonomy
    from hra.variation.global_sensitivity import GlobalSensitivity as GlobalSensitivity
    from hra.variation.judgment_sensitivity import InputSensitivity as InputSensitivity
    from hra.variation.scenarios import ScenarioComparison as ScenarioComparison
    from hra.variation.sweeps import Sweep as Sweep
    from hra.variation.uncertainty import Uncertainty as Uncertainty

_HOMES = {
    "event_reports.factor_analysis": ("FactorAnalysis",),
    "event_reports.layout": ("Layout",),
    "event_reports.records": ("Mark", "Rating", "Report"),
    "event_reports.agreement": ("Agreement",),
    "event_reports.suggestions": ("Suggester",),
    "event_reports.taxonomy": ("Taxonomy",),
    "hra.report.workbook": ("export_study",),
    "hra.sources.reading": ("preview_reports",),
    "hra.study.selection": ("Filter",),
    "hra.taxonomies": ("read_taxonomy",),
    "hra.demo": ("build_demo",),
    "hra.errors": ("INPUT_ERRORS", "HraError"),
    "hra.evidence.applying": ("generate",),
    "hra.evidence.fitted": ("Fitted", "read_fitted"),
    "hra.evidence.generated": ("Generated",),
    "hra.evidence.generators.scikit": ("Scikit",),
    "hra.evidence.protocol": ("Generator", "Regressor"),
    "hra.evidence.reading": ("Reading",),
    "hra.evidence.registry": ("list_generators",),
    "hra.evidence.slicing": ("Slicing",),
    "hra.evidence.training": ("train",),
    "hra.evidence.transitions": ("estimate_transition",),
    "hra.evidence.watching": ("Watch",),
    "hra.experiments.comparison": ("GroupComparison", "compare_groups"),
    "hra.experiments.gaze": ("Gaze", "gaze_map"),
    "hra.experiments.measures": ("Design", "read_measures"),
    "hra.experiments.questionnaires": ("Scores", "score_questionnaires"),
    "hra.experiments.timing": ("RunTimes", "run_times"),
    "hra.experiments.validity": ("Validity", "check_predictions"),
    "hra.support.logs": ("read_log", "write_log"),
    "hra.support.operators": ("Crew",),
    "hra.support.plant": ("Plant",),
    "hra.support.process": ("Control", "Fault", "Process", "Variable"),
    "hra.support.simulator": ("Simulator",),
    "hra.support.system": ("SupportSystem", "read_support"),
    "hra.support.training": ("train_support",),
    "hra.support.trials": ("CrewTrial", "Evaluation", "evaluate_support", "simulate_crews"),
    "hra.factors": ("factor_table",),
    "hra.files": ("is_study",),
    "hra.judgments.comparisons": ("Comparison", "Comparisons"),
    "hra.judgments.judgment": ("Judgment",),
    "hra.judgments.weights": ("Weights", "ahp"),
    "hra.learning.arcs": ("ArcSuggestions", "suggest_arcs"),
    "hra.learning.tables": ("Learning", "learn", "learn_counts"),
    "hra.model.differences": ("NetworkDifferences", "compare_networks"),
    "hra.model.table_review": ("review_tables",),
    "hra.model.tracing": ("Trace", "trace_entry"),
    "hra.failures.assessment": ("Assessment",),
    "hra.failures.cut_sets": ("Risk",),
    "hra.failures.events": ("FailureEvent",),
    "hra.failures.variations": ("Variation",),
    "hra.study.checks": ("Check", "check_study"),
    "hra.study.why": ("Why", "why"),
    "hra.model.analysis": ("NetworkAnalysis",),
    "hra.model.evidence_file": ("read_evidence",),
    "hra.model.findings": ("Finding", "do"),
    "hra.model.decisions": ("Decision", "InformationValues"),
    "hra.model.joint_results": ("Explanation", "Joint", "Samples"),
    "hra.model.pgmpy_exchange": ("from_pgmpy",),
    "hra.model.network": ("Network",),
    "hra.model.network_files": ("template", "write_network"),
    "hra.model.results": ("Beliefs", "Diagnosis", "Improvements", "ManyBeliefs", "Sensitivity"),
    "hra.model.live": ("LiveFilter",),
    "hra.model.requests": ("Request",),
    "hra.plans.running": ("run_plan",),
    "hra.variation.global_sensitivity": ("GlobalSensitivity",),
    "hra.variation.judgment_sensitivity": ("InputSensitivity",),
    "hra.variation.scenarios": ("ScenarioComparison",),
    "hra.variation.sweeps": ("Sweep",),
    "hra.variation.uncertainty": ("Uncertainty",),
    "hra.report.safety_case": ("write_report",),
    "hra.study.study": ("Study", "create_study", "open_study", "read_network", "study_of_model"),
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'hra' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
