"""What the checks have in common."""

from collections.abc import Iterable, Iterator

Findings = Iterator[tuple[str, str | None]]
"""Each check's name and what it found, which is None if it passed."""


def some(names: Iterable[str], limit: int = 6) -> str:
    """List the first few of the distinct names, and count the others."""
    listed = list(dict.fromkeys(names))
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")


def naming(template: str, names: Iterable[str]) -> str | None:
    """Put some of the names into the template's `{}`. Without any there is no finding."""
    return template.replace("{}", listed) if (listed := some(names)) else None
