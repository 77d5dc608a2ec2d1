"""Test agent skills against cases kept as plain files.

Only the names in `__all__` are public. Every other module is internal and may change.
"""

from typing import TYPE_CHECKING

from skill_evals.core.version import __version__

if TYPE_CHECKING:
    from skill_evals.api import CaseResult, RunResult, evaluate, grade, load_cases, read_run, run
    from skill_evals.core.case import Case
    from skill_evals.core.errors import SkillEvalError
    from skill_evals.core.verdicts import Verdict

__all__ = [
    "Case",
    "CaseResult",
    "RunResult",
    "SkillEvalError",
    "Verdict",
    "__version__",
    "evaluate",
    "grade",
    "load_cases",
    "read_run",
    "run",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that the command and the pytest plugin start quickly."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from skill_evals import api

        return getattr(api, name)
