"""English phrases for lists and counts."""

from collections.abc import Iterable, Sequence


def either(choices: Iterable[str], most: int = 14) -> str:
    """Join choices as "a, b or c". Those after the first `most` are only counted."""
    *others, last = choices
    if len(others) >= most:
        others, last = others[:most], f"one of {len(others) - most + 1} more"
    return f"{', '.join(others)} or {last}" if others else last


def each(names: Iterable[str], most: int = 14) -> str:
    """Join names as "a, b and c". Those after the first `most` are only counted."""
    *others, last = names
    if len(others) >= most:
        others, last = others[:most], f"{len(others) - most + 1:,} more"
    return f"{', '.join(others)} and {last}" if others else last


def in_turn(clauses: Sequence[str]) -> str:
    """Join clauses with a comma before the last, like "was staked, and fell into torpor"."""
    return f"{', '.join(clauses[:-1])}, and {clauses[-1]}" if clauses[1:] else clauses[0]


def first_few(shown: Sequence[str], in_all: int) -> str:
    """Join the `shown` names and count the rest of `in_all`, like "Ana, Ben and 3 more"."""
    return ", ".join(shown) + (f" and {in_all - len(shown):,} more" if in_all > len(shown) else "")


def count(number: int, one: str, many: str = "") -> str:
    """Return a number with its noun, like "1 die" or "3 dice". The plural `many` defaults to `one` with an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"
