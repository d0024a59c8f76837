"""An HEP from a network: the states of a node when the action is due, and P(fail) in each."""

import re
from collections.abc import Iterator

from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import probability, scientific
from hra.methods.derivation import Basis, Derivation
from hra.methods.inference import NetworkResult, NetworkUse
from hra.methods.protocol import Context, Method, Unused
from hra.methods.spelling import Spelling

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def nodes_named_for_time(answer: NetworkResult) -> list[str]:
    """Of those above the event. A name only prompts a question, and never moves a figure."""
    return sorted(node for node in answer.above if "time" in map(str.lower, _WORDS.findall(node)))


class NetworkMethod(Method[NetworkUse]):
    name = "network"
    title = "network"
    reference = "A Bayesian network of the study."
    Worksheet = NetworkUse
    spelling = Spelling(NetworkUse, title, first=("network", "scenario", "evidence"))

    def quantify(self, sheet: NetworkUse, context: Context) -> Derivation:
        answer = context.answer(sheet)
        _remark(answer, context)
        terms = []
        for state, belief in answer.beliefs.items():
            fails = sheet.fails[state]
            parts = Derivation("Probability", belief), Derivation("P(fail)", fails)
            shown = f"{probability(belief)} × P(fail) {fails:g}"
            terms.append(Derivation(state, rule="product", parts=parts, shown=shown))
        basis = Basis(source=sheet.source, field="fails_source", inference=answer)
        point = Derivation(f"Summed over the states of {sheet.instance}", None, "sum", basis, terms)
        if (band := answer.band) is None:
            return Derivation("By the network", rule="sum", parts=[point])
        label = f"It is {band.how}; at the stated inputs {probability(answer.point)}"
        varied = Derivation(label, parts=[Derivation(f"{name} varies") for name in band.varied])
        return Derivation(f"By the network: {band.how}", band.mean, parts=[varied, point])

    def blocks(self, id_: str, sheet: NetworkUse, derivation: Derivation) -> Iterator[Block]:
        point = derivation.parts[-1]
        answer = point.basis.inference
        assert answer
        yield Paragraph(" ".join(_sentences(sheet, answer)))
        rows = [
            (state.label, *(probability(p.figure) for p in state.parts), scientific(state.value))
            for state in point.parts
        ]
        yield Table(
            f"{id_}: by the state of {sheet.instance}",
            ("State", "Probability", "P(fail)", "Product"),
            [*rows, ("Sum, at the stated inputs", "", "", scientific(point.value))],
        )
        factors = [(node, text or "left at its prior") for node, text in answer.factors.items()]
        yield Table(f"{id_}: the factors", ("Node", "In this scenario"), factors, labels=2)
        if band := answer.band:
            spread = (
                f"the 5th to 95th percentile is {scientific(band.p05)} to {scientific(band.p95)}"
            )
            yield Paragraph(
                f"The method's figure, {scientific(derivation.value)}, is {band.how}. "
                f"Over {band.samples:,} draws (seed {band.seed}) {spread}. "
                f"Varied: {', '.join(band.varied)}. Held fixed: {', '.join(band.fixed)}. "
                "That band holds the network's inputs alone, "
                "and so is not the HEP's distribution of record."
            )


def _sentences(use: NetworkUse, answer: NetworkResult) -> Iterator[str]:
    scenario = f"under the scenario {use.scenario}" if use.scenario else "with no saved scenario"
    yield f"From the network {use.network}, {scenario}."
    if answer.due:
        start, end = answer.due
        yield f"The action is due at slice {use.slice}, from minute {start:g} to {end:g}."
    if answer.policy:
        yield f"It assumes {answer.policy}."
    yield f"Source of P(fail): {use.source.rstrip('.')}."


def _remark(answer: NetworkResult, context: Context) -> None:
    timeline = context.timeline
    if timeline and answer.due and answer.due[0] > timeline.window.minutes:
        context.departures.append("Its slice begins after its system window has closed.")
    if not context.is_of_record:
        return
    context.notes.extend(f"In its network: {caution}" for caution in answer.cautions)
    is_open = timeline and timeline.counts is None and timeline.running_out
    if is_open and (nodes := nodes_named_for_time(answer)):
        context.notes.append(
            "The chance of running out of time is added. "
            f"If {listing(nodes)} holds it already, set time_counts to factor."
        )
    for key in answer.idle:
        context.unused.append(Unused(f"The {key}", (key,), "the network gives the same without it"))
