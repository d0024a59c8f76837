"""Decision support for a simulated operator. It advises a simulation, and never a plant."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
