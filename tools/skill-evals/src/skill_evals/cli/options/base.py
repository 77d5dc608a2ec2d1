"""Declares options in titled groups, and hands them to a command as typed values."""

import math
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from inspect import signature
from itertools import groupby, takewhile
from pathlib import Path
from typing import Any

import click

from skill_evals.cli import output
from skill_evals.core.errors import display_path

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
BASELINE_IS_LAST = "baseline is last"
SHOW_ALL = "skill-eval.help-all"
POSITIVE = click.IntRange(min=1)


class Number(click.FloatRange):
    """A range that NaN, for which every comparison is false, cannot slip through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class _RunLog(click.Path):
    """The path of a log, for which `last` or a run's id may stand."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from skill_evals.runlog.history import LAST, find_log

        if ctx and ctx.resilient_parsing:
            return value
        is_the_baseline = bool(param and param.name == "baseline")
        log = find_log(Path(value), as_a_baseline=is_the_baseline)
        if ctx and is_the_baseline:
            ctx.meta[BASELINE_IS_LAST] = str(value) == LAST and log != Path(value)
        return super().convert(display_path(log), param, ctx)


RUN = _RunLog(dir_okay=False, readable=False, path_type=Path)


class GroupedOption(click.Option):
    """An option that is listed under a title in the help."""

    def __init__(self, *args: Any, group: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group

    def get_help_extra(self, ctx: click.Context) -> Any:
        """Without the range, which says little: a wrong value gets a message of its own."""
        return {k: v for k, v in super().get_help_extra(ctx).items() if k != "range"}


class GroupedCommand(click.Command):
    """A command that returns its exit status, and whose help has titles.

    With `common` options, the rest are listed only by `--help-all`.
    """

    def __init__(self, *args: Any, common: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.common = common
        if common:
            shown = {"is_flag": True, "is_eager": True, "expose_value": False}
            extra = {"callback": _help_all, "help": "Show every option and exit.", **shown}
            self.params.append(GroupedOption(["--help-all"], group="Help", **extra))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Of an option that takes one value, click keeps the last and says nothing."""
        names = [word.partition("=")[0] for word in takewhile(lambda word: word != "--", args)]
        for param in self.params:
            takes_one = isinstance(param, click.Option) and not (param.multiple or param.is_flag)
            if takes_one and sum(map(names.count, param.opts)) > 1 and not ctx.resilient_parsing:
                output.note(f"warning: {param.opts[-1]} is given more than once. The last counts.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        """A parameter whose type is a dataclass gets the options that are named like its fields."""
        assert self.callback is not None
        given, wanted = dict(ctx.params), self.callback.__annotations__
        for name, kind in wanted.items():
            if isinstance(kind, type) and is_dataclass(kind):
                own = signature(kind).parameters.keys() & given.keys() - wanted.keys()
                given[name] = kind(**{field: given.pop(field) for field in own})
        ctx.exit(ctx.invoke(self.callback, **given) or 0)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        sections = groupby(options, lambda p: getattr(p, "group", "Help"))
        if self.common and not ctx.meta.get(SHOW_ALL):
            by_name = {option.name: option for option in options}
            brief = (by_name[name] for name in (*self.common, "help_all"))
            sections = groupby(brief, lambda _: "Common options")
        for title, group in sections:
            if rows := [row for param in group if (row := param.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)


def _help_all(ctx: click.Context, param: click.Parameter, given: bool) -> None:
    if given and not ctx.resilient_parsing:
        ctx.meta[SHOW_ALL] = True
        click.echo(ctx.get_help())
        ctx.exit()


Spec = tuple[Sequence[str], dict[str, Any]]


_TYPES: dict[str, Any] = {"FILE": FILE, "RUN": RUN, "DIR": FOLDER, "N": POSITIVE, "K": POSITIVE}
_TYPES |= {"SECONDS": Number(min=0, min_open=True), "SHARE": Number(min=0, max=1)}


def value(usage: str, help: str, **more: Any) -> Spec:
    """`usage` is the names and a placeholder, as in `--out FILE`. Common ones imply a type."""
    *names, metavar = usage.split()
    return names, {"metavar": metavar, "help": help, "type": _TYPES.get(metavar), **more}


def flag(names: str, help: str, **more: Any) -> Spec:
    return names.split(), {"is_flag": True, "help": help, **more}


@dataclass(frozen=True)
class Options:
    """A decorator that gives a command options. A command can take only some, or add groups up."""

    entries: tuple[tuple[str, Spec], ...]

    def __call__(self, command: Callable[..., Any]) -> Callable[..., Any]:
        for title, (names, settings) in reversed(self.entries):
            command = click.option(*names, cls=GroupedOption, group=title, **settings)(command)
        return command

    def __add__(self, other: "Options") -> "Options":
        return Options(self.entries + other.entries)

    @property
    def names(self) -> list[str]:
        return [click.Option(list(names)).name or "" for _, (names, _) in self.entries]

    def only(self, *names: str) -> "Options":
        named = zip(self.names, self.entries, strict=True)
        return Options(tuple(entry for name, entry in named if name in names))

    def without(self, *names: str) -> "Options":
        return self.only(*set(self.names).difference(names))


def group(title: str, *specs: Spec) -> Options:
    return Options(tuple((title, spec) for spec in specs))


def command_line(keep: Callable[[str], bool], *more: str) -> str:
    """The command that is running, with only some of its options, for the user to run next."""
    ctx = click.get_current_context()
    words = [str(path) for path in ctx.params.get("paths") or ctx.params.get("logs", ())]
    if not words and "paths" in ctx.params:
        words.append(".")
    if ctx.params.get("doc"):
        words.append(str(ctx.params["doc"]))
    for param in ctx.command.params:
        if isinstance(param, click.Option) and _was_given(ctx, param) and keep(param.name or ""):
            words += _as_typed(param, ctx.params[param.name or ""])
    return shlex.join(["skill-eval", ctx.command.name or "run", *words, *more])


def _as_typed(option: click.Option, given: Any) -> list[str]:
    if option.is_flag:
        return [option.opts[-1] if given else option.secondary_opts[-1]]
    values = given if option.multiple else [given]
    texts = ("/".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in values)
    return [word for text in texts for word in (option.opts[-1], text)]


def _was_given(ctx: click.Context, param: click.Parameter) -> bool:
    return ctx.get_parameter_source(param.name or "") is click.core.ParameterSource.COMMANDLINE


def refuse_given(names: Sequence[str], why: str) -> None:
    """Stop on a flag that would be ignored, since the user is counting on it."""
    ctx = click.get_current_context()
    for param in ctx.command.params:
        if param.name in names and _was_given(ctx, param):
            ctx.fail(f"{param.opts[-1]} {why}")
