"""Puts a run's recordings in front of its models."""

from skill_evals.core.caller import caller_root, option
from skill_evals.core.errors import SkillEvalError, display_path
from skill_evals.core.model import Role
from skill_evals.engine.options import RunOptions
from skill_evals.models.recording.store import RecordingStore
from skill_evals.suites.git import Repository
from skill_evals.suites.project import git_work_tree


def open_store(options: RunOptions) -> RecordingStore | None:
    record, replay = option("record"), option("replay")
    folder = options.record or options.replay
    if options.record and options.replay:
        raise SkillEvalError(f"give {record} or {replay}, not both. {record} reuses what is there.")
    if options.refresh and not options.record:
        raise SkillEvalError(f"{option('refresh')} needs {record}.")
    if (options.prune or options.recordings_since is not None) and not folder:
        both = f"{option('prune')} and {option('recordings-since')}"
        raise SkillEvalError(f"{both} need {record} or {replay}.")
    return RecordingStore(caller_root() / folder) if folder else None


def edited_recordings(store: RecordingStore, options: RunOptions) -> tuple[str, ...]:
    ref = options.recordings_since
    if ref is None and options.replay and git_work_tree(store.folder.resolve()):
        ref = options.changed
    if ref is None:
        return ()
    repository = Repository.holding(store.folder)
    return tuple(repository.changed_files(repository.merge_base(ref), store.folder))


def require_recordings(store: RecordingStore, name: str, role: Role, how_to_record: str) -> None:
    """Or a misspelt name would read as all stale, which a gate can be told to let through."""
    if role is Role.MODEL and store.has_arm(name):
        return
    # A store with no judge's replies at all may never have needed one.
    if role is Role.JUDGE and (name in store.models(role) or not any(store.models(role))):
        return
    who = f"the judge {name}" if role is Role.JUDGE else name
    known = ", ".join(sorted(set(store.models(role))))
    others = f", only of {known}" if known else ""
    cause = f"{display_path(store.folder)} has no recordings of {who}{others}."
    raise SkillEvalError(f"{cause} To make them: {how_to_record}")
