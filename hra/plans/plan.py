"""The plan file."""

import re
from sys import platform
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from hra.analyses.requests import Request, StatedOrSaved
from hra.analyses.signed import is_signed
from hra.base.errors import HraError
from hra.base.records import Record
from hra.base.validation import validated
from hra.failures.kinds import Variation
from hra.model.query import Assumption
from hra.model.spec import Value
from networks.query import Mode

RESERVED = ("results", "run", "failures")

Listed = Annotated[
    tuple[str, ...], BeforeValidator(lambda v: [v] if v and isinstance(v, str) else v or ())
]
Entries = Annotated[dict[str, dict[str, Any]], BeforeValidator(lambda value: value or {})]


def _by_name(scenarios: object) -> object:
    """A list names saved ones."""
    return (
        {name: name for name in scenarios}
        if isinstance(scenarios, list) and all(isinstance(name, str) for name in scenarios)
        else scenarios or {}
    )


class _Mode(Record):
    mode: Mode


class Plan(Record):
    """`grid` multiplies the scenarios by every combination of its values. A sweep or an analysis
    is a request, which may take its evidence from a `scenario`.
    `failures` vary the register of a study.

    A scenario is evidence, or the name of a saved one. A study's attached recordings add to the
    plan's own evidence, unless `recordings` is false.
    """

    model: str
    network: str | None = None
    encoding: str | None = None
    targets: Listed = ()
    slices: int | None = None
    mode: Mode = "smooth"
    policy: Assumption = "saved"
    seed: Annotated[int, Field(ge=0)] = 1
    scenarios: Annotated[dict[str, StatedOrSaved], BeforeValidator(_by_name)] = {}
    recordings: bool = True
    crew: str | None = None
    grid: dict[str, Literal["all"] | Annotated[tuple[Value, ...], Field(min_length=1)]] = {}
    sweeps: Entries = {}
    analyses: Entries = {}
    failures: dict[str, Annotated[Variation, BeforeValidator(lambda value: value or {})]] = {}

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not self.targets and (self.grid or not (self.sweeps or self.analyses or self.failures)):
            raise ValueError("targets is missing. Name the nodes wanted, as targets: [sa]")
        return self

    @property
    def asks_a_network(self) -> bool:
        entries = (*self.sweeps.values(), *self.analyses.values())
        if entries and all(is_signed(entry.get("target")) for entry in entries):
            return bool(self.targets)
        return bool(self.targets or entries or self.scenarios)

    def requests(self, origin: str, attached: str | None = None) -> dict[str, Request]:
        """By the stem of their files, with the plan's settings where they have none.

        `attached` names the scenario that the plan's own evidence adds to.
        """
        entries = [(name, {"kind": "sweep"} | entry) for name, entry in self.sweeps.items()]
        requests: dict[str, Request] = {}
        for name, entry in (*entries, *self.analyses.items()):
            place = f"{origin}: {name}"
            taken = (*RESERVED, *map(str.casefold, requests))
            if not re.fullmatch(r"\w[\w-]{0,79}", name) or name.casefold() in taken:
                raise HraError(
                    f"{place}: the name is that of its files. "
                    f"Use letters, digits, - and _, and a name other than {', '.join(taken)}."
                )
            if platform == "win32" and re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name):
                raise HraError(f"{place}: Windows keeps that name for a device. Choose another.")
            fields = {key: value for key, value in entry.items() if key != "scenario"}
            # An event has its own scenario, slices and policy.
            is_of_events = is_signed(entry.get("target"))
            fields["scenario"] = None if is_of_events else attached
            if (scenario := entry.get("scenario")) is not None:
                stated = self.scenarios.get(str(scenario), str(scenario))
                if isinstance(stated, str):
                    fields["scenario"] = stated
                elif "evidence" in fields:
                    raise HraError(f"{place}: give evidence, or else one of the plan's scenarios.")
                else:
                    fields["evidence"] = stated
            shared = {key: getattr(self, key) for key in ("slices", "policy", "seed")}
            if isinstance(chosen := fields.get("scenarios"), list):
                fields["scenarios"] = {str(k): self.scenarios.get(str(k), str(k)) for k in chosen}
            if is_of_events:
                defaults = {"scenarios": self.scenarios or None, "seed": self.seed}
                requests[name] = validated(Request, fields, place).with_defaults(**defaults)
                continue
            mode = validated(_Mode, {"mode": fields.pop("mode", self.mode)}, place).mode
            request, shared["mode"] = validated(Request, fields, place), mode
            if request.scenario and not request.crew:
                request = request.model_copy(update={"crew": self.crew})
            if (
                mode == "filter"
                and (request.evidence or request.scenario)
                and "mode" not in request.takes
            ):
                raise HraError(
                    f"{place}: {request.kind} cannot filter, as it uses all findings. "
                    "To have it so, give it mode: smooth."
                )
            requests[name] = request.with_defaults(scenarios=self.scenarios or None, **shared)
        return requests
