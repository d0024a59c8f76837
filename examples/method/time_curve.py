"""A method from outside: a time curve. Its figures are synthetic, and no estimate for a plant."""

from typing import Literal

from pydantic import BaseModel, Field

from hra import Basis, Context, Derivation, Method

SLOPES = {"skill": -2.0, "rule": -1.5, "knowledge": -1.0}


class Sheet(BaseModel):
    behaviour: Literal["skill", "rule", "knowledge"] = Field(description="What the crew acts on.")
    behaviour_reason: str = Field("", title="  why", description="Why it is of that kind.")
    minutes: float = Field(ge=1, description="How long the crew has to respond.")
    source: str = Field("", description="Of that time.")
    checker: bool = Field(False, description="Whether a second person watches.")


class TimeCurve(Method[Sheet]):
    """The HEP falls as a power of the minutes, and a checker halves it. It is synthetic."""

    name = "curve"
    title = "time curve"
    reference = "The time curve is a synthetic example, with no publication behind it."
    has_time_factor = True
    Worksheet = Sheet

    def quantify(self, sheet: Sheet, context: Context) -> Derivation:
        why = Basis(reason=sheet.behaviour_reason, field="curve_behaviour_reason")
        source = Basis(source=sheet.source, field="curve_source")
        time = Derivation("Minutes", sheet.minutes, basis=source)
        slope = Derivation("Slope", SLOPES[sheet.behaviour], basis=why, choice=sheet.behaviour)
        parts = [Derivation("No response in time", rule="power", parts=[time, slope])]
        if sheet.checker:
            parts.append(Derivation("The checker misses it", 0.5))
        return Derivation("By the time curve", rule="product", parts=parts)
