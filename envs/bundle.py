"""Build hook: a wheel carries the workflow inside the package. An editable install uses the checkout's."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PARTS = ["Snakefile", "workflow", "config", "profiles", "envs", "resources/printed"]


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if version != "editable":
            build_data["force_include"].update({part: f"recaudit/bundle/{part}" for part in PARTS})
