"""A whole form: its value, and each problem beside the field that it is about."""

from collections.abc import Iterable, Mapping
from typing import Any

from handrail.graph.problem import Problem
from handrail.graph.schema_paths import Schema
from handrail.web.forms.fields import Builder, Field, Place


class Form:
    def __init__(
        self,
        schema: Schema,
        before: Any,
        editable: bool | tuple[str, ...] = False,
        typed: Mapping[str, str] | None = None,
    ) -> None:
        self.root = Builder(schema, editable, typed or {}).build(Place(), schema, before)
        self.fields = list(self.root.walk())
        self.is_readable = not any(field.fault for field in self.fields)
        for field in self.fields:
            if typed is None:  # A blank form is neither changed nor yet at fault.
                field.changed = False
            elif field.fault:
                field.problems.append(field.fault)
        self._by_path = {field.path: field for field in self.fields if not field.is_fixed}

    @property
    def value(self) -> Any:
        return self.root.value

    @property
    def problem_count(self) -> int:
        return sum(len(field.problems) for field in self.fields)

    def object_to(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            field = self._nearest(problem.field)
            message = problem.message
            if field is not self.root:
                # Beside its field, a sentence need not spell out the field's path.
                message = message.removeprefix(f"{problem.field}: ")
                message = message.replace(f"' of {problem.field} ", "' ")
            if message not in field.problems:
                field.problems.append(message)

    def point_out(self, reasons: Iterable[Problem]) -> None:
        """The reasons for which a person is asked. Unlike problems, they bar nothing."""
        for reason in reasons:
            self._nearest(reason.field).notes.append(reason.message)

    def _nearest(self, dotted: str | None) -> Field:
        """Pydantic puts the names of a union's members into a path, and those are passed over."""
        path = ""
        for part in (dotted or "").split("."):
            if (longer := f"{path}.{part}" if path else part) in self._by_path:
                path = longer
        return self._by_path.get(dotted or "") or self._by_path.get(path, self.root)


def shown(value: Any) -> Field:
    """Any plain JSON, to be read and not edited."""
    return Builder({}, False, {}).build(Place("shown"), {}, value)
