"""The time that an action has, and the time that it takes. All times are in minutes."""

from typing import Annotated, Literal

from pydantic import Field

from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.wording import scientific
from hra.methods.derivation import Basis, Derivation, overrun
from hra.model.spec import Number

TIMES = {
    "window": "System window",
    "delay": "Delay to the cue",
    "decide": "Time to decide",
    "act": "Time to act",
}
# The source of a time that is left to the steps, and that the event keeps in step with them.
FROM_STEPS = "The steps of its task analysis"
_SIGMA = "Of the time's logarithm. Empty means that it is certain."
_COUNTS = "By default as a factor in SPAR-H, and otherwise as a probability."
_REASON = "Needed where the timeline contradicts SPAR-H's level of time: why that level stands."

_REQUIRED: tuple[Literal["decide", "act"], ...] = ("decide", "act")

Amount = Annotated[Number, Field(ge=0)]


class Time(Record):
    minutes: Annotated[Amount, Ask("Minutes", "In minutes: a median.")]
    source: Annotated[str, Ask("Source", "Of that time.")] = ""


class Timeline(Record):
    """The times are medians. Time `counts` once: as a factor of the method, or as a probability
    beside it. None leaves that to the method."""

    window: Annotated[Time, Ask(TIMES["window"])]
    delay: Annotated[Time, Ask(TIMES["delay"])]
    decide: Annotated[Time, Ask(TIMES["decide"])] = Time(minutes=0, source=FROM_STEPS)
    act: Annotated[Time, Ask(TIMES["act"])] = Time(minutes=0, source=FROM_STEPS)
    required_sigma: Annotated[Amount, Ask("σ required", _SIGMA)] = 0
    available_sigma: Annotated[Amount, Ask("σ available", _SIGMA)] = 0
    counts: Annotated[
        Literal["factor", "probability"] | None, Ask("Time counts as", _COUNTS, flag="time_counts")
    ] = None
    reason: Annotated[str, Ask("Level's reason", _REASON, flag="time_reason")] = optional("")

    @property
    def from_steps(self) -> tuple[Literal["decide", "act"], ...]:
        times = self.decide, self.act
        return tuple(
            k for k, time in zip(_REQUIRED, times, strict=True) if time.source == FROM_STEPS
        )

    def as_stated(self) -> "Timeline":
        """For where its steps do not go with it."""
        source = {"source": "A task analysis in another study"}
        times = {str(k): getattr(self, k).model_copy(update=source) for k in self.from_steps}
        return self.model_copy(update=times)

    @property
    def available(self) -> float:
        return self.window.minutes - self.delay.minutes

    @property
    def required(self) -> float:
        return self.decide.minutes + self.act.minutes

    @property
    def margin(self) -> float:
        # 0.3 − 0.1 − 0.2 is no shortage of time.
        return round(self.available - self.required, 9) + 0.0

    @property
    def has_spread(self) -> bool:
        return bool(self.required_sigma or self.available_sigma)

    @property
    def running_out(self) -> float:
        """The probability that the time required passes the time available."""
        return overrun(self.available, self.required, self.required_sigma, self.available_sigma)

    def derivation(self) -> Derivation:
        """Of `running_out`."""
        times = []
        for key, title in TIMES.items():
            time: Time = getattr(self, key)
            basis = Basis(source=time.source, field=f"{key}_source")
            times.append(Derivation(title, time.minutes, basis=basis, shown=_minutes(time.minutes)))
        available, required = _minutes(self.available), _minutes(self.required)
        parts = [
            Derivation("Available", rule="difference", parts=times[:2], shown=available),
            Derivation("Required", rule="sum", parts=times[2:], shown=required),
        ]
        sigmas = {"σ required": self.required_sigma, "σ available": self.available_sigma}
        parts += (
            Derivation(name, value, shown=f"{value:g}") for name, value in sigmas.items() if value
        )
        return Derivation("Time runs out", rule="overrun", parts=parts)

    def __str__(self) -> str:
        times = f"{self.available:g} minutes are available and {self.required:g} required"
        text = f"{times}: a margin of {self.margin:g}."
        if self.has_spread:
            text += (
                f" With σ {self.required_sigma:g} for the time required"
                f" and {self.available_sigma:g} for that available,"
                f" time runs out with probability {scientific(self.running_out)}."
            )
        return text


def _minutes(minutes: float) -> str:
    return f"{minutes:g} minutes"
