"""Python values as settings, and the keywords that are flags."""

import functools
import inspect
import operator
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

#: The flags that any call takes, with their defaults. Each choice of them is solved apart.
OPTIONS: dict[str, Any] = {
    "misere": False,
    "symmetry": True,
    "engine": False,
    "assume": False,
    "proved": False,
    "theory": None,
    "method": "auto",
    "threads": None,
    "memory": None,
    "timeout": None,
    "steps": None,
    "exact": False,
    "mod": None,
    "precision": None,
    "format": None,
    "counted": False,
    "columns": (),
    "undirected": False,
    "encoding": None,
}

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@dataclass(frozen=True)
class Expression:
    """A setting as the command line takes it, such as `Expression("lists(0..6, 3)")`."""

    text: str


def spell(value: Any) -> str:
    """Writes a value in the rule language."""
    if type(value) is int:
        # Python refuses to write a very long integer in decimal.
        return str(value) if value.bit_length() < 2000 else hex(value)
    if isinstance(value, Expression):
        return value.text
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    if value is None:
        return "None"
    if isinstance(value, range):
        return f"range({value.start}, {value.stop}, {value.step})"
    if hasattr(value, "tolist"):
        return spell(value.tolist())
    if hasattr(value, "__index__"):
        return spell(int(operator.index(value)))
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{spell(key)}: {spell(it)}" for key, it in value.items()) + "}"
    if not isinstance(value, Iterable):
        raise TypeError(f"a setting holds integers and text, and not {value!r}")
    items = ", ".join(map(spell, value))
    if isinstance(value, Set):
        return f"set([{items}])"
    return f"({items},)" if items and isinstance(value, tuple) else f"[{items}]"


def assignments(settings: Mapping[str, Any]) -> list[str]:
    """Each as `NAME=VALUE`. A function's, as in `{"f(q)": "q * q"}`, is its text."""
    return [
        f"{name}={value if '(' in name and isinstance(value, str) else spell(value)}"
        for name, value in settings.items()
    ]


def flags(options: Mapping[str, Any]) -> dict[str, Any]:
    """All the flags, as the native module takes them."""
    given = {**OPTIONS, "claim": None, **options}
    given["columns"] = [str(column) for column in given["columns"]]
    return given


def take_settings(keywords: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Removes the keywords that have these names, but for a flag that is switched on or off."""
    own = [name for name in names if not isinstance(keywords.get(name, False), bool)]
    return {name: keywords.pop(name) for name in own}


def prefer_settings(game: object, question: str, names: Iterable[str]) -> None:
    """Lets a param such as `steps` or `moves` be given as a keyword, though a flag has its name."""
    method = getattr(game, question)
    signature = inspect.signature(method)
    flagged = [it for it in signature.parameters.values() if it.kind is it.KEYWORD_ONLY]
    shared = {*OPTIONS, *(it.name for it in flagged)}.intersection(names)

    @functools.wraps(method)
    def ask(*arguments: Any, **keywords: Any) -> Any:
        own = take_settings(keywords, shared)
        call = signature.bind(*arguments, **keywords)
        call.apply_defaults()
        call.arguments["settings"] = {**(call.arguments["settings"] or {}), **own}
        return method(*call.args, **call.kwargs)

    if shared:
        setattr(game, question, ask)
