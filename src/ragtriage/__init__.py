"""ragtriage: why a RAG answer failed, and how far to trust that verdict.

The public names are those of __init__.pyi. Each loads on first use, so importing is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
