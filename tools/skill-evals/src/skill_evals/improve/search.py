"""gepa's search, with the engine as its evaluator. It sees the search cases alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from skill_evals.core.case import Case
from skill_evals.core.errors import ModelError, SkillEvalError
from skill_evals.core.formatting import count, how_to_install
from skill_evals.core.model import Request
from skill_evals.core.verdicts import Verdict
from skill_evals.improve import proposer
from skill_evals.improve.screening import Screening
from skill_evals.improve.session import Session
from skill_evals.runlog.check_counts import CheckTally
from skill_evals.runlog.run import Result
from skill_evals.suites.selection import Note

_CASES_A_PROPOSAL = 6
_MOST_REFUSALS_IN_A_ROW = 10
_MARGIN_FOR_LOOPS = 1.25
_SPENT = "its share of the budget is spent"


class SearchFailedError(Exception):
    """A model could not be asked. The search can be resumed."""


def require_gepa() -> Any:
    try:
        import gepa
    except ImportError:
        raise SkillEvalError(f"this needs the improve extra: {how_to_install('improve')}") from None
    return gepa


@dataclass
class Search:
    """The adapter that gepa calls. It asks each text about each case at most once.

    With `only_replays` it asks for no new candidate. gepa goes on past an exception, so what
    ends the search is kept in `ended` or `failure`.
    """

    session: Session
    note: Note
    only_replays: bool
    results: dict[str, dict[str, Result]] = field(default_factory=dict)
    refusals: list[str | None] = field(default_factory=list)  # One for each proposal.
    ended: str = ""
    failure: str = ""

    def __post_init__(self) -> None:
        self._ask = self.session.open_the_proposer()

    def winner(self) -> str:
        """The text that did best, which is the original unless another did better."""
        plan = self.session.plan
        self.session.pool.budget.max_calls = plan.max_calls - plan.final_calls
        self._start_with_the_original()
        require_gepa().optimize(
            seed_candidate={plan.part: plan.original},
            trainset=list(plan.search_cases),
            adapter=self,
            reflection_minibatch_size=min(_CASES_A_PROPOSAL, len(plan.search_cases)),
            stop_callbacks=lambda state: bool(self.ended or self.failure),
            acceptance_criterion=self,
            logger=self,
            seed=0,
        )
        self.session.pool.budget.max_calls = plan.max_calls
        if self.failure:
            raise SearchFailedError(self.failure)
        whole = filter(self._is_fully_tried, self.results)
        return max(whole, key=lambda text: sum(map(_score, self.results[text].values())))

    def passed(self, text: str) -> list[str]:
        """The ids of the cases that passed with this text."""
        results = self.results.get(text, {})
        return [case_id for case_id, r in results.items() if r.verdict is Verdict.PASS]

    def _start_with_the_original(self) -> None:
        plan = self.session.plan
        self.note(f"Running the original on {count(len(plan.search_cases), 'search case')}.")
        self._try(plan.original, plan.search_cases)
        results = self.results[plan.original].values()
        if not all(result.finished for result in results) or self.ended == _SPENT:
            self.failure = self.failure or "--max-calls is too few for this model. Raise it"
        if not self.failure and all(r.verdict in (Verdict.ERROR, Verdict.MANUAL) for r in results):
            self.failure = f"no case got a verdict: {next(iter(results)).reasons[0]}"
        if self.failure:
            raise SearchFailedError(self.failure)

    def log(self, message: str) -> None:
        """gepa's own account is dropped."""

    def should_accept(self, proposal: Any, state: Any) -> bool:
        """Whether a candidate gets all the cases. On a few, a good one may only tie, by chance."""
        before, after = proposal.subsample_scores_before, proposal.subsample_scores_after
        mends_one = any(new > old for old, new in zip(before, after, strict=True))
        return mends_one and sum(after) >= sum(before)

    def evaluate(
        self, batch: list[Case], candidate: dict[str, str], capture_traces: bool = False
    ) -> Any:
        text = candidate[self.session.plan.part]
        self._try(text, batch)
        results = [self.results[text].get(case.id) for case in batch]
        scores = [_score(result) if result else 0.0 for result in results]
        return require_gepa().EvaluationBatch(results, scores, trajectories=results)

    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: Any, components_to_update: list[str]
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        examples = [proposer.example(each) for each in eval_batch.trajectories if each]
        return {self.session.plan.part: examples}

    def propose_new_texts(
        self,
        candidate: dict[str, str],
        reflective_dataset: Mapping[str, Sequence[Mapping[str, Any]]],
        components_to_update: list[str],
    ) -> dict[str, str]:
        """Gives nothing for a text that is refused."""
        part = self.session.plan.part
        try:
            text = self._proposal(candidate[part], reflective_dataset[part])
        except (ModelError, SkillEvalError, OSError) as error:
            self.failure = f"the proposer: {error}"
            return {}
        if text is None:
            return {}
        self.refusals.append(refusal := self._refusal(text))
        self._say(f"refused, as {refusal}" if refusal else "trying it")
        if sum(map(bool, self.refusals[-_MOST_REFUSALS_IN_A_ROW:])) == _MOST_REFUSALS_IN_A_ROW:
            self.ended = f"{_MOST_REFUSALS_IN_A_ROW} candidates in a row were refused"
        return {} if refusal else {part: text}

    def _proposal(self, text: str, examples: Sequence[Any]) -> str | None:
        """None if the budget has no room for one more candidate."""
        session, number = self.session, len(self.refusals) + 1
        last_refusal = self.refusals[-1] if self.refusals else None
        most = self._screening.most_characters
        prompt = proposer.prompt(session.plan, text, examples, most, last_refusal)
        file = session.proposal_file(number, prompt)
        needed = 1 + self._calls_for(session.plan.least_calls(session.plan.search_cases))
        if not file.exists() and (self.only_replays or session.calls + needed > self._limit):
            self.ended = _SPENT
            return None
        reply = session.stored(file, lambda: self._ask(Request(f"proposal-{number}", prompt)))
        return proposer.text_in(reply, session.plan.part)

    def _refusal(self, text: str) -> str | None:
        if not text:
            return "it is empty or cut off"
        if self._is_fully_tried(text):
            return "it was tried before"
        return self._screening.refusal(text)

    def _is_fully_tried(self, text: str) -> bool:
        return len(self.results.get(text, ())) == len(self.session.plan.search_cases)

    def _try(self, text: str, cases: Sequence[Case]) -> None:
        known = self.results.setdefault(text, {})
        new = list({case.id: case for case in cases if case.id not in known}.values())
        if not new or self.failure:
            return
        run = self.session.try_text(text, new)
        known |= {result.case.id: result for result in run.results()}
        if run.cut_short and self.session.pool.budget.is_spent:
            self.ended = _SPENT
        elif run.cut_short:
            self.failure = run.cut_short
        elif all(result.verdict is Verdict.ERROR for result in run.results()):
            self.failure = next(run.results()).reasons[0]
        elif self._is_fully_tried(text):
            passed = len(self.passed(text))
            self._say(f"passed {passed} of {count(len(known), 'search case')}")
            if passed == len(known):
                self.ended = "every search case passes"
        self.session.pool.budget.max_calls = self._limit

    @property
    def _limit(self) -> int:
        """The search may spend what the final test will not need."""
        return self.session.plan.max_calls - self._calls_for(self.session.plan.final_calls)

    def _calls_for(self, least: int) -> int:
        """A tool loop takes more than the least. The original's trials show how many more."""
        plan = self.session.plan
        results = self.results.get(plan.original, {}).values()
        made = sum(len(trial.calls) for result in results for trial in result.trials)
        ratio = made / plan.least_calls(plan.search_cases)
        return math.ceil(least * ratio * _MARGIN_FOR_LOOPS) if ratio > 1 else least

    def _say(self, what: str) -> None:
        who = f"Candidate {len(self.refusals)}" if self.refusals else "The original"
        self.note(
            f"{who}: {what}. Calls: {self.session.calls:,} of {self.session.plan.max_calls:,}"
        )

    @cached_property
    def _screening(self) -> Screening:
        return Screening(self.session.plan)


def _score(result: Result) -> float:
    """A pass is 1. Short of that, the checks that held show the way."""
    if result.verdict is Verdict.PASS:
        return 1.0
    checks = CheckTally.of([result])
    return checks.passed / (checks.total + 1)
