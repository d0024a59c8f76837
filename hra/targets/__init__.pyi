from .target import SignedTarget as SignedTarget
from .targets import Targets as Targets
from .targets import signed_request as signed_request
