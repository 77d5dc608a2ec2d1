"""Runs the commands that a suite names: a script case's, and a checker. Both need permission."""

import asyncio
import os
import re
import shutil
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_evals.checks.judging.adjudicator import THE_CHECKER
from skill_evals.checks.shell.wrappers import SHELLS
from skill_evals.core.caller import option
from skill_evals.core.case import Case
from skill_evals.core.check import Question, Ruling
from skill_evals.core.commands import filled_in_script, names_under_evals, split_command
from skill_evals.core.errors import ModelError
from skill_evals.core.formatting import listed, shorten, show
from skill_evals.core.model import Model, Request
from skill_evals.core.reply import Reply, Stop
from skill_evals.core.transcript import Transcript
from skill_evals.core.work import AgentOutput, Task
from skill_evals.models.retry import RetryingModel
from skill_evals.models.secrets import Redactor
from skill_evals.solvers.base import Solver, TrialContext
from skill_evals.solvers.hollow_runs import (
    refuse_a_blind_checker,
    refuse_a_crash,
    refuse_a_crash_behind_a_shell,
    refuse_a_false_start,
    refuse_a_hidden_status,
    refuse_a_missing_file_of_the_suite,
    refuse_a_missing_input,
    refuse_a_pass_after_an_error,
    refuse_a_pass_without_its_program,
    refuse_a_run_of_no_tests,
    refuse_an_unknown_placeholder,
    refuse_hidden_failures_of_tests,
)
from skill_evals.solvers.hollow_scripts import (
    refuse_a_script_that_would_not_run,
    refuse_a_script_without_its_data,
    refuse_an_exit_before_its_tests,
)
from skill_evals.workspace.fakes import serving, with_stub_calls
from skill_evals.workspace.folder import Workspace, fresh_workspace, with_ending
from skill_evals.workspace.process import ProcessResult
from skill_evals.workspace.repository import commit_everything
from skill_evals.workspace.sandbox import Sandbox

_RUNS_TESTS = re.compile(r"(?<![a-z])(?:py|unit|vi)?test")


class CommandsNotAllowedError(ModelError):
    """A script case was selected, and the user has not agreed to run commands."""

    subject = "commands"


class SetupError(ModelError):
    """A task's set-up failed, so no model is asked."""

    subject = "setup"


@dataclass(frozen=True)
class ScriptSolver(Solver, Model):
    """Runs a suite's own commands in a workspace, under the deadline that a model would have."""

    allowed: bool
    sandbox: Sandbox | None
    timeout: float
    redact: Redactor = field(default_factory=Redactor)

    async def solve(self, case: Case, trial: TrialContext) -> Transcript:
        if not self.allowed:
            raise CommandsNotAllowedError(
                f"a script case runs only with {option('allow-commands')}"
            )
        request = Request(case.id, case.prompt, case_path=case.path, task=case.input.task)
        reply = await RetryingModel(self, self.timeout, self.redact).ask(request)
        trial.log(request, reply)
        return Transcript.of(reply)

    async def ask(self, request: Request) -> Reply:
        task, evals = request.task, request.case_path.parent
        assert task is not None
        async with fresh_workspace(task, self.sandbox) as workspace:
            before = await self.set_up(workspace, evals)
            async with serving(workspace) as fakes:
                printed, stop, done = await _run_in_order(workspace, evals)
            work = with_ending(await workspace.changes(), done, workspace)
            return Reply(
                printed, stop, work=with_stub_calls(replace(work, before=before), fakes, workspace)
            )

    async def set_up(self, workspace: Workspace, evals: Path) -> AgentOutput | None:
        """Brings a fresh workspace to the task's starting point.

        Gives what `setup` changed there.
        """
        scenario = workspace.task.scenario
        if scenario.setup and not self.allowed:
            raise SetupError(f"its commands are code, and run only with {option('allow-commands')}")
        try:
            if scenario.git:
                await commit_everything(workspace)
            workspace.env |= scenario.env
            for command in scenario.setup:
                done = await _run(command, workspace, "", evals, self.timeout)
                if done.status or done.cut_short:
                    said = "\n".join(
                        filter(None, (done.stdout.strip(), done.stderr.strip(), done.cut_short))
                    )
                    raise ModelError(f"{show(command)} {done.how_it_ended(said)}")
                refuse_a_missing_file_of_the_suite(command, done, evals, "it")
        except ModelError as error:
            raise SetupError(self.redact(workspace.without_its_path(str(error)))) from None
        changed = await workspace.changes() if scenario.setup else None
        return changed and AgentOutput(changed.files, changed.deleted)

    async def check(self, case: Case, transcript: Transcript, question: Question) -> Ruling:
        """In a copy of the folder as the agent left it, so that a stored reply can be checked."""
        task, work = case.input.task or Task("", skill=""), transcript.work
        left = replace(task, inputs=work.over(task.inputs) if work else task.inputs)
        if unkept := [name for name, file in left.inputs.items() if file.data is None]:
            raise ModelError(f"the checker would not see {listed(unkept)}, which was not kept")
        stdin = question.protocol.stdin(transcript) if question.protocol else transcript.text
        command, protocol = question.command or "", question.protocol
        try:
            async with fresh_workspace(left, self.sandbox) as workspace:
                workspace.env |= task.scenario.env
                running = _run(command, workspace, stdin, case.path.parent)
                done = await asyncio.wait_for(running, self.timeout)
                refuse_a_false_start(done, workspace, "the checker")
                refuse_a_pass_without_its_program(done, workspace)
                refuse_a_blind_checker(command, done, case.path.parent)
                refuse_a_pass_after_an_error(command, done, workspace)
                if not (protocol and protocol.reads_its_output):
                    refuse_a_hidden_status(command, done)
                holds = protocol and not protocol.fault(done.status, done.stdout, done.stderr)
                if holds and not _RUNS_TESTS.search(command):  # Tests may be meant to crash.
                    refuse_a_crash(command, done, workspace)
        except TimeoutError:
            raise ModelError(f"the checker timed out after {self.timeout:g} s") from None
        except ModelError as error:
            raise ModelError(self.redact(str(error))) from None
        if protocol and done.status in range(126) and not done.cut_short:
            fault = protocol.fault(done.status, done.stdout, done.stderr)
            reason = self.redact(workspace.without_its_path(fault or "it passed"))
            return Ruling(fault is None, shorten(reason, 300), THE_CHECKER)
        if done.status not in (0, 1) or protocol:
            raise ModelError(self.redact(f"the checker {done.how_it_ended()}"))
        said = self.redact(workspace.without_its_path(done.stdout + done.stderr)).strip()
        reason = shorten(said.rpartition("\n")[2], 300) or f"it exited with {done.status}"
        return Ruling(done.status == 0, reason, THE_CHECKER)


async def _run_in_order(workspace: Workspace, evals: Path) -> tuple[str, Stop, ProcessResult]:
    """Only the last command may fail. The result is its own, with the stderr of them all."""
    task, printed, stderr = workspace.task, "", ""
    for number, command in enumerate(task.commands, 1):
        done = await _run(command, workspace, "", evals)
        # Or a script that never ran would have the right status.
        if task.may_exit_nonzero and done.status:
            refuse_a_false_start(done, workspace, "the command")
            refuse_a_crash(command, done, workspace)
            refuse_a_missing_input(command, evals)
        refuse_hidden_failures_of_tests(command, done)
        printed += workspace.without_its_path(done.stdout)
        stderr += done.stderr
        if done.status and number < len(task.commands):
            return printed, Stop.COMMAND, replace(done, stderr=stderr)
    return printed, Stop.COMPLETE, replace(done, stderr=stderr)


async def _run(
    command: str, workspace: Workspace, stdin: str, evals: Path, seconds: float | None = None
) -> ProcessResult:
    skill = workspace.folder / workspace.skills_dir / workspace.task.skill
    slots = {"{skill}": str(skill), "{evals}": str(evals), "{python}": sys.executable}
    refuse_an_unknown_placeholder(command)
    argv = split_command(command)
    has_a_script = (
        len(argv) > 2 and Path(argv[0]).name in SHELLS and re.fullmatch(r"-\w*c", argv[1])
    )
    for slot, value in slots.items():
        if has_a_script:
            argv[2] = filled_in_script(argv[2], slot, value)
        argv = [word.replace(slot, value) for word in argv]
    program = shutil.which(
        workspace.folder / argv[0] if "/" in argv[0] else argv[0], path=workspace.env.get("PATH")
    )
    if program is None:
        raise ModelError(f"{show(workspace.without_its_path(argv[0]))} cannot be run")
    readable = workspace.sandbox.shown_of(_named_by(command, evals)) if workspace.sandbox else []
    refuse_a_script_that_would_not_run(argv, workspace)
    argv[0] = str(program)
    done = await workspace.run(argv, stdin, network=False, seconds=seconds, readable=readable)
    if workspace.sandbox and done.status == 1 and done.stderr.startswith("bwrap: "):
        raise ModelError(done.stderr.strip())  # Or a case that expects status 1 would pass.
    refuse_a_run_of_no_tests(done)
    if not done.status:
        refuse_a_script_without_its_data(argv, workspace, evals)
        refuse_an_exit_before_its_tests(argv, workspace, done.stdout + done.stderr)
    if argv[1:2] == ["-c"]:  # The suite's own code, and not a script under test.
        refuse_a_pass_without_its_program(done, workspace)
    if has_a_script:
        refuse_a_crash_behind_a_shell(command, done, workspace)
    return done


def _named_by(command: str, evals: Path) -> list[Path]:
    """All of `{evals}`, as a checker that loops over a hidden folder would find nothing wrong."""
    named = [Path(os.path.normpath(evals / name)) for name in names_under_evals(command)]
    return [evals, *named] if "{evals}" in command else []
