from .target import SignedTarget as SignedTarget
from .targets import Targets as Targets
