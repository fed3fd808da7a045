"""HTML for notebooks. Every cell is escaped, so users' text stays text."""

from collections.abc import Iterable
from html import escape


def _row(tag: str, cells: Iterable[object]) -> str:
    style = 'style="text-align: left; white-space: pre-wrap"'
    return "".join(f"<{tag} {style}>{escape(str(cell))}</{tag}>" for cell in cells)


def table(header: Iterable[object], rows: Iterable[Iterable[object]], caption: str = "") -> str:
    """A table with a row of column names."""
    body = "".join(f"<tr>{_row('td', row)}</tr>" for row in rows)
    head = f"<thead><tr>{_row('th', header)}</tr></thead>"
    return f"<table>{head}<tbody>{body}</tbody></table><p>{escape(caption)}</p>"


def record(pairs: Iterable[tuple[str, object]]) -> str:
    """A table with a name at the start of each row."""
    body = "".join(f"<tr>{_row('th', [name])}{_row('td', [it])}</tr>" for name, it in pairs)
    return f"<table><tbody>{body}</tbody></table>"


def preformatted(text: str) -> str:
    """Text whose lines are kept."""
    return f"<pre>{escape(text)}</pre>"
