"""Read a file with one JSON object a line."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from recaudit.data.header import Header, Row, plain, require
from recaudit.data.layout import Layout
from recaudit.data.origin import Origin
from recaudit.data.spelling import text_of
from recaudit.data.text import lines_of

KEYS_WITHIN = 10_000


class JsonLines:
    """Read JSON Lines as a table whose columns are the keys of the first objects.

    A key that an object lacks is an empty cell.
    """

    def __init__(self, origin: Origin, key: Sequence[str], layout: Layout) -> None:
        self.origin, self.layout = origin, layout
        keys = dict.fromkeys(name for _, record in islice(self.objects(), KEYS_WITHIN) for name in record)
        self.header = Header(list(keys))
        require(self.header.cells, key, origin)

    def objects(self, decode: Callable[[str], Any] = json.loads) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield each object with the number of its line, skipping blank lines."""
        with lines_of(self.origin, self.layout.encoding) as stream:
            for line, text in enumerate(stream, start=1):
                if text.isspace():
                    continue
                try:
                    record = decode(text)
                except ValueError:
                    record = None
                if not isinstance(record, dict):
                    self.origin.refuse(line, "this is not one whole JSON object. Write one object a line.")
                yield line, record

    def rows(self, used: Sequence[int]) -> Iterator[Row]:
        """Yield the objects' values in the header's order."""
        keys, known, late = self.header.cells, set(self.header.cells), set()
        for line, record in self.objects():
            if not known.issuperset(record):
                late |= record.keys() - known
            yield line, [encodable(text_of(record.get(name), self.layout.decimal)) for name in keys]
        if overlooked := sorted({"rating", "timestamp", "rank", "score"} & set(map(plain, late))):
            self.origin.ledger.note(
                f"{' and '.join(overlooked)} first occurs after {KEYS_WITHIN:,} rows without it, and is not used."
            )


def encodable(text: str) -> str:
    """Write half an emoji, which JSON can hold and UTF-8 cannot, as JSON writes it."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
