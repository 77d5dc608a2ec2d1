"""The checks of a task that are about its answer as a whole."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from skill_evals.checks.agent import NO_WORKSPACE, replies_in
from skill_evals.checks.judging.evidence import evidence, file_text, older_evidence
from skill_evals.checks.lost_text import LostText, follow
from skill_evals.checks.matchers.base import Matcher, Subject
from skill_evals.checks.matchers.logic import Not
from skill_evals.checks.office import NotAsTextError
from skill_evals.core.check import Answer, Check, Outcome, Question, Status
from skill_evals.core.jsontext import dumps, unescaped_if_json
from skill_evals.core.work import Files


@dataclass(frozen=True)
class JudgedAssertion(Check):
    """A statement about a task's result, decided by the judge, a person or a checker command.

    `question` is a template: the result is filled in as its candidate.
    """

    question: Question
    forbids: bool = False
    needs_a_workspace: bool = False

    @property
    def judged(self) -> bool:
        return not (self.question.for_a_person or self.question.command)

    @property
    def is_always_a_guard(self) -> bool:
        return self.forbids

    def apply(self, answer: Answer) -> list[Outcome]:
        if self.needs_a_workspace and answer.transcript.work is None:
            return [Outcome(self.question.name, Status.ERROR, note=NO_WORKSPACE)]
        if self.question.command:
            question = replace(self.question, candidate=dumps(answer.text), on_the_whole=True)
            return [Outcome.of_question(question, answer.rulings.get(question))]
        try:
            shown = evidence(answer)
        except NotAsTextError as error:
            advice = "To judge a part of it, use $judge under expect.files or expect.raw_output"
            note = f"the judge cannot be shown all that was done: {error}. {advice}"
            return [Outcome(self.question.name, Status.ERROR, note=note)]
        question = replace(self.question, candidate=dumps(shown), on_the_whole=True)
        older = replace(question, candidate=dumps(older_evidence(answer)), reference=None)
        if older != question:
            question = replace(question, older=older)
        return [Outcome.of_question(question, answer.rulings.get(question))]


@dataclass(frozen=True)
class TextAssertion(Check):
    """Looks for a phrase or a pattern in the final text and in the files that were written."""

    name: str
    sought: Matcher
    wanted: bool

    def apply(self, answer: Answer) -> list[Outcome]:
        files = answer.transcript.work.files if answer.transcript.work else {}
        texts, unread = _texts_of(files)
        matcher = self.sought if self.wanted else Not(self.sought)
        subject = self._subject(answer.text, *texts.values())
        if not self.wanted:  # Only a guard is tried on other forms of the text.
            parts = (*replies_in(answer.transcript), *filter(None, (answer.text, *texts.values())))
            subject = replace(subject, unescaped=unescaped_if_json(subject.value), parts=parts)
        [outcome] = matcher.match(subject)
        is_found = (outcome.status is Status.HELD) == self.wanted
        if unread and not is_found:
            note = f"not every file can be searched: {unread[0]}"
            return [Outcome(self.name, Status.ERROR, matcher.describe(), note=note)]
        if outcome.status is Status.HELD and not self.wanted:
            if (lost := self._lost(answer)).why:
                return [Outcome(self.name, Status.ERROR, note=lost.why)]
            outcome = replace(outcome, note=lost.note or outcome.note)
        if not subject.value.strip():
            return [
                Outcome(self.name, Status.FAILED, matcher.describe(), note="the answer has no text")
            ]
        if self.wanted and is_found and self._was_there_before(answer, texts):
            return [replace(outcome, guard=True)]
        return [outcome]

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        """A forbidden phrase that the agent has already written."""
        files = answer.transcript.work.files if answer.transcript.work else {}
        if self.wanted or self._was_there_before(answer, _texts_of(files)[0]):
            return []
        return [each for each in self.apply(answer) if each.status is Status.FAILED and each.faults]

    def _subject(self, *texts: str) -> Subject:
        return Subject(self.name, "\n\n".join(filter(None, texts)), {})

    def _lost(self, answer: Answer) -> LostText:
        def is_forbidden(text: str) -> bool:
            return self.sought.surely_matches(self._subject(text))

        if not (answer.task and (work := answer.transcript.work)):
            return LostText()
        return follow(work, work.at_the_start(answer.task.inputs), is_forbidden)

    def _was_there_before(self, answer: Answer, written: Mapping[str, str]) -> bool:
        """Whether it is only in starting files that had it already, and in copies of those."""
        if not (answer.task and (work := answer.transcript.work)):
            return False
        at_the_start = work.at_the_start(answer.task.inputs)
        before, _ = _texts_of(
            {name: at_the_start[name] for name in written if name in at_the_start}
        )
        kept = {n for n, text in before.items() if self.sought.surely_matches(self._subject(text))}
        supplied = (*at_the_start.values(), *answer.task.skill_files.values())
        hashes = {file.sha256 for file in supplied}
        kept |= {name for name in written if work.files[name].sha256 in hashes}
        own = (text for name, text in written.items() if name not in kept)
        return bool(kept) and not self.sought.surely_matches(self._subject(answer.text, *own))


def _texts_of(files: Files) -> tuple[dict[str, str], list[str]]:
    """Each file's text, and why some could not be read in full."""
    texts, unread = {}, []
    for name, file in files.items():
        try:
            texts[name] = "" if file.is_link else file_text(name, file)
        except NotAsTextError as error:
            # Even in another encoding, a phrase that is found is there.
            texts[name] = (file.data or b"").decode(errors="replace")
            unread.append(str(error))
    return texts, unread


@dataclass(frozen=True)
class WithTheSkillOnly(Check):
    """A check that counts neither way in the arm that has no skill."""

    inner: Check

    @property
    def judged(self) -> bool:
        return self.inner.judged

    @property
    def is_always_a_guard(self) -> bool:
        return self.inner.is_always_a_guard

    def forbids_loading(self, skill: str) -> bool:
        return self.inner.forbids_loading(skill)

    def apply_so_far(self, answer: Answer) -> list[Outcome]:
        return self.inner.apply_so_far(answer)

    def apply(self, answer: Answer) -> list[Outcome]:
        outcomes = self.inner.apply(answer)
        if answer.task is None or answer.task.skill in answer.task.skills:
            return outcomes
        return [Outcome(outcomes[0].name, Status.EXCUSED, note="the skill is not installed")]


@dataclass(frozen=True)
class Inapplicable(Check):
    """A check that the suite states and we cannot apply. It keeps its case from passing."""

    name: str
    why: str

    def apply(self, answer: Answer) -> list[Outcome]:
        return [Outcome(self.name, Status.ERROR, note=self.why)]
