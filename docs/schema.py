"""Write the config's JSON schema, for editors, from the typed settings: python docs/schema.py"""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

from recaudit import registry
from recaudit.config.methods import Range
from recaudit.config.schema import Config

SCHEMA = Path(__file__).parents[1] / "workflow/schemas/config.schema.json"
NAMED_ELSEWHERE = {"anyOf": [{"required": [key]} for key in ("class", "method", "recbole", "lists")]}
NESTED = {}
"""The kinds of settings that occur within a method's own."""
SCALAR = {"type": ["string", "number", "boolean", "null"]}


def one_or_several(schema):
    """Allow a single value where the settings have a list."""
    described = {key: schema[key] for key in ("description", "default") if key in schema}
    listed = next(option for option in schema.get("anyOf", [schema]) if option.get("type") == "array")
    return described | {"anyOf": [schema, listed["items"]]}


def method(path, is_model):
    """Describe one built-in method. Each setting is a value, a list of them or, for a model, a range."""
    kind = resolve_name(path)
    own = kind.model_json_schema()
    NESTED.update(own.get("$defs", {}))
    settings = {
        name: {"description": value.get("description", ""), "anyOf": [value, {"type": "array", "items": value}]}
        for name, value in own["properties"].items()
    }
    for name in kind.default_sweep:
        settings[name]["anyOf"].append({"const": "sweep"})
    for name in kind.match_range:
        settings[name]["anyOf"].append({"const": "match"})
        if not is_model:
            settings[name]["anyOf"].append(
                {"type": "array", "items": {"anyOf": [own["properties"][name], {"const": "match"}]}}
            )
    if is_model:
        for setting in settings.values():
            setting["anyOf"].append({"$ref": "#/$defs/Range"})
        settings["tune"] = {"type": "boolean", "description": "Search the default range of the other settings."}
        settings["trials"] = {"type": "integer", "description": "The number of fits in a search over ranges."}
        settings["baseline"] = {"type": "string", "description": "The model of which this is a variant."}
    checked = {"properties": settings, "additionalProperties": False, "required": own.get("required", [])}
    entry = {"type": ["object", "null"], "anyOf": [checked, NAMED_ELSEWHERE]}
    return {"description": inspect.getdoc(kind)} | ({"anyOf": [entry, {"const": "tune"}]} if is_model else entry)


def schema():
    """Return pydantic's schema, with the short forms that the validators also take."""
    found = Config.model_json_schema()
    kinds = found["$defs"] | {"Range": Range.model_json_schema()}
    study = kinds["Study"]["properties"]
    for key, methods in (
        ("interventions", registry.INTERVENTIONS),
        ("models", registry.MODELS),
        ("rerankers", registry.RERANKERS),
    ):
        study[key] |= {"type": ["object", "null"], "additionalProperties": {"type": ["object", "null"]}}
        study[key]["properties"] = {name: method(path, key == "models") for name, path in methods.items()}

    kinds = NESTED | kinds
    record = kinds["NecessityRecord"]["properties"]
    record["review_date"] = record["review"]
    for side in ("Users", "Items"):
        own = kinds[side]["properties"]
        own["also_by"]["items"] = one_or_several(own["also_by"]["items"])
        own["missing_labels"]["items"] = SCALAR
    for kind, keys in {
        "Study": ["datasets", "k"],
        "Questions": ["losses"],
        "PaperTable": ["models", "runs", "metrics", "k", "datasets"],
        "PaperFigure": ["models", "runs"],
        "Claim": ["best", "studies"],
        "Users": ["group_by", "missing_labels"],
        "Items": ["group_by", "missing_labels"],
    }.items():
        kinds[kind]["properties"] |= {key: one_or_several(kinds[kind]["properties"][key]) for key in keys}
    for key in ("in", "not"):
        kinds["Condition"]["properties"][key] = {"description": kinds["Condition"]["properties"][key]["description"]}
    cutoff = kinds["Protocol"]["properties"]["cutoff"]
    cutoff["anyOf"].append({"type": "string"})
    found["properties"]["run"] = one_or_several(found["properties"]["run"])
    cells = kinds["Departure"]["properties"]["where"]
    cells["additionalProperties"] = one_or_several(cells["additionalProperties"])
    kinds["File"] = {"anyOf": [{"type": "string"}, kinds["File"]]}
    kinds["Condition"] = {"anyOf": [SCALAR, {"type": "array"}, kinds["Condition"]]}
    # These can come from the built-in config, or from the study that is extended.
    del found["required"], kinds["Study"]["required"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **found, "title": "recaudit", "$defs": kinds}


def text():
    """Return the file's content."""
    return json.dumps(schema(), ensure_ascii=False, indent=1) + "\n"


if __name__ == "__main__":
    SCHEMA.write_text(text(), encoding="utf-8")
