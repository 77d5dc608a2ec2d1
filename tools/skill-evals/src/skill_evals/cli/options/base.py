"""Options in named groups, and those that several commands share."""

import math
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import click

T = TypeVar("T")

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
POSITIVE = click.IntRange(min=1)


class Number(click.FloatRange):
    """A range that NaN, for which every comparison is false, cannot slip through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


class GroupedOption(click.Option):
    def __init__(self, *args: Any, group: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group

    def get_help_extra(self, ctx: click.Context) -> Any:
        """Without the range, which says little: a wrong value gets a message of its own."""
        return {k: v for k, v in super().get_help_extra(ctx).items() if k != "range"}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        for title, group in groupby(options, lambda p: getattr(p, "group", "Help")):
            if rows := [row for param in group if (row := param.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(rows)


Spec = tuple[Sequence[str], dict[str, Any]]


def value(names: str, metavar: str, help: str, **more: Any) -> Spec:
    return names.split(), {"metavar": metavar, "help": help, **more}


def flag(names: str, help: str, **more: Any) -> Spec:
    return names.split(), {"is_flag": True, "help": help, **more}


OUT = value("--out", "FILE", "The run log. Default: a new file in .skill-eval/.", type=FILE)


@dataclass(frozen=True)
class Options:
    """A decorator for a command. Others can take some of its options, or add to them."""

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
        return Options(
            tuple(e for e, n in zip(self.entries, self.names, strict=True) if n in names)
        )

    def without(self, *names: str) -> "Options":
        return self.only(*set(self.names).difference(names))


def group(title: str, *specs: Spec) -> Options:
    return Options(tuple((title, spec) for spec in specs))


def gather(kind: type[T], given: dict[str, Any]) -> T:
    """The dataclass whose fields are named like options. A command may lack some of them."""
    record: Any = kind
    return kind(
        **{field.name: given[field.name] for field in fields(record) if field.name in given}
    )


def command_line(keep: Callable[[str], bool], *more: str) -> str:
    """The command that is running, with only some of its options, for the user to run next."""
    ctx = click.get_current_context()
    words = [str(path) for path in ctx.params.get("paths") or ctx.params.get("logs", ())]
    words += [str(ctx.params["doc"])] if ctx.params.get("doc") else []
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
