"""Plan the steps that read a dataset, and check its files' columns before any job starts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from recaudit.config.datasets import File, ReadyLists, Users
from recaudit.config.mistakes import ConfigError
from recaudit.config.schema import Config
from recaudit.data.builtin import FORMATS, Part
from recaudit.data.listfile import open_lists
from recaudit.errors import InputError, nearest
from recaudit.interventions.base import Intervention
from recaudit.interventions.period import conditions_of
from recaudit.models.general import recbole_folder
from recaudit.plan.columns import attribute_names, interaction_columns, list_namings, readable, table_columns
from recaudit.plan.files import Input, inspect
from recaudit.plan.steps import Step, Steps

DERIVED = {"user": "activity", "item": "popularity"}


@contextmanager
def blaming(*place: str) -> Iterator[None]:
    """Attribute a mistake that is found within the block to this place in the config."""
    try:
        yield
    except ConfigError:
        raise
    except InputError as error:
        raise ConfigError(place, str(error)) from None


def path_of(file: File, config: Config) -> Path:
    """Return where a file of the config lies. One that is downloaded goes into `data_dir`."""
    path = Path(file.path).expanduser()
    return Path(config.data_dir).expanduser() / path if file.url else path


class Source:
    """One dataset of the config."""

    def __init__(self, name: str, config: Config, steps: Steps) -> None:
        self.name, self.settings, self.steps = name, config.datasets[name], steps
        self.config, self.data_dir = config, Path(config.data_dir).expanduser()
        self.family = (self.settings.format or name).replace("lastfm-360k", "lastfm-nl")
        self.format = FORMATS[self.family] if self.settings.format else None
        # A header is read once, not for each seed and grouping: a spreadsheet is slow to open.
        self.headers: dict[str, tuple[str, list[str] | None]] = {}
        self.checked: set[str] = set()
        self.downloads: dict[Path, Step] = {}
        self.read: dict[str, dict[str, Input]] = {"rows": {}, "user": {}, "item": {}}
        self.columns = {side: getattr(self.settings.columns, side) for side in ("user", "item")}
        """The interactions' names for the ids, which tables and lists have by default."""
        self.ready = self.settings.train is not None
        self.rows = self.plan_rows()

    def locate(self, file: File) -> Input:
        """Find a file that the config names, and plan its download or its check if it has a checksum."""
        found = inspect(path_of(file, self.config), self.steps.cache_dir, file.md5, file.url)
        if file.md5:
            self.plan_download([found], None)
        return found

    def locate_builtin(self, part: Part) -> dict[str, Input]:
        """Find the files of one part of a built-in dataset."""
        assert self.format
        folder, md5, url = self.format.folder, self.format.md5, self.format.url
        if self.settings.path:
            return {
                name: inspect(Path(self.settings.path).expanduser() / name, self.steps.cache_dir) for name in part.files
            }
        if url is None:
            home = recbole_folder() / "dataset_example" / folder
            folders = [home]
        else:
            home = self.data_dir / folder
            folders = [home, self.data_dir / self.family, self.data_dir]
        files = {}
        for name in md5:
            path = next((place / name for place in folders if (place / name).is_file()), home / name)
            files[name] = inspect(
                path, self.steps.cache_dir, md5[name], url and (url + name if url.endswith("/") else url)
            )
        if url and self.format.archive_md5:
            archive = {"path": str(self.data_dir / url.rpartition("/")[2]), "md5": self.format.archive_md5}
            self.plan_download(list(files.values()), archive | {"folder": folder})
        else:
            for name in part.files:
                self.plan_download([files[name]], None)
        return {name: files[name] for name in part.files}

    def plan_download(self, files: list[Input], archive: dict[str, str] | None) -> None:
        """Plan the step that fetches these files, or verifies them if they are here."""
        wanted = [{"path": str(file.path), "md5": file.pinned, "url": self.mirrored(file.url)} for file in files]
        label = Path(archive["path"]).name if archive else files[0].path.name
        step = self.steps.add(
            "download", label, {"files": wanted, "archive": archive}, files={file.path.name: file for file in files}
        )
        self.downloads.update(dict.fromkeys((file.path for file in files), step))

    def mirrored(self, url: str | None) -> str | None:
        """Return the address from which a file is fetched. Of several mirrors that fit, the longest key counts."""
        mirrors = self.config.mirrors
        start = max((start for start in mirrors if url and url.startswith(start)), key=len, default=None)
        return url if url is None or start is None else mirrors[start] + url.removeprefix(start)

    def waits(self, files: dict[str, Input]) -> list[Step]:
        """Return the downloads that must finish before these files are read."""
        return list(dict.fromkeys(self.downloads[file.path] for file in files.values() if file.path in self.downloads))

    def plan_rows(self) -> Step:
        """Plan the step that reads the interactions, and learn which columns they have."""
        settings = self.settings
        named = {key: file for key in ("interactions", "train", "valid", "test") if (file := getattr(settings, key))}
        if self.format and not named:
            with blaming("datasets", self.name):
                files = self.read["rows"] = self.locate_builtin(self.format.rows)
            self.feedback, self.has = self.format.feedback, set(self.format.rows.columns)
            reader = self.format.rows.reader
            return self.steps.add(
                "read", self.family, {"reader": reader}, files=files, methods=[reader], after=self.waits(files)
            )

        files, columns = self.read["rows"], {}
        for key, file in named.items():
            with blaming("datasets", self.name, key):
                files[key] = self.locate(file)
                columns[key] = interaction_columns(settings, files[key])
        first = next(iter(columns.values()))
        for key, found in columns.items():
            if missing := set(first) - set(found):
                raise ConfigError(
                    ("datasets", self.name, key), f"{files[key].path} has no {missing.pop()} column, but `train` has."
                )
        self.has = set(first) & {"rating", "timestamp"}
        self.feedback = (
            "grade" if settings.grades else settings.feedback or ("rating" if "rating" in first else "implicit")
        )
        self.columns = {side: first[side] for side in self.columns}
        columns = {key: {ours: found[ours] for ours in first} for key, found in columns.items()}
        params = {"columns": columns, "feedback": self.feedback} | settings.reading()
        return self.steps.add(
            "read", next(iter(files.values())).path.stem, params, files=files, after=self.waits(files)
        )

    def marked(self, method: Intervention) -> Step | None:
        """Plan a second reading that marks the rows which a policy's `only` matches, so that no other run changes."""
        only, file = conditions_of(method), self.rows.files.get("interactions")
        if only and not self.settings.interactions:
            raise InputError("`only` applies to a file named by `interactions`, not to a built-in format.")
        if not (only and file):
            return None
        if (checked := repr(only)) not in self.checked:
            interaction_columns(self.settings, file, [column for conditions in only for column in conditions])
            self.checked.add(checked)
        rows = self.rows
        return self.steps.add(
            "read", f"{rows.label}-only", rows.settings | {"only": only}, files=rows.files, after=rows.after
        )

    def lists(self, settings: ReadyLists) -> dict[str, Any]:
        """Return the `settings`, `files` and `after` of a step that reads another system's lists."""
        files = {"lists": self.locate(settings.lists)}
        dialect = settings.dialect(self.settings.encoding)
        namings = list_namings(settings.columns, self.columns, files["lists"].path)
        if readable(files["lists"]) and (checked := repr((files, namings, dialect))) not in self.checked:
            open_lists(files["lists"].path, namings, **dialect)
            self.checked.add(checked)
        reading = {"dialect": dialect, "decimal": settings.decimal, "columns": namings}
        return {"settings": reading, "files": files, "after": self.waits(files)}

    def side(self, side: str) -> Users:
        """Return the settings of the `user` or the `item` table."""
        return self.settings.users if side == "user" else self.settings.items

    def groupings(self, side: str) -> list[list[str]]:
        """Return the attributes of each grouping, the main one first."""
        default = DERIVED[side]
        if self.format and not self.side(side).path:
            default = self.format.user_group if side == "user" else self.format.item_group
        found = [self.side(side).group_by or [default]]
        return found + [grouping for grouping in self.side(side).also_by if grouping != found[0]]

    def attributes(self, side: str, names: list[str]) -> dict[str, Any]:
        """Return the `settings`, `files`, `methods` and `after` of a step that reads these attributes."""
        settings, names = self.side(side), sorted(set(names))
        part = self.format and (self.format.users if side == "user" else self.format.items)
        bins: dict[str, Any] = dict(settings.bins)
        table: dict[str, Any] | None = None
        files: dict[str, Input] = {}
        with blaming("datasets", self.name, f"{side}s"):
            if settings.path:
                files = {"table": self.locate(settings.path)}
                dialect = settings.dialect(self.settings.encoding)
                if side not in self.headers:
                    self.headers[side] = table_columns(files["table"], side, settings.id, self.columns[side], dialect)
                key, header = self.headers[side]
                available = attribute_names([*names, *bins], header, DERIVED[side])
                table = {"key": key, "dialect": dialect, "decimal": settings.decimal or self.settings.decimal}
                table |= settings.model_dump(include={"missing_labels", "conflicts", "separator"})
                table["missing_ids"] = self.settings.missing_ids
                table["numeric"] = [name for name in names if name in bins]
            elif self.format and part:
                files, available, table = self.locate_builtin(part), list(part.columns), {"reader": part.reader}
                bins = (self.format.item_bins if side == "item" else {}) | bins
            else:
                available = []
            for name in [*names, *bins]:
                if name not in available and name != DERIVED[side]:
                    hint = nearest(name, [*available, DERIVED[side]]) if table else f"Give the {side} table's `path`."
                    raise InputError(f"no {side} attribute '{name}'. {hint}")
        self.read[side] = files
        if table:
            table["columns"] = [name for name in names if name in available]
        return {
            "settings": {"table": table, "bins": {name: bins[name] for name in names if name in bins}},
            "files": files,
            "methods": [table["reader"]] if table and "reader" in table else [],
            "after": self.waits(files),
        }

    def named_groupings(self) -> list[list[str]]:
        """Return the groupings of the users that the config itself asks for."""
        return self.groupings("user")[0 if self.settings.users.group_by else 1 :]

    def whole_log(self, with_groups: bool) -> tuple[dict[str, Any], dict[str, Input]]:
        """Return the settings and the files with which `retention.logs.read_log` reads every row."""
        settings: dict[str, Any] = {"feedback": self.feedback, "reading": self.rows.settings, "groups": None}
        files = dict(self.rows.files)
        if with_groups:
            groupings = self.groupings("user")[:1]
            reading = self.attributes("user", groupings[0])
            settings["groups"], files = reading["settings"] | {"groupings": groupings}, files | reading["files"]
        return settings, files

    def unverified(self) -> dict[str, str]:
        """Return, for `rows`, `user` and `item`, a file of it that is not known to be the published one."""
        published = self.format.md5 if self.format else {}
        return {
            kind: file.path.name
            for kind, files in self.read.items()
            for file in files.values()
            if file.md5 != (file.pinned or published.get(file.path.name))
        }
