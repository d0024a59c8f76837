"""The command of any analysis, and what every command that asks a network shares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import hra
import hra.analyses
import hra.blocks
from hra.base import Ask, plugin_summary
from tui.cli.commands import Command
from tui.cli.options import (
    Case,
    Crew,
    EvidenceFile,
    Findings,
    Forced,
    Json,
    ModelPath,
    Top,
    read_model,
    unused,
)
from tui.cli.output import note, progress, show

_EVIDENCE_OPTIONS = ("findings", "evidence_file", "forced", "case", "crew")


def read_findings(
    findings: list[str] | None, file: Path | None, forced: list[str] | None, encoding: str | None
) -> "list[hra.Finding | str]":
    return [
        *(hra.read_evidence(file, encoding) if file else ()),
        *(findings or ()),
        *(f"do({finding})" for finding in forced or ()),
    ]


def note_recorded_evidence(model: Path, network: str | None) -> None:
    if hra.is_study(model):
        with hra.open_study(model) as study:
            if study.analyses.question(network).findings or study.evidence.stated(network):
                note("The evidence recorded in the study is not used here. See: hra analyse")
            if study.evidence.stated(network):
                note("--scenario attached adds its recordings.")


@dataclass
class Asking:
    """Its fields are the shared options. Five of them make up an analysis's `evidence`."""

    model: ModelPath
    findings: Findings = None
    evidence_file: EvidenceFile = None
    forced: Forced = None
    case: Case = None
    crew: Crew = None
    network: str | None = None
    encoding: str | None = None
    record: Annotated[bool, Ask(help="Add this to the study's report.")] = False
    author: str | None = None
    reason: str = ""
    as_json: Json = False

    def __post_init__(self) -> None:
        if not self.record:
            unused("without --record", reason=self.reason)

    @cached_property
    def asked(self) -> "hra.Network":
        network = read_model(self.model, self.network, self.encoding)
        note(*network.notes, *network.cautions)
        return network

    @cached_property
    def typed(self) -> "list[hra.Finding | str]":
        if not self.case:
            unused("without --scenario", crew=self.crew)
            if cases := self.asked.spec.cases:
                note(f"Saved cases are used only with --scenario: {'; '.join(cases)}.")
            note_recorded_evidence(self.model, self.network)
        return self.changes

    def scenario(self, slices: int | None = None) -> "hra.Scenario":
        return self.asked.scenario(self.case, self.typed, slices=slices).of_crew(self.crew)

    def evidence(self, slices: int | None = None) -> "tuple[hra.Finding, ...]":
        """For a command that prints no blocks, so a note names the scenario."""
        scenario = self.scenario(slices)
        if self.case:
            note(f"This is under {scenario}.")
        return scenario.findings

    def show(
        self, blocks: Iterable["hra.blocks.Block"], data: Callable[[], Any], slices: int | None
    ) -> None:
        """With the scenario that the result is under."""
        scenario = self.scenario(slices)
        under = hra.Paragraph(f"This is under {scenario}.")
        named = {"scenario": scenario.to_dict()} if self.case else {}
        show(chain(blocks, [under]), self.as_json, lambda: data() | named)

    def names_events(self, target: object) -> bool:
        """Whether it is to be taken for an HEP or the PSA's total."""
        return hra.analyses.is_signed(target) and hra.is_study(self.model)

    @property
    def changes(self) -> "list[hra.Finding | str]":
        return read_findings(self.findings, self.evidence_file, self.forced, self.encoding)

    def show_signed(self, kind: str, given: dict[str, Any], top: int | None = None) -> None:
        """An analysis of an HEP or the total."""
        unused("on an HEP or the total, which take each event's own", network=self.network)
        with hra.open_study(self.model, self.author) as study, progress("Computing") as shown:
            request = study.targets.request(kind, given | {"crew": self.crew})
            if self.record:
                result = study.targets.add(request, self.reason, shown)
            else:
                result = study.targets.run(request, shown)
            show(request.analysis.blocks(result, top), self.as_json, result.to_dict)

    def answer(self, kind: str, parameters: Any) -> "hra.analyses.Answer":
        """It is recorded too, if that was asked for."""
        given = parameters.model_dump(exclude_unset=True)
        takes_evidence = "evidence" in type(parameters).model_fields
        findings = self.asked.findings(self.typed, parameters.slices) if takes_evidence else ()
        if self.record and takes_evidence:
            given["evidence"] = findings
        given |= {"scenario": self.case, "crew": self.crew}
        request = hra.Request.of(kind, given, self.asked)
        if self.record and not hra.is_study(self.model):
            raise hra.HraError("--record needs a study. Import the network into one first.")
        with progress("Computing") as shown:
            if not self.record:
                return hra.analyses.answer(self.asked, request, shown, findings)
            with hra.open_study(self.model, self.author) as study:
                whole = request.completed(self.asked)
                return study.analyses.add(whole, self.network, self.reason, shown)


def analysis_command(name: str) -> Command:
    analysis = hra.analyses.ANALYSES.load(name)
    usual_top: Any = analysis.top

    def run(ask: Asking, parameters: Any, top: Top = usual_top) -> None:
        if ask.names_events(getattr(parameters, "target", None)):
            given = parameters.model_dump(exclude_unset=True) | {"scenario": ask.case}
            ask.show_signed(name, given | ({"evidence": ask.changes} if ask.changes else {}), top)
            return
        result = ask.answer(name, parameters)
        if "evidence" in analysis.Parameters.model_fields:
            ask.show(analysis.blocks(result, top), result.to_dict, parameters.slices)
        else:
            show(analysis.blocks(result, top), ask.as_json, result.to_dict)

    run.__annotations__["parameters"] = analysis.Parameters
    without = (
        ["evidence"] if "evidence" in analysis.Parameters.model_fields else [*_EVIDENCE_OPTIONS]
    )
    if analysis.top is None:
        without.append("top")
    summary = plugin_summary(hra.analyses.ANALYSES.group, name)
    return Command(name, run, summary, analysis.example, without=without)
