"""The report's chapter on the settings and the software, by which its numbers can be repeated."""

import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version

from hra.analyses.requests import command_for
from hra.blocks.document import Paragraph, Table
from hra.blocks.wording import counted
from hra.network.network import Network
from hra.network.standard_analysis import NetworkAnalysis
from hra.ratings.kinds import FactorSettings
from hra.report.chapter import Chapter
from hra.report.data_chapters import factor_analyses
from hra.report.network_chapters import NetworkChapters
from hra.study.study import Study

_NUMERICS = ("numpy", "scipy", "SALib", "scikit-learn", "pgmpy")
_SOFTWARE = ("hra", *_NUMERICS, "matplotlib", "typst")


def settings_chapter(chapters: NetworkChapters) -> Chapter:
    study, networks = chapters.study, chapters.networks
    rows: list[tuple[str, str]] = []
    for name, analysis in chapters.analyses.items():
        if not isinstance(analysis, str):
            rows += _network_rows(study, networks[name], analysis)
    for name, settings in factor_analyses(study).items():
        rows.append((f"Factors of {name}", _factor_settings(settings)))
    if study.failures.ids():
        rows.append(("Failure events", _listed(vars(study.failures.settings))))
    for request in study.targets.requests():
        command = request.plugin_problem or command_for(request, study.path.name)
        rows.append((study.targets.title_of(request), command))
    software = ", ".join(f"{name} {version(name)}" for name in _SOFTWARE)
    rows.append(("Software", f"{software}, Python {platform.python_version()}"))
    opening = Paragraph("These are written as they are typed, so that a reviewer can repeat them.")
    return Chapter((), [opening, Table("Settings and software", ("Of", "Settings"), rows, 2)])


def _network_rows(
    study: Study, network: Network, analysis: NetworkAnalysis
) -> Iterator[tuple[str, str]]:
    name, question, beliefs = network.spec.name, analysis.question, analysis.beliefs
    settings = [
        f"target {analysis.target}",
        f"mode {question.mode}",
        counted(beliefs.slices, "slice"),
        "tornado by intervening" if question.intervenes else "tornado by observing",
    ]
    if network.is_diagram:
        settings.append(f"decisions by {beliefs.policy}")
    yield name, "; ".join(settings)
    if band := analysis.uncertainty:
        yield "Its band", f"{band.samples:,} samples; seed {band.seed}"
    for request, _ in analysis.extras:
        yield request.title, request.plugin_problem or command_for(request, study.path.name, name)


def _factor_settings(settings: FactorSettings) -> str:
    chosen = {
        "coding": settings.coding or "chosen by rule",
        "factors": settings.factors or "with an eigenvalue above 1",
        "columns": ", ".join(settings.columns or ["all"]),
    }
    return _listed(chosen | vars(settings.method) | {"seed": settings.seed})


def _listed(settings: Mapping[str, object]) -> str:
    return "; ".join(f"{name.replace('_', ' ')} {value}" for name, value in settings.items())
