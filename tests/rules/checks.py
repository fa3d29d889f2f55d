"""The "then" of a test: what an answer must show."""

import itertools


def assert_shows(answer, name=None, /, **expected):
    """The one character in the answer, or the one named, has these values. The torpor's keys count as theirs."""
    __tracebackhide__ = True
    (character,) = (c for c in answer["characters"] if name in (None, c["name"]))
    values = character | (character["torpor"] or {})
    actual = {key: values.get(key, "(missing)") for key in expected}
    assert actual == expected, f"{character['name']} has {actual}, not {expected}"


def events(answer, kind):
    return [event for event in answer["events"] if event["type"] == kind]


def rolls(answer, purpose="soak"):
    return [roll for roll in events(answer, "Rolled") if roll["purpose"] == purpose]


def soak_pool(answer):
    """How many dice the ledger threw for the soak."""
    return sum(len(roll["dice"]) for roll in rolls(answer))


def faces(count, *first):
    """`count` dice: these faces first, and then 2s, which neither succeed nor cancel."""
    return ",".join(map(str, itertools.islice(itertools.chain(first, itertools.repeat(2)), count)))
