"""A draft case from one trial, of the same kind as the trial's own case."""

from pathlib import Path

from skill_evals.analysis.scores import step_of
from skill_evals.authoring.conversations import conversation_of
from skill_evals.authoring.layout import Layout
from skill_evals.authoring.regression import files_from
from skill_evals.authoring.scaffold import Files, next_case_folder
from skill_evals.authoring.task_draft import draft_files
from skill_evals.core.case import CaseKind
from skill_evals.core.errors import InputError, SkillEvalError
from skill_evals.core.placeholders import PLACEHOLDER
from skill_evals.runlog.events import CaseEvent
from skill_evals.runlog.run import Trial
from skill_evals.suites.readers.fixtures.step import StepReader, step_id


def draft_from(case: CaseEvent, trial: Trial, log: Path, root: Path) -> tuple[Files, str]:
    """The files to create, and what to do with them. The log's own paths are not trusted."""
    layout = Layout(root)
    if trial.reply is None:
        raise SkillEvalError("That trial has no reply to start from. Choose another.")
    if case.kind in (CaseKind.TASK, CaseKind.TRIGGER):
        conversation = conversation_of(case, trial)
        files = draft_files(conversation, layout.likeliest_skill(conversation.skills))
        return files, 'It cannot pass until you do what "unconfirmed" lists, and delete that key.'
    if case.kind is not CaseKind.STEP:
        raise SkillEvalError(
            f"No draft is made from a case of the kind {case.kind}. Copy the case."
        )
    fixtures = next((f for f in layout.found.steps if step_id(f) == step_of(case.id)), None)
    if fixtures is None:
        raise SkillEvalError(f"This project has no step {step_of(case.id)} to add a case to.")
    if (step := StepReader().read(fixtures)).problems:
        raise InputError(step.problems)
    files = files_from(case, trial, next_case_folder(fixtures, "draft"), step, (), log)
    advice = f"replace each {PLACEHOLDER} with the right answer, or delete the draft."
    return files, f"No run that includes it can start until you {advice}"
