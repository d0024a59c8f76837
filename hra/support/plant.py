"""A nitrogen-blanketed methanol tank that feeds a cooled reactor. The sizes are illustrations."""

import math
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from hra.support.process import NO_FAULT, Control, Fault, Process, Variable
from networks.model import Array

STEPS, _SUBSTEPS = 90, 4
# The tank, in bar, m³ and hours. Nitrogen flows are at 0 °C and one atmosphere.
AMBIENT, VAPOUR, PRESSURE = 1.013, 0.17, 1.1
BAR_M3_PER_NORMAL_M3 = AMBIENT * 298.15 / 273.15
FULL_FEED, FULL_NITROGEN, PUMP = 6.0, 10.0, 0.75
_AIR_ENTERS, _RELIEF_LIFTS = 1.02, 1.2
# The reactor, in °C, kW and seconds. Its heat is that of oxidising one m³ of methanol an hour.
TEMPERATURE, HEAT, CAPACITY = 300.0, 1080.0, 20_000.0
GAS, GAS_INLET, FULL_COOLANT = 6.0, 150.0, 120.0
_RESIDENCE, _RATE, _ACTIVATION = 20.0, 0.45, 6000.0
_OVERHEATED, _QUENCHED = 330.0, 260.0

_VARIABLES = {
    "pressure": Variable(
        unit="bar",
        normal=PRESSURE,
        tolerance=0.03,
        cuts=(1.07, 1.088, 1.096, 1.104, 1.112, 1.13),
        low_alarms=(1.07, 1.04),
        high_alarms=(1.14,),
    ),
    "pressure_output": Variable(unit="%", normal=50, tolerance=30, cuts=(20, 30, 75)),
    "nitrogen_flow": Variable(unit="m³/h", normal=5, tolerance=3, cuts=(2, 3.3)),
    "nitrogen_supply": Variable(unit="bar", normal=6, tolerance=3, cuts=(3, 5)),
    "feed": Variable(unit="m³/h", normal=4.5, tolerance=2),
    "temperature": Variable(
        unit="°C",
        normal=TEMPERATURE,
        tolerance=8,
        cuts=(292, 297, 299, 301, 303, 308),
        low_alarms=(285,),
        high_alarms=(308, 316, 324),
    ),
    "temperature_output": Variable(unit="%", normal=50, tolerance=30, cuts=(20, 30, 80)),
    "coolant_flow": Variable(unit="%", normal=50, tolerance=30, cuts=(20, 30)),
    "coolant_outlet": Variable(unit="°C", normal=279, tolerance=25, high_alarms=(305, 312)),
    "gas_outlet": Variable(unit="°C", normal=180, tolerance=6, high_alarms=(186, 190)),
    "absorber": Variable(unit="°C", normal=60, tolerance=3, high_alarms=(63, 65)),
    "reactor_pressure": Variable(unit="bar", normal=1.5, tolerance=0.03, high_alarms=(1.53, 1.55)),
}
_NOISE = np.array([0.0015, 2, 0.3, 0.25, 0.05, 0.5, 2, 2, 0.7, 0.5, 0.2, 0.002])

# Each procedure's value is the constant that tracks best.
PROCESS = Process(
    name="Methanol tank and reactor",
    seconds=10,
    variables=_VARIABLES,
    controls={
        "nitrogen_valve": Control(),
        "backup": Control(unit="", high=1),
        "pump": Control(low=20),
        "coolant_valve": Control(),
    },
    faults={
        "pressure-control": Fault(
            variables=("pressure", "nitrogen_flow"),
            control="nitrogen_valve",
            value=53,
            direction=1,
            step="Set the nitrogen valve by hand",
        ),
        "nitrogen-supply": Fault(
            variables=("pressure", "nitrogen_flow", "feed"),
            control="pump",
            value=41,
            direction=-1,
            step="Match the pump to the nitrogen",
            first={"backup": ("Switch to the backup nitrogen", 1)},
        ),
        "temperature-control": Fault(
            variables=("temperature", "coolant_flow"),
            control="coolant_valve",
            value=46,
            direction=-1,
            step="Set the coolant valve by hand",
        ),
    },
)


@dataclass
class _Loop:
    """A PI controller and its valve. Once it has failed, its output drifts to `stuck`."""

    gain: float
    integral: float
    output: float
    valve: float
    stuck: float | None = None

    def advance(self, error: float, manual: float | None, seconds: float, drift: float) -> None:
        if self.stuck is not None:
            self.output += (self.stuck - self.output) * seconds / drift
        elif manual is None:
            self.integral = min(max(self.integral + self.gain * error * seconds / 120, 0), 1)
            self.output = min(max(self.integral + self.gain * error, 0), 1)
        self.valve += ((self.output if manual is None else manual) - self.valve) * seconds / 5


class Plant(gymnasium.Env[Array, Array]):
    """Leak, fouling, the backup's capacity and the fault's onset and speed vary with the seed.

    >>> plant = hra.Plant()
    >>> readings, info = plant.reset(seed=1)
    >>> len(readings) == len(plant.process.variables)
    True
    """

    process = PROCESS

    def __init__(self) -> None:
        controls = PROCESS.controls.values()
        limits = np.array([(control.low - 1, control.high) for control in controls])
        self.action_space = gymnasium.spaces.Box(*limits.T, dtype=np.float64)
        self.observation_space = gymnasium.spaces.Box(-1e3, 1e3, (len(_NOISE),), np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        draw = self.np_random.uniform
        self.fault = PROCESS.fault((options or {}).get("fault", NO_FAULT))
        self.onset, self._drift, self._stuck = int(draw(12, 24)), draw(30, 90), draw(0.02, 0.15)
        self.leak, self._backup_capacity = draw(0.5, 2), draw(0.33, 0.45)
        self.transfer, self.coolant_inlet = draw(70, 100), draw(212, 224)
        self.steps, self.failed = 0, ""
        self.headspace, self.pressure, self.temperature = 6.0, PRESSURE, TEMPERATURE
        self._pump, self._primary, self._backup, self._absorber = PUMP, 1.0, 0.0, 60.0
        self.unreacted = 1 / (1 + _RATE * _RESIDENCE)
        swept = self.feed * (PRESSURE - VAPOUR) / BAR_M3_PER_NORMAL_M3
        self._tank = _Loop(25, *[(swept + self.leak) / FULL_NITROGEN] * 3)
        self._reactor = _Loop(-0.03, *[0.5] * 3)
        for _ in range(40):
            self._reactor.valve += 1e-4 * self._surplus()
        self._reactor.integral = self._reactor.output = self._reactor.valve
        return self._observed(), {}

    @property
    def feed(self) -> float:
        return FULL_FEED * self._pump

    @property
    def nitrogen_flow(self) -> float:
        """The backup bypasses the valve, through a fixed orifice."""
        return FULL_NITROGEN * (self._tank.valve * self._primary + self._backup)

    def _coolant_rise(self) -> float:
        flow = FULL_COOLANT * self._reactor.valve + 1e-9
        return (1 - math.exp(-self.transfer / flow)) * (self.temperature - self.coolant_inlet)

    def _surplus(self) -> float:
        """Heat made, less that which the gas and the coolant carry off."""
        cooling = FULL_COOLANT * self._reactor.valve * self._coolant_rise()
        made = HEAT * self.feed * (1 - self.unreacted)
        return made - GAS * (self.temperature - GAS_INLET) - cooling

    def _advance(self, manual: list[float | None], seconds: float) -> None:
        nitrogen, backup, pump, coolant = manual
        self._tank.advance(PRESSURE - self.pressure, nitrogen, seconds, self._drift)
        self._reactor.advance(TEMPERATURE - self.temperature, coolant, seconds, self._drift)
        self._pump += ((PUMP if pump is None else pump) - self._pump) * seconds / 5
        self._backup += ((backup or 0) * self._backup_capacity - self._backup) * seconds / 90
        if self.fault == "nitrogen-supply" and self.steps >= self.onset:
            self._primary -= self._primary * seconds / self._drift
        leaking = self.leak * (self.pressure - AMBIENT) / (PRESSURE - AMBIENT)
        gas = (self.pressure - VAPOUR) * self.headspace
        gas += (self.nitrogen_flow - leaking) * BAR_M3_PER_NORMAL_M3 * seconds / 3600
        self.headspace += self.feed * seconds / 3600
        # A vacuum breaker and a relief valve hold it between these.
        self.pressure = min(max(gas / self.headspace + VAPOUR, AMBIENT), _RELIEF_LIFTS)
        inverse = 1 / (TEMPERATURE + 273.15) - 1 / (self.temperature + 273.15)
        rate, renewal = _RATE * math.exp(_ACTIVATION * inverse), self._pump / PUMP / _RESIDENCE
        self.unreacted = (self.unreacted + seconds * renewal) / (1 + seconds * (renewal + rate))
        self.temperature += self._surplus() * seconds / CAPACITY
        settled = 60 + 0.3 * (self.temperature - TEMPERATURE)
        self._absorber += (settled - self._absorber) * (seconds / 30)

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        controls = zip(np.asarray(action).tolist(), PROCESS.controls.values(), strict=True)
        manual = [
            None if value < control.low else control.clip(value) / control.high
            for value, control in controls
        ]
        loop = {"pressure-control": self._tank, "temperature-control": self._reactor}
        if self.steps == self.onset and self.fault in loop:
            loop[self.fault].stuck = self._stuck
        for _ in range(_SUBSTEPS):
            self._advance(manual, PROCESS.seconds / _SUBSTEPS)
        self.steps += 1
        self.failed = self.failed or self._consequence()
        info = {"fault": self.fault if self.steps > self.onset else NO_FAULT, "failed": self.failed}
        return self._observed(), -self._error(), False, self.steps >= STEPS, info

    def _consequence(self) -> str:
        consequences = {
            "air enters the tank": self.pressure <= _AIR_ENTERS,
            "the tank vents": self.pressure >= _RELIEF_LIFTS,
            "the reactor overheats": self.temperature >= _OVERHEATED,
            "the reaction dies": self.temperature <= _QUENCHED,
        }
        return next((name for name, happened in consequences.items() if happened), "")

    def _error(self) -> float:
        """Of the part of the plant that has the fault."""
        if self.fault == "temperature-control":
            return abs(_VARIABLES["temperature"].deviation(self.temperature))
        return abs(_VARIABLES["pressure"].deviation(self.pressure))

    def _observed(self) -> Array:
        excess = self.temperature - TEMPERATURE
        true = [
            self.pressure,
            100 * self._tank.output,
            self.nitrogen_flow,
            6 * self._primary,
            self.feed,
            self.temperature,
            100 * self._reactor.output,
            100 * self._reactor.valve,
            self.coolant_inlet + self._coolant_rise(),
            180 + 0.6 * excess,
            self._absorber,
            1.5 * (self.temperature + 273.15) / (TEMPERATURE + 273.15),
        ]
        return np.asarray(true + _NOISE * self.np_random.standard_normal(len(true)))
