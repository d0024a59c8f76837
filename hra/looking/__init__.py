"""Any file, before it is imported: which reader it is for, and what that would make of it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
