"""The options that name models and set how they are asked. Flags win over the settings file."""

import click

from skill_evals.cli.options.base import flag, group, value

MODELS = group(
    "Models",
    value(
        "--model models SPEC",
        "Run the cases on anthropic:ID, openai:ID, ollama:ID, claude-code, codex, "
        "opencode:PROVIDER/MODEL, cmd:COMMAND, agent:COMMAND, replies:FILE, run:LOG or a NAME "
        "from the settings.",
        multiple=True,
    ),
    value("--cli commands COMMAND", "The same as --model cmd:COMMAND.", multiple=True),
    value("--judge SPEC", "The model that decides prose checks. Without one they are MANUAL."),
    value("--grader-cli COMMAND", "The same as --judge cmd:COMMAND."),
    value("--votes N", "Ask the judge N times, and take the median. Default: 1."),
    flag("--no-judge", "Do not use the judge that the settings name."),
    value("--max-tokens N", "The most tokens in a reply of the model."),
    flag("--allow-web-search", "Let a document check that needs it use the provider's web search."),
    flag("--constrain/--no-constrain", "Have the provider enforce output schemas.", default=None),
    value(
        "--timeout SECONDS", "For one reply, retries included. Default: 120, or 900 for a preset."
    ),
    value("--grader-timeout SECONDS", "The same for the judge."),
    value("-j --jobs N", "Trials under way at once. Default: 8."),
    flag("--fail-fast", "Stop at the first FAIL or ERROR. Makes --jobs default to 1."),
    value("--config FILE", "Take the settings from this file."),
)

ARMS = group(
    "Arms and repeats. Repeat --model to compare models",
    flag("--without-skill", "Also run with the task and the output format, but no skill."),
    value("--skill-at REF", "Also run with the skill as it was at this revision.", multiple=True),
    value("--repeat N", "Ask N times for each case. Default: 1, or 3 for triggers alone."),
    value("--need K", "A case passes if K of its repeats do. Default: all."),
)

SANDBOX = group(
    "Agents and scripts",
    flag("--sandbox", "Run them under bubblewrap, where the answers cannot be read."),
    value("--pass-env NAME", "Give an agent this variable. It may be repeated.", multiple=True),
    flag(
        "--allow-commands", "Let a model run commands as you, and run the suites' own commands too."
    ),
    value(
        "--tools read|all",
        "Give an API's model tools to load skills and read files; with all, to write and run too.",
        type=click.Choice(["read", "all"]),
    ),
)
