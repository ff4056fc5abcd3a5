"""The lab from Python.

from fnnlab import Client

Client().compare("ce-vs-mse").save("comparison.png")
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fnnlab.bandits import Bandit, Game
    from fnnlab.client import Client
    from fnnlab.comparison import Comparison, Study
    from fnnlab.projection import Projection
    from fnnlab.run import Run
    from fnnlab_shared.errors import LabError

__all__ = ["Bandit", "Client", "Comparison", "Game", "LabError", "Projection", "Run", "Study"]

_HOMES = {
    "Bandit": "fnnlab.bandits",
    "Client": "fnnlab.client",
    "Comparison": "fnnlab.comparison",
    "Game": "fnnlab.bandits",
    "LabError": "fnnlab_shared.errors",
    "Projection": "fnnlab.projection",
    "Run": "fnnlab.run",
    "Study": "fnnlab.comparison",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `fnnlab --help` does not wait for NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module 'fnnlab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
