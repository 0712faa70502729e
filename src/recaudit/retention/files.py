"""Write files of personal data so that, however the program ends, no part of one is left behind."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from recaudit.errors import InputError


def refuse_existing(paths: list[Path]) -> None:
    """Raise if one of the files is there already. It might even be the input."""
    for path in filter(os.path.lexists, paths):
        raise InputError(f"{path} exists already, and was left as it is. Move it, or choose a folder with --out.")


class Draft:
    """A file that gets its name only once it is whole.

    On most of Linux's file systems it has no name until then, and vanishes even if the process is killed outright.
    Elsewhere it has a hidden one.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.hidden, self.published = path, None, False
        try:
            descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
        except (AttributeError, OSError):
            descriptor, self.hidden = tempfile.mkstemp(prefix=".partial-", dir=path.parent)
        self.stream: BinaryIO = os.fdopen(descriptor, "wb")

    def publish(self) -> None:
        """Give the file its name."""
        self.stream.flush()
        if self.hidden:
            os.rename(self.hidden, self.path)
        else:
            # Only with a folder's descriptor does Python follow the link to the open file.
            descriptors = os.open("/proc/self/fd", os.O_RDONLY)
            os.link(str(self.stream.fileno()), self.path, src_dir_fd=descriptors)
            os.close(descriptors)
        self.published = True

    def close(self) -> None:
        """Close the file, and drop it unless it was published."""
        with suppress(OSError):
            self.stream.close()
        if self.hidden:
            Path(self.hidden).unlink(missing_ok=True)


@contextmanager
def all_or_none(paths: list[Path]) -> Iterator[list[BinaryIO]]:
    """Yield a stream for each path. The files appear, in this order, only if the block ends well."""
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            earlier = signal.signal(number, lambda number, _: sys.exit(128 + number))
            stack.callback(signal.signal, number, earlier)
        drafts: list[Draft] = []
        try:
            for path in paths:
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts.append(Draft(path))
            yield [draft.stream for draft in drafts]
            refuse_existing(paths)
            for draft in drafts:
                draft.publish()
        except OSError as error:
            raise InputError(f"cannot write to {paths[0].parent}: {error.strerror}.") from None
        finally:
            for draft in drafts:
                draft.close()
                if draft.published and not drafts[-1].published:
                    draft.path.unlink()
