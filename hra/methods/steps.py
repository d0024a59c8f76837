"""A sum of steps, each with its recoveries."""

import math

from hra.methods.cited import Cited
from hra.methods.dependence_levels import Level, conditional


class Task(Cited):
    description: str


class Recovery(Task):
    """`hep` is the probability that it fails too."""

    dependence: Level = "zero"

    @property
    def failing(self) -> float:
        return conditional(self.mean, self.dependence)


class Step(Task):
    recoveries: tuple[Recovery, ...] = ()

    @property
    def unrecovered(self) -> float:
        return self.mean * math.prod(each.failing for each in self.recoveries)
