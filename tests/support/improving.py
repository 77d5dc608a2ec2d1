"""A skill that sorts numbered reports, and scripted models to improve it with."""

import re

from support.server import BUG

WRONG = '{"class": "QUESTION"}'
RULE = "A crash is always a BUG."


def write_cases(project, number, **tags):
    """`tags` has the numbers of the cases for each tag."""
    for index in range(1, number + 1):
        own = [tag for tag, numbers in tags.items() if index in numbers]
        report = f"Report {index} says that part {index} of the app crashes each day at {index}.\n"
        project.case(f"case-{index}", report=report, **({"tags": own} if own else {}))


def number_in(call):
    return int(re.search(r"Report (\d+)", call.user)[1])


def with_a_line(line):
    """A proposer that adds a line to the section under test."""

    def propose(call):
        text = re.search(r"<text>\n(.*)\n</text>", call.user, re.DOTALL)[1]
        return f"<new_text>{text.replace('QUESTION.', f'QUESTION. {line}', 1)}</new_text>"

    return propose


def needs_the_rule(call):
    return BUG if RULE in call.system else WRONG


def serve(server, model, *proposals):
    """The last proposal repeats."""

    def answer(call):
        if call.model != "p":
            return model(call)
        proposal = proposals[min(len(asked_of(server, "p")), len(proposals)) - 1]
        return proposal(call) if callable(proposal) else proposal

    server.answer = answer


def asked_of(server, model):
    return [call for call in server.calls if call.model == model]
