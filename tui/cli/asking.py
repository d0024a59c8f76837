"""What every command that puts a question to a network shares."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import hra
from tui.cli.options import (
    Assumed,
    Author,
    Case,
    Encoding,
    EvidenceFile,
    Findings,
    Forced,
    Json,
    ModelPath,
    NetworkName,
    Reason,
    Slices,
    read_model,
    unused,
)
from tui.cli.output import note, progress, show

if TYPE_CHECKING:
    from hra.analyses import Answer

Record = Annotated[bool, Option("--record", help="Add this to the study's report.")]


def read_findings(
    findings: list[str] | None, file: Path | None, forced: list[str] | None, encoding: str | None
) -> "list[hra.Finding | str]":
    return [
        *(hra.read_evidence(file, encoding) if file else ()),
        *(findings or ()),
        *(f"do({each})" for each in forced or ()),
    ]


def note_recorded_evidence(model: Path, network: str | None) -> None:
    if hra.is_study(model):
        with hra.open_study(model) as study:
            if study.analyses.question(network).findings or study.evidence.stated(network):
                note("The evidence recorded in the study is not used here. See: hra analyse")


@dataclass
class Asking:
    """Its fields are the shared options."""

    model: ModelPath
    findings: Findings = None
    evidence_file: EvidenceFile = None
    forced: Forced = None
    case: Case = None
    policy: Assumed = "saved"
    slices: Slices = None
    network: NetworkName = None
    encoding: Encoding = None
    record: Record = False
    author: Author = None
    reason: Reason = ""
    as_json: Json = False

    def __post_init__(self) -> None:
        if not self.record:
            unused("without --record", reason=self.reason)

    @cached_property
    def asked(self) -> "hra.Network":
        network = read_model(self.model, self.network, self.encoding).assuming(self.policy)
        note(*network.notes, *network.cautions)
        return network

    @cached_property
    def evidence(self) -> "tuple[hra.Finding, ...]":
        cases = self.asked.spec.cases
        if cases and not self.case:
            note(f"Saved cases are used only with --case: {'; '.join(cases)}.")
        note_recorded_evidence(self.model, self.network)
        saved = self.asked.case(self.case) if self.case else ()
        typed = read_findings(self.findings, self.evidence_file, self.forced, self.encoding)
        return self.asked.findings([*saved, *typed], self.slices)

    def answer(self, kind: str, **settings: Any) -> "Answer":
        from hra.analyses import Request, answer
        from hra.base import validated

        shared = {"kind": kind, "slices": self.slices, "policy": self.policy}
        request, network = validated(Request, shared | settings).completed(self.asked), self.asked
        findings = self.evidence if "evidence" in request.takes else ()
        if self.record and not hra.is_study(self.model):
            raise hra.HraError("--record needs a study. Import the network into one first.")
        with progress("Computing") as shown:
            if not self.record:
                return answer(network, request, shown, findings)
            request = request.with_defaults(evidence=network.names(self.slices).stated(findings))
            with hra.open_study(self.model, self.author) as study:
                return study.analyses.add(request, self.network, self.reason, shown)

    def show(self, *answers: "Answer", top: int | None = None) -> None:
        from hra.analyses import answer_blocks

        # Long beliefs take seconds to lay out, and have no notes that JSON would need.
        wanted = [each for each in answers if not (self.as_json and isinstance(each, hra.Beliefs))]
        blocks = [block for each in wanted for block in answer_blocks(each, top)]
        show(blocks, self.as_json, lambda: {k: v for e in answers for k, v in e.to_dict().items()})
