"""Copy a finished report into `results/<study>/`: `python -m recaudit.plan.publish FOLDER STAMP MANIFEST`.

The stamp is named after the report's key and written last, so a folder that is half copied, or
shows another config, is never taken as current.
"""

import json
import shutil
import sys
from pathlib import Path

from recaudit.job import MARKER

OWN_FILES = ".files.json"


def own_files(target: Path) -> list[Path]:
    """What the workflow put into this folder. Anything else is the user's."""
    listing = target / OWN_FILES
    names = json.loads(listing.read_text(encoding="utf-8")) if listing.exists() else []
    return [target / name for name in names if (target / name).is_file()]


def publish(folder: Path, stamp: Path, manifest: Path) -> None:
    target = stamp.parent
    target.mkdir(parents=True, exist_ok=True)
    for path in [*target.glob(".stamp-*"), *own_files(target)]:
        path.unlink()
    shutil.rmtree(target / ".outdated", ignore_errors=True)
    found = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    names = [str(path) for path in found if path.name != MARKER and not path.parts[0].startswith(".")]
    (target / ".files.new").write_text(json.dumps(names), encoding="utf-8")
    (target / ".files.new").replace(target / OWN_FILES)
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / name, target / name)
    shutil.copyfile(manifest, target / ".files.new")
    (target / ".files.new").replace(stamp)


if __name__ == "__main__":
    publish(*map(Path, sys.argv[1:]))
