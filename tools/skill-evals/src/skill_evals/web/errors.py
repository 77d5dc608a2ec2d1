"""The errors that have a status of their own. Any other SkillEvalError is a 400."""

from skill_evals.core.errors import SkillEvalError


class NotFoundError(SkillEvalError):
    """The request names something that the project does not have."""


class ConflictError(SkillEvalError):
    """The request rests on a state that has changed since, perhaps in another tab."""
