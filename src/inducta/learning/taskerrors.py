"""What is wrong with the values in a task file, said in plain words."""

from typing import Any

from pydantic import ValidationError

_MOST = 5
# By the start of pydantic's name for a fault.
_WANTED = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "list": "a list in [ ]",
    "tuple": "a list in [ ]",
    "sequence": "a list in [ ]",
    "is": "a list in [ ]",
    "dict": "a table",
    "model": "a table",
}
_EXAMPLES = {"mappings": 'Name each mapping, as in [mappings.first], and below that put apple = "j".'}


def in_plain_words(error: ValidationError, typed: Any) -> str:
    """A sentence for each faulty value of `typed`. Where several forms are allowed, the nearest is judged."""
    faults: dict[tuple[str, ...], list[Any]] = {}
    for fault in error.errors():
        faults.setdefault(_place(fault, typed), []).append(fault)
    deepest = [
        place for place in faults if not any(other[: len(place)] == place != other for other in faults)
    ]
    return " ".join(_sentence(place, faults[place]) for place in deepest[:_MOST])


def _place(fault: Any, typed: Any) -> tuple[str, ...]:
    """The keys and items that lead to a fault, without the names of pydantic's types."""
    steps = []
    for step in fault["loc"]:
        if isinstance(typed, list) and isinstance(step, int) and step < len(typed):
            typed = typed[step]
            steps.append(f"item {step + 1}")
        elif isinstance(typed, dict):
            for key in typed:
                if step in (key, key.lower().replace("-", "_")):
                    typed = typed[key]
                    steps.append(key)
                    break
    return tuple(steps)


def _sentence(place: tuple[str, ...], faults: list[Any]) -> str:
    where, first = ", ".join(place), faults[0]
    for fault in faults:
        if fault["type"] == "value_error":
            return f"{f'In {where}: ' if where else ''}{fault['msg'].removeprefix('Value error, ')}"
        if fault["type"] == "missing" and isinstance(fault["loc"][-1], str):
            return f"In {where}, `{fault['loc'][-1]}` is missing."
    wanted = [_WANTED.get(fault["type"].partition("_")[0]) for fault in faults]
    if not any(wanted):
        return f"In {where}: {'a value is missing' if first['type'] == 'missing' else first['msg']}."
    forms = " or ".join(dict.fromkeys(filter(None, wanted)))
    example = _EXAMPLES.get(place[0], "") if len(place) == 2 else ""
    return f"{where} must be {forms}, but is {str(first['input'])[:40]!r}. {example}".strip()
