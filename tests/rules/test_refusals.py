"""The rules state a cause, and leave it to each front end to word the remedy."""

import ast
import re
from itertools import product
from pathlib import Path

import pytest

import vitae_ledger as vitae
from vitae_ledger.ledger import rules
from vitae_ledger.ledger.errors import fields_in

SOURCES = {path: path.read_text(encoding="utf-8") for path in Path(rules.__file__).parent.rglob("*.py")}


def nodes(source, kind):
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, kind)]


def test_no_rule_names_a_flag():
    # The catalogue's examples are lines for a terminal.
    examples = {command.example for command in vitae.CATALOGUE.values()}
    texts = {str(node.value) for source in SOURCES.values() for node in nodes(source, ast.Constant)}
    assert [text for text in texts - examples if re.search("--[a-z]", text)] == []


def test_every_refusal_has_a_code():
    assert [
        f"{name}:{call.lineno}"
        for name, source in SOURCES.items()
        for call in nodes(source, ast.Call)
        if getattr(call.func, "id", "") in ("Refusal", "BadInput") and len(call.args) < 2
    ] == []


def test_a_remedy_names_only_fields_that_there_are():
    fields = {field.name for command in vitae.CATALOGUE.values() for field in (*command.fields, *command.options)}
    texts = [str(node.value) for source in SOURCES.values() for node in nodes(source, ast.Constant)]
    assert {name for text in texts for name in fields_in(text)} - fields == {"update"}


def test_a_refusal_gives_its_facts_to_a_program(table):
    table("add Vera --blood 2")
    with vitae.Ledger(table.location) as ledger, pytest.raises(vitae.Refusal) as caught:
        ledger.chronicle().record(vitae.Spend("Vera", 3))
    refusal = caught.value
    assert (refusal.code, refusal.facts) == ("not_enough_blood", {"name": "Vera", "needed": 3, "available": 2})
    assert refusal.cause == "That takes 3 blood. Vera has 2."


def test_a_bare_year_is_told_what_to_type(table):
    assert "1710-01-01" in table.fails("advance --to 1710", "usage")


@pytest.mark.parametrize("name", ["\u200b\u200d", "\u3164", "\u2800 ", "id:2", "ID:2.1"])
def test_a_name_must_be_one_that_can_be_read_and_typed(table, name):
    table("add Vera")
    for words in (["add", name], ["add", name, "--count", "2"], ["set", "Vera", "--name", name]):
        table.fails(words, "usage")


@pytest.mark.parametrize(
    ("blow", "option"),
    [
        *product(["damage Mara 2 blade", "stake Mara 2"], ["--bonus 2", "--soak-difficulty 4", "--specialty"]),
        *product(["fall Mara 20ft --soak 0", "fire Mara torch --soak 0"], ["--soak-difficulty 4", "--specialty"]),
    ],
)
def test_an_option_for_the_soak_dice_is_refused_where_none_are_rolled(table, blow, option):
    table("add Mara")
    assert "--soak-" + option.split()[0].rpartition("-")[2] in table.text(f"{blow} {option}")
    table.fails(f"{blow} {option}", "usage")
    table(f"{blow.removesuffix(' --soak 0')} {option} --roll-soak")
