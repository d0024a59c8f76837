"""An environment of one's own: a water bath whose thermostat can fail. It is synthetic."""

import gymnasium
import numpy as np

import hra


class Bath(gymnasium.Env):
    process = hra.Process(
        name="Water bath",
        seconds=10,
        variables={
            "temperature": hra.Variable(
                unit="°C", normal=60, tolerance=3, cuts=(56, 59, 61), low_alarms=(57,)
            ),
            "thermostat": hra.Variable(unit="%", normal=50, tolerance=30, cuts=(20,)),
        },
        controls={"heater": hra.Control()},
        faults={
            "thermostat": hra.Fault(
                variables=("temperature",),
                control="heater",
                value=50,
                direction=1,
                step="Set the heater by hand",
            )
        },
    )
    observation_space = gymnasium.spaces.Box(-100, 200, (2,), np.float64)
    action_space = gymnasium.spaces.Box(-1, 100, (1,), np.float64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.fault, self.loss = (options or {}).get("fault", "none"), self.np_random.uniform(35, 65)
        self.temperature, self.steps, self.failed = 60.0, 0, ""
        return np.array([self.temperature, self.loss]), {}

    def step(self, action):
        self.steps += 1
        fault = self.fault if self.steps > 10 else "none"
        thermostat = self.loss if fault == "none" else 0
        self.temperature += 0.01 * ((thermostat if action[0] < 0 else action[0]) - self.loss)
        self.failed = self.failed or "the bath is cold" * bool(self.temperature < 50)
        readings = self.np_random.normal([self.temperature, thermostat], [0.2, 2])
        info = {"fault": fault, "failed": self.failed}
        return readings, -abs(self.temperature - 60) / 3, False, self.steps >= 60, info
