"""Learn phrases, constituency trees and a construction grammar from raw text.

    model = colligate.learn("speeches/")
    model.parse("The state of the union is strong.")
    model.constructions()

Each name in `__init__.pyi` is imported on first use, so that `colligate --help` loads nothing heavy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
