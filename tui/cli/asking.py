"""What every command that puts a question to a network shares."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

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
)
from tui.cli.output import note, progress, show

if TYPE_CHECKING:
    from hra.model.requests import Answer

Record = Annotated[bool, Option("--record", help="Add this to the study's report.")]


def read_findings(
    findings: list[str] | None, file: Path | None, forced: list[str] | None, encoding: str | None
) -> "list[hra.Finding | str]":
    return [
        *(hra.read_evidence(file, encoding) if file else ()),
        *(findings or ()),
        *(f"do({each})" for each in forced or ()),
    ]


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

    @cached_property
    def asked(self) -> "hra.Network":
        network = hra.read_network(self.model, self.network, self.encoding).assuming(self.policy)
        note(*network.notes, *network.cautions)
        return network

    @cached_property
    def evidence(self) -> "tuple[hra.Finding, ...]":
        cases = self.asked.spec.cases
        if cases and not self.case:
            note(f"Saved cases are used only with --case: {'; '.join(cases)}.")
        if hra.is_study(self.model):
            with hra.open_study(self.model) as study:
                if study.analyses.question(self.network).findings or study.evidence.stated(
                    self.network
                ):
                    note("The evidence recorded in the study is not used here. See: hra analyse")
        saved = self.asked.case(self.case) if self.case else ()
        typed = read_findings(self.findings, self.evidence_file, self.forced, self.encoding)
        return self.asked.findings([*saved, *typed], self.slices)

    def answer(self, kind: str, **settings: Any) -> "Answer":
        from hra.model.requests import Request, answer
        from hra.validation import validated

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
        from hra.report.sections.answers import answer_blocks

        # Long beliefs take seconds to lay out, and have no notes that JSON would need.
        wanted = [each for each in answers if not (self.as_json and isinstance(each, hra.Beliefs))]
        blocks = [block for each in wanted for block in answer_blocks(each, top)]
        show(blocks, self.as_json, lambda: {k: v for e in answers for k, v in e.to_dict().items()})


def asks(
    commands: Typer, name: str | None = None, without: tuple[str, ...] = ()
) -> Callable[[Callable[..., None]], None]:
    """Registers a command. Its first parameter is an Asking, whose fields join its options."""
    shared = {k: p for k, p in inspect.signature(Asking).parameters.items() if k not in without}

    def register(function: Callable[..., None]) -> None:
        def command(**given: Any) -> None:
            function(Asking(**{key: given.pop(key) for key in shared}), **given)

        model, *options = shared.values()
        own = list(inspect.signature(function).parameters.values())[1:]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (model, *own, *options)]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        commands.command(name or function.__name__, help=function.__doc__)(command)

    return register
