"""The public Python API. It runs on the same engine as the command."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict, Unpack

from skill_evals.analysis.gates import Gates
from skill_evals.core.caller import calling_from
from skill_evals.core.case import Case
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.exitcodes import ExitCode
from skill_evals.core.formatting import did_you_mean, one_line
from skill_evals.core.reply import Reply
from skill_evals.core.verdicts import Verdict
from skill_evals.engine import evaluate as engine
from skill_evals.engine.options import RunOptions
from skill_evals.engine.prepare import PreparedRun, prepare, prepare_reply
from skill_evals.models.config import ModelFunction
from skill_evals.runlog.history import find_log
from skill_evals.runlog.merge import read_merged
from skill_evals.runlog.run import Run
from skill_evals.suites.loading import load, raise_for_problems, with_strays
from skill_evals.suites.scope import Selection
from skill_evals.suites.selection import folded, note_on_holdout

StrPath = str | os.PathLike[str]

_KEYWORDS = {
    "repeat": "repeats=",
    "grader-timeout": "timeout=",
    "tag": "tags=",
    "exclude-tag": "exclude_tags=",
    "k": "keywords=",
    "quiet": "load_cases()",
    "holdout": "load_cases(holdout=True)",
    "max-tokens": "max_tokens in the settings",
    "constrain": "constrain in the settings",
}


@dataclass(frozen=True)
class CaseResult:
    """The result of one case on one model. It is true only if the case passed."""

    id: str
    arm: str
    verdict: Verdict
    reasons: tuple[str, ...]
    replies: tuple[str, ...]
    replayed: bool

    def __bool__(self) -> bool:
        return self.verdict is Verdict.PASS


@dataclass(frozen=True)
class RunResult:
    """The results of a run. It is true where the command, with no gate flag, would exit 0.

    `notes` are those of the command's summary, such as which checks could not be applied.
    """

    cases: tuple[CaseResult, ...]
    passed: bool
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.passed


class Keywords(TypedDict, total=False):
    """The keywords of `run` and `evaluate`. docs/python.md says what each means."""

    judge: str | ModelFunction | None
    votes: int | None
    repeats: int | None
    tags: Iterable[str]
    exclude_tags: Iterable[str]
    keywords: Iterable[str]
    record: StrPath | None
    replay: StrPath | None
    sandbox: bool
    allow_commands: bool
    tools: str | None
    jobs: int | None
    timeout: float | None
    out: StrPath | None


def load_cases(
    *paths: StrPath, exact: bool = False, holdout: bool = False, skill: StrPath | None = None
) -> list[Case]:
    """The cases under the paths, in order. A broken suite or a path with none is an error.

    A file or a key that is not read, or a holdout case that is left out, is logged as a warning.
    """
    if not paths:
        raise SkillEvalError("load_cases needs at least one path.")
    with calling_from(Path.cwd(), _as_keyword):
        loaded = with_strays(load(list(map(Path, paths)), exact=exact, skill=_path(skill)))
        for warning in folded([*loaded.warnings, *loaded.empty_files]):
            logging.getLogger("skill_evals").warning("%s", one_line(warning))
        cases = Selection(holdout=holdout).apply(loaded.cases)
        if held_out := len(loaded.cases) - len(cases):
            logging.getLogger("skill_evals").warning("%s", note_on_holdout(held_out))
    raise_for_problems(cases)
    return cases


def grade(case: Case, reply: str, *, judge: str | ModelFunction | None = None) -> CaseResult:
    """Grade one reply, even for a skipped case. With no judge, prose that differs is MANUAL."""
    if not isinstance(reply, str):
        raise TypeError(f"reply must be the reply's text, not {type(reply).__name__}.")
    options = RunOptions(root=Path.cwd(), option_names=_as_keyword, judge=judge)
    prepared = prepare_reply(case, Reply(reply), options, "python:given_reply")
    result = _public(engine.evaluate_blocking(prepared))
    if result.passed:  # A CaseResult has no place for what a pass left unchecked.
        for note in result.notes:
            logging.getLogger("skill_evals").warning("%s", one_line(note))
    return result.cases[0]


async def evaluate(
    cases: Iterable[Case], model: str | ModelFunction | None, **keywords: Unpack[Keywords]
) -> RunResult:
    """Run cases on a model, on the caller's event loop.

    The model is a spec, or a function from the system and user prompts to the reply. A function
    may be async. Otherwise it is called from up to `jobs` threads at once. If it raises, that case
    is an ERROR. A run log is written only where `out` is given.
    """
    return _public(await engine.evaluate(_prepare(cases, model, keywords)))


def run(
    cases: Iterable[Case], model: str | ModelFunction | None, **keywords: Unpack[Keywords]
) -> RunResult:
    """The blocking form of `evaluate`. It works inside a running event loop too."""
    return _public(engine.evaluate_blocking(_prepare(cases, model, keywords)))


def read_run(*paths: StrPath) -> RunResult:
    """The results in a run log, or in several merged."""
    if not paths:
        raise SkillEvalError("read_run needs at least one path.")
    with calling_from(Path.cwd(), _as_keyword):
        return _public(read_merged([find_log(Path(path)) for path in paths]))


def _prepare(
    cases: Iterable[Case], model: str | ModelFunction | None, given: Keywords
) -> PreparedRun:
    for name in given.keys() - Keywords.__optional_keys__:
        raise TypeError(f"unknown keyword {name}. {did_you_mean(name, Keywords.__optional_keys__)}")
    cases = list(cases) if isinstance(cases, Iterable) else [cases]
    if not all(isinstance(case, Case) for case in cases):
        raise TypeError("cases must be a list of Case. Get one from load_cases(path).")
    judge, timeout, replay = given.get("judge"), given.get("timeout"), _path(given.get("replay"))
    options = RunOptions(
        root=Path.cwd(),
        option_names=_as_keyword,
        cases=cases,
        tags=_words(given.get("tags", ())),
        excluded_tags=_words(given.get("exclude_tags", ())),
        keywords=_words(given.get("keywords", ())),
        models=[] if model is None else [model],
        judge=judge,
        no_judge=judge is None,
        votes=given.get("votes"),
        repeat=given.get("repeats"),
        jobs=given.get("jobs"),
        timeout=timeout,
        grader_timeout=timeout,
        sandbox=given.get("sandbox", False),
        allow_commands=given.get("allow_commands", False),
        tools=given.get("tools"),
        record=_path(given.get("record")),
        replay=replay,
        how_to_record=f"run with record={str(replay)!r} in place of replay=",
        out=_path(given.get("out")),
    )
    return prepare(options)


def _as_keyword(flag: str) -> str:
    return _KEYWORDS.get(flag, f"{flag.replace('-', '_')}=")


def _path(given: StrPath | None) -> Path | None:
    return None if given is None else Path(given)


def _words(given: Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def _public(finished: Run) -> RunResult:
    cases = (
        CaseResult(
            id=result.case.id,
            arm=result.arm.name,
            verdict=result.verdict,
            reasons=tuple(result.reasons),
            replies=tuple(trial.reply.text for trial in result.trials if trial.reply),
            replayed=result.replayed,
        )
        for result in finished.results()
    )
    decision = Gates().decide(finished)
    notes = map(str, decision.in_full)
    return RunResult(tuple(cases), decision.status is ExitCode.OK, tuple(notes))
