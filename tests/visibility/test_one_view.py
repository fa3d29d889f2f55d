"""Queries reach only what is redacted, and a shortcut in redacting gives what the long way does."""

import inspect
import typing

import pytest

import vitae_ledger as v
from tests.slow import slow_after
from tests.visibility import troupe
from vitae_ledger import redacted
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.state import Character, State
from vitae_ledger.loading.facts import Facts
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility import entry_clearance


def types_in(hint):
    arguments = typing.get_args(hint) if not isinstance(hint, list) else hint
    return {hint} if not arguments else set().union(*map(types_in, arguments))


def given_by(kind):
    """The types that a class's public methods return, and that its public fields hold."""
    methods = (one for name, one in inspect.getmembers(kind, inspect.isfunction) if not name.startswith("_"))
    hints = [typing.get_type_hints(method).get("return") for method in methods]
    return set().union(*map(types_in, (*hints, *typing.get_type_hints(kind).values())))


def test_no_method_of_the_view_gives_a_whole_entry_character_or_state():
    reached, waiting = set(), [getattr(redacted, name) for name in redacted.__all__]
    while waiting:
        kind = waiting.pop()
        # Events and actions are redacted values, whose own methods take a state and are not given one.
        is_ours = isinstance(kind, type) and kind.__module__.startswith("vitae_ledger.")
        if is_ours and kind not in reached:
            reached.add(kind)
            waiting += given_by(kind) if ".rules." not in kind.__module__ else ()
    assert {v.LogEntry, v.CharacterView, v.Frame, redacted.History} <= reached
    assert reached.isdisjoint({Entry, Character, State, Facts, Reader})


def test_nor_does_an_attribute_of_it(table):
    table("add Mara \n add Lodin --secret")

    def held_by(view):
        playback = view.playback((1,), None, as_seen=False)
        parts = (
            view,
            view.now,
            view.journal,
            view.now.history("2"),
            view.search_texts(5),
            playback,
            next(playback.steps()),
        )
        return {type(getattr(part, name)) for part in parts for name in dir(part) if not name.startswith("_")}

    with v.Ledger(table.location) as ledger:
        held = ledger.chronicle().as_table()._read(held_by)
    assert redacted.Moment in held and held.isdisjoint({Entry, Character, State, Facts, Reader})


@pytest.mark.parametrize("seed", slow_after(1, range(8)))
def test_events_show_from_outside_just_where_the_views_differ(tmp_path, monkeypatch, seed):
    with v.Ledger(tmp_path / "chronicle.vitae") as ledger:
        troupe.play(ledger, seed, 80)
        handles, by_its_events, told = (
            [ledger.chronicle(), ledger.chronicle().as_table()],
            entry_clearance._shows_by_events,
            [],
        )
        monkeypatch.setattr(
            entry_clearance, "_shows_by_events", lambda *given: told.append(by_its_events(*given)) or told[-1]
        )
        quick = [handle.log(limit=None) for handle in handles]
        monkeypatch.setattr(entry_clearance, "_shows_by_events", lambda *given: None)
        assert told and quick == [handle.log(limit=None) for handle in handles]


def test_a_blow_in_a_secrecy_that_was_put_in_afterwards_is_marked_private(table):
    table("add Sheriff --npc \n damage Sheriff 1 blade \n set Sheriff --public \n set Sheriff --secret --after 2 --yes")
    assert table("show 3")["private"] and table.fails("show 3 --for-players")


def test_a_reveal_does_not_hide_that_a_closed_character_came_into_the_open(table):
    table("add Lodin --npc --secret \n damage Lodin 1 blade \n set Lodin --public \n reveal 3-4 --yes")
    assert [told["headline"] for told in table("log --for-players")["entries"][1:]] == [
        "Lodin takes 1 lethal",
        "Lodin appears",
    ]
