"""Finds the answer in a reply, and refuses a reply that fails whatever is checked."""

import re
from dataclasses import replace
from functools import lru_cache

from skill_evals.checks.extract import Extraction, extract
from skill_evals.checks.scan import UnusableReplyError, without_reasoning
from skill_evals.core.caller import option
from skill_evals.core.case import Case
from skill_evals.core.formatting import show
from skill_evals.core.jsontext import leaves
from skill_evals.core.reply import Stop
from skill_evals.core.transcript import Transcript

_UNPARSED_CALL = re.compile(
    r"^(?:<tool_call>|\[TOOL_CALLS\]|<function=)|(?<!`)<tool_call>\s*\{", re.MULTILINE
)
EARLY_STOPS = {
    Stop.LENGTH: "cut off at the token limit; raise {max_tokens} if the answer needs more",
    Stop.REFUSAL: "a refusal",
    Stop.TOOL_CALL: "it stopped to use a tool, and none is offered",
    Stop.SCHEMA: "the provider could not make it meet the output schema",
    Stop.COMMAND: "a command before the last one failed; the log has its stderr",
    Stop.STEPS: "the agent reached its limit on turns or cost",
}


def find_answer(case: Case, transcript: Transcript) -> Extraction:
    if transcript.stop is Stop.REFUSAL and transcript.text:
        raise UnusableReplyError(f"a refusal: {show(transcript.text)}")
    if transcript.stop in EARLY_STOPS:
        raise UnusableReplyError(
            EARLY_STOPS[transcript.stop].format(max_tokens=option("max-tokens"))
        )
    _refuse_echo(case, transcript.text)
    if not (case.input.calls_a_model or case.input.answers_in_json):
        return Extraction(None, "", transcript.text.removeprefix("\ufeff").rstrip("\r\n"))
    if not case.input.answers_in_json:
        said = without_reasoning(transcript.text.removeprefix("\ufeff"))
        work = transcript.work
        did_something = work and (work.files or work.own_calls)
        if not said and not did_something:
            raise UnusableReplyError(
                "only reasoning, with no answer" if transcript.text.strip() else "blank"
            )
        if work and work.tools and _UNPARSED_CALL.search(said):
            raise UnusableReplyError("a tool call that the model's server did not parse")
        if said in map(str.strip, case.input.wordings):
            raise UnusableReplyError("an echo: it repeats the task")
        return Extraction(None, "", said)
    fields = frozenset().union(*(check.fields for check in case.checks))
    found = extract(transcript.text.removeprefix("\ufeff"), fields)
    if fields or case.input.output_schema is not None:
        if found.value is None:
            raise UnusableReplyError(found.note)
        _refuse_answer_from_the_input(case.input.user_prompt, found)
        found = replace(found, prose="")
    _refuse_echo(case, "".join(leaf for leaf in leaves(found.value) if isinstance(leaf, str)))
    return found


def _refuse_answer_from_the_input(user_prompt: str, found: Extraction) -> None:
    """The user prompt may hold an example too."""
    asked, said, prose = ("".join(t.split()) for t in (user_prompt, found.said, found.prose))
    if prose and asked in said and asked not in prose:
        raise UnusableReplyError("an echo: its JSON is part of the prompt that it repeats")


def _refuse_echo(case: Case, text: str) -> None:
    said = "".join(text.split())
    for part in (case.prompt.system, case.input.output_spec):
        if (instructions := _without_spaces(part)) and instructions in said:
            raise UnusableReplyError("an echo: it repeats the prompt's instructions")


@lru_cache(maxsize=64)  # Many cases have the same instructions.
def _without_spaces(instructions: str) -> str:
    return "".join(instructions.split())
