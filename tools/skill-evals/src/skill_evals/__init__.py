"""Test agent skills against cases kept as plain files.

Only the names in `__all__` are public. Every other module is internal and may change.
"""

from skill_evals.core.version import __version__

__all__ = ["__version__"]
