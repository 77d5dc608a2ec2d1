"""Reads the three kinds of `eval.yaml`: waza's, dotnet's and Vally's."""

from skill_evals.suites.readers.format import Format

FORMATS: tuple[Format, ...] = ()
