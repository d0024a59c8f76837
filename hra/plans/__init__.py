"""Scripted studies: the plan file, its parts, and running them so that they can resume."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
