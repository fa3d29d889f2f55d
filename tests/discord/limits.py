"""What Discord would refuse: by its specification, where that is at hand, and by the limits that it leaves out."""

import gzip
import json
import os
import re
from functools import cache
from pathlib import Path

# Read on import, since each test runs without the VITAE_ variables.
SPECIFICATION = os.environ.get("VITAE_DISCORD_SPEC")


@cache
def _specification():
    return json.loads(gzip.decompress(Path(SPECIFICATION).read_bytes()))


def against_the_specification(method, path, query, content_type, body):
    if not SPECIFICATION:
        return []
    operation = _specification()["paths"].get(path, {}).get(method)
    if operation is None:
        return [f"There is no {method} {path}"]
    faults = [
        f"Unknown query: {name}" for name in query if name not in [p["name"] for p in operation.get("parameters", ())]
    ]
    if body is None:
        return faults + ["The body is missing"] * operation.get("requestBody", {}).get("required", False)
    if isinstance(body, dict) and body.get("attachments"):
        # discord.py sends a new file's id as a number, and the specification has it as text.
        body = body | {"attachments": [file | {"id": str(file["id"])} for file in body["attachments"]]}
    return faults + _in_body(method, path, content_type, json.dumps(body))


@cache
def _in_body(method, path, content_type, body):
    """Remembered, since each start sends the same long list of commands."""
    # Only here, since one of its parts does not load under Wine.
    from jsonschema import Draft202012Validator

    schema = _specification()["paths"][path][method]["requestBody"]["content"][content_type]["schema"]
    validator = Draft202012Validator({**schema, "components": _specification()["components"]})
    return [f"{error.json_path}: {error.message[-200:]}" for error in validator.iter_errors(json.loads(body))]


def in_commands(commands):
    faults = ["Over 100 commands"] * (len(commands) > 100) + _in_names(commands)
    for command in commands:
        options = command.get("options", [])
        required = [option.get("required", False) for option in options]
        choices = [choice for option in options for choice in option.get("choices", ())]
        texts = [
            part.get(key, "") for part in (command, *options, *choices) for key in ("name", "description", "value")
        ]
        broken = {
            "over 25 options": len(options) > 25,
            "a required option after an optional one": required != sorted(required, reverse=True),
            "over 25 choices": any(len(option.get("choices", ())) > 25 for option in options),
            "choices with autocomplete": any("choices" in option and option.get("autocomplete") for option in options),
            "over 4,000 characters": sum(map(len, texts)) > 4_000,
        }
        faults += [f"/{command['name']} has {fault}" for fault, found in broken.items() if found] + _in_names(options)
    return faults


def _in_names(named):
    names = [each["name"] for each in named]
    return [
        *(f"Illegal name: {name}" for name in names if not re.fullmatch(r"[-_a-z0-9]{1,32}", name)),
        *(f"Repeated name: {name}" for name in set(names) if names.count(name) > 1),
        *(f"Bad description: {each['name']}" for each in named if not 1 <= len(each["description"]) <= 100),
    ]


def in_message(message):
    ids = [button["custom_id"] for row in message.get("components") or () for button in row["components"]]
    broken = {
        "A message must have 1 to 2,000 characters": not 1 <= len(message["content"].strip()) <= 2_000,
        "A button's id is repeated or too long": len(set(ids)) < len(ids) or any(len(id) > 100 for id in ids),
        "A nonce is too long": len(message.get("nonce", "")) > 25,
    }
    return [fault for fault, found in broken.items() if found]


def in_choices(choices):
    texts = [str(choice[key]) for choice in choices for key in ("name", "value")]
    return ["Over 25 choices"] * (len(choices) > 25) + [f"Bad choice: {t}" for t in texts if not 1 <= len(t) <= 100]
