"""The plant's PSA: its cut sets, their importance, and MAR-D and Open-PSA files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
