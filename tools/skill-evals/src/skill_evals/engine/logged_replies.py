"""The `run:LOG` model: the replies in a run log, to be graded again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from skill_evals.core.caller import caller_root
from skill_evals.core.errors import InputError, ModelError, display_path
from skill_evals.core.model import Model, Request, Role
from skill_evals.core.reply import Reply
from skill_evals.models.canned import no_reply, stale_reply
from skill_evals.runlog.events import ArmRecord, CaseEvent, ReplyEvent
from skill_evals.runlog.files import RunLog, read_log
from skill_evals.runlog.history import find_log
from skill_evals.runlog.repeats import RunSettings
from skill_evals.runlog.run import Run, Trial


@dataclass(frozen=True)
class _LoggedReply:
    event: ReplyEvent
    arm: ArmRecord
    case: CaseEvent
    version: int

    @property
    def may_be_older(self) -> bool:
        return self.version == 1 or self.event.reply.predates

    def answers(self, request: Request) -> bool:
        if self.may_be_older:
            return request.is_answered_by(self.event.prompt_sha256)
        return request.prompt.sha256 == self.event.prompt_sha256

    def predates(self, request: Request) -> bool:
        other_files = self._saw_files(request) and self.case.sha256.skill != request.case_sha256[1]
        return other_files or self.event.prompt_sha256 != request.prompt.sha256

    def had_the_files_of(self, request: Request) -> bool:
        given, skill, older_skill = request.case_sha256
        skills = (skill, older_skill) if self.may_be_older else (skill,)
        fits = self.case.sha256.input == given and self.case.sha256.skill in skills
        if request.extras.images and request.role is Role.MODEL:
            return self.case.sha256.input == given
        return fits or not self._saw_files(request)

    def _saw_files(self, request: Request) -> bool:
        """An agent sees files that are not in its prompt."""
        reply = self.event.reply
        return bool(reply.work or reply.turns) and request.role is Role.MODEL


@dataclass(frozen=True)
class LoggedReplies(Model):
    """A model that answers from a log, with the reply that the same trial got there.

    `replies` are by the case's id after its skill's name, and oldest first. `skills` are the
    versions of the skill that the log has arms for.
    """

    path: Path
    replies: Mapping[str, Sequence[_LoggedReply]]
    ids: frozenset[str]
    skills: frozenset[str]

    async def ask(self, request: Request) -> Reply:
        logged = self._of_the_trial(request)
        own = [each for each in logged if each.arm.skill == request.skill_version]
        # A call that failed on one arm is not made good by the reply of another.
        if not logged or (not own and request.skill_version in self.skills):
            raise no_reply(self.path, request)
        fresh = [each for each in logged if each.answers(request)]
        if not fresh:
            raise stale_reply(self.path)
        fresh = [each for each in fresh if each.had_the_files_of(request)]
        if not fresh:
            other = "images" if request.extras.images else "files in its workspace"
            cause = f"was made with other {other}"
            raise ModelError(f"stale: the reply in {display_path(self.path)} {cause}")
        # A judge may have ruled on one text for several arms. `run:LOG#NAME` is the arm NAME.
        names = (request.arm, request.arm.partition("#")[2])
        fresh.sort(key=lambda each: each.event.prompt_sha256 == request.prompt.sha256)
        fresh.sort(key=lambda e: (e.arm.skill == request.skill_version, e.arm.name in names))
        predates = fresh[-1].predates(request)
        return replace(fresh[-1].event.reply, replayed=True, drifted=False, predates=predates)

    def _of_the_trial(self, request: Request) -> list[_LoggedReply]:
        logged = self.replies.get(_without_skill_name(request.case_id), ())
        if request.case_id in self.ids:  # If not, its skill may have had another name.
            logged = [each for each in logged if each.case.id == request.case_id]
        if not any(each.answers(request) for each in logged):
            logged = self._under_another_number(request) or logged
        wanted = (request.repeat, request.vote)
        return [each for each in logged if (each.event.trial.repeat, each.event.vote) == wanted]

    def _under_another_number(self, request: Request) -> list[_LoggedReply]:
        """Inserting a case renumbers those after it, which have not changed."""
        file, _, number = request.case_id.rpartition("/")
        everything = chain.from_iterable(self.replies.values()) if number.isdigit() else ()
        in_the_file = (each for each in everything if each.case.id.startswith(f"{file}/"))
        return [each for each in in_the_file if each.answers(request)]


def read_logged_replies(target: str, role: Role) -> LoggedReplies:
    """`target` is `LOG`, or `LOG#NAME` for one of several models."""
    log, file, name = _log_named(target)
    header = _run_of(log, file, name, role).header
    arms = {arm.name: arm for arm in header.arms if name in ("", arm.model.name)}
    # A later run in the log may have got less far than an earlier one of the same models.
    runs = [run for run in log.runs if run.header.arms == header.arms]
    if role is Role.JUDGE:
        runs = [run for run in runs if run.header.judge == header.judge]
    replies: dict[str, list[_LoggedReply]] = defaultdict(list)
    for run in runs:
        for key, trial in run.trials.items():
            if (arm := arms.get(key.arm)) and (case := run.cases.get((key.case, arm.skill))):
                own = (
                    _LoggedReply(each, arm, case, run.header.version)
                    for each in trial.replies
                    if each.role is role
                )
                replies[_without_skill_name(key.case)].extend(own)
    ids = frozenset(case_id for run in runs for case_id in run.header.planned)
    return LoggedReplies(log.path, replies, ids, frozenset(arm.skill for arm in arms.values()))


def logged_settings(target: str) -> RunSettings:
    return _run_of(*_log_named(target), Role.MODEL).header.settings


def logged_trials(target: str) -> Iterator[Trial]:
    log, _, _ = _log_named(target)
    return (trial for run in log.runs for trial in run.trials.values())


def _log_named(target: str) -> tuple[RunLog, str, str]:
    """The log, its file as it was written, and the name of a model in it, if one is given."""
    root = caller_root()
    file, _, name = (target, "", "") if (root / target).exists() else target.partition("#")
    return read_log(root / find_log(Path(file).expanduser())), file, name


def _run_of(log: RunLog, file: str, name: str, role: Role) -> Run:
    """The latest run, or the latest that has the named model."""
    latest = log.latest()
    if not name and (role is Role.JUDGE or len(latest.header.arms_under_test) == 1):
        return latest
    by_model = {arm.name: run for run in log.runs for arm in run.header.arms_under_test}
    if name not in by_model:
        choices = " or ".join(f"run:{file}#{model}" for model in by_model)
        raise InputError.at(log.path, f"needs the name of one of its models. Write {choices}.")
    return by_model[name]


def _without_skill_name(case_id: str) -> str:
    return case_id.partition("/")[2]
