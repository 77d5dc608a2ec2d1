"""A learner's files for one exercise."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skill_evals.audit.suite import Suite, suites_in
from skill_evals.course.catalogue import Exercise, Files, files_in
from skill_evals.suites.discovery import DiscoveredSuites
from skill_evals.suites.loading import LoadResult, as_finished, raise_for_problems, read_found


@dataclass(frozen=True)
class Attempt:
    """A learner's current files for one exercise."""

    exercise: Exercise
    folder: Path

    @cached_property
    def files(self) -> Files:
        return files_in(self.folder)

    @cached_property
    def loaded(self) -> LoadResult:
        return read_found(DiscoveredSuites.under(self.folder))

    @cached_property
    def suites(self) -> list[Suite]:
        """The learner's suites. Raises the loader's own error if one is broken."""
        raise_for_problems(list(map(as_finished, self.loaded.cases)))
        return suites_in(self.loaded)
