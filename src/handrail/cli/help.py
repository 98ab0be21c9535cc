"""Plain `--help`, as Typer's Rich help would double the time that it takes."""

from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup


class Command(TyperCommand):
    """Shows an argument by its name alone, without braces or its Python type."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        names = [(one.required, _name(one)) for one in self._arguments]
        return [*(name if required else f"[{name}]" for required, name in names), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = (one for one in self.get_params(ctx) if one not in self._arguments)
        sections = {
            "Arguments": [(_name(one), one.help or "") for one in self._arguments],
            "Options": [row for one in options if (row := one.get_help_record(ctx))],
        }
        _write(formatter, sections)

    @property
    def _arguments(self) -> list[TyperArgument]:
        return [one for one in self.params if isinstance(one, TyperArgument)]


class Group(TyperGroup):
    """Lists its commands under headings, and cuts no sentence short."""

    def headings(self) -> dict[str, tuple[str, ...]]:
        return {}

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args or ["--help"])

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = {name: (name, one.get_short_help_str(200)) for name, one in self.commands.items()}
        sections = {
            heading: [rows.pop(name) for name in names if name in rows]
            for heading, names in self.headings().items()
        }
        _write(formatter, sections | {"Commands": list(rows.values())})


class Commands(typer.Typer):
    def __init__(self, help_text: str, cls: type[Group] = Group) -> None:
        super().__init__(
            cls=cls,
            help=help_text,
            add_completion=False,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"]},
        )

    def command(self, name: str | None = None, **options: Any) -> Any:
        return super().command(name, cls=Command, **options)


def _name(argument: TyperArgument) -> str:
    return argument.metavar or str(argument.name).upper()


def _write(formatter: Any, sections: dict[str, list[Any]]) -> None:
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)
