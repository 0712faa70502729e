"""Bring a pinned file into `data_dir`. A file that is already there is checked, never changed."""

import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from importlib.metadata import version
from pathlib import Path
from typing import IO, cast

import pooch
import requests

from recaudit.checksums import checksum
from recaudit.errors import InputError

RETRIES = 2


def check(path: Path, md5: str) -> None:
    """Raise `InputError` unless the file has this checksum."""
    found = checksum(path)
    if found != md5:
        raise InputError(
            f"{path} has md5 {found}, not the published {md5}. It was left as it is: move it away to "
            "download it afresh, or load it under another dataset name with `format:` and `path:`."
        )


def cause_of(error: Exception) -> str:
    """Say why a download failed."""
    if isinstance(error, requests.exceptions.SSLError):
        return "its certificate could not be verified"
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"it answered {error.response.status_code} {error.response.reason}"
    return "the connection failed" if isinstance(error, requests.RequestException) else "it sent another file"


def download(path: Path, url: str, md5: str) -> None:
    """Download `url` to `path` unless the file is there already, and check its checksum."""
    if not path.exists():
        # Some hosts refuse the default agent of `requests`.
        agent = {"User-Agent": f"recaudit/{version('recaudit')}"}
        files = pooch.Pooch(path.parent, "", {path.name: f"md5:{md5}"}, {path.name: url}, retry_if_failed=RETRIES)
        try:
            # The progress bar belongs on the terminal, not in the job's log.
            with redirect_stderr(sys.__stderr__):
                files.fetch(path.name, downloader=pooch.HTTPDownloader(progressbar=True, headers=agent))
        except (requests.RequestException, ValueError) as error:
            raise InputError(
                f"{path.name} could not be downloaded from {url} in {RETRIES + 1} tries: {cause_of(error)}. Fetch it "
                f"yourself and save it as {path}, or name another address under `mirrors` in your config. Its md5 "
                f"must be {md5}."
            ) from None
    check(path, md5)


@contextmanager
def opened(archive: Path, member: str) -> Iterator[IO[bytes]]:
    """Open one file of a zip or a tar archive. No name in the archive decides where a file goes."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped, zipped.open(member) as stream:
            yield stream
    else:
        with tarfile.open(archive) as tar:
            yield cast(IO[bytes], tar.extractfile(member))


def fetch(path: Path, md5: str, url: str | None, archive: dict[str, str] | None = None) -> None:
    """Make sure that `path` exists with this checksum, downloading it from `url` if need be.

    If `url` names an archive, `archive` gives its local `path`, its `md5` and the `member` to extract. Without a `url`,
    the file is only checked.
    """
    if url and not archive:
        return download(path, url, md5)
    if url and archive and not path.exists():
        download(packed := Path(archive["path"]), url, archive["md5"])
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            with opened(packed, archive["member"]) as source, open(Path(scratch, path.name), "wb") as target:
                shutil.copyfileobj(source, target)
            Path(scratch, path.name).replace(path)
    check(path, md5)
