"""Turns, scenes and time."""

from typing import Any, get_args

import click

import vitae_ledger as vitae
from vitae_ledger.cli import values
from vitae_ledger.cli.command import recording
from vitae_ledger.ledger.rules.spans import Unit

_UNIT = values.Word(
    *get_args(Unit), also={unit[:-1]: unit for unit in get_args(Unit)} | {"nights": "days", "night": "days"}
)
_downtime = click.option("--downtime", is_flag=True, help="The free feed and heal, and the living get care.")


@recording("turn")
def turn() -> vitae.Action:
    """Start the next turn. The first starts a fight."""
    return vitae.Turn()


@recording('scene "The docks"')
@click.argument("title", default="")
def scene(title: str) -> vitae.Action:
    """End the scene, with its fight, buffs and extras."""
    return vitae.Scene(title)


@recording('session "Ashes to ashes"')
@click.argument("title", default="")
def session(title: str) -> vitae.Action:
    """Open the next game session."""
    return vitae.Session(title)


@recording('note "Dreams of his sire" --about lucian')
@click.argument("text")
@click.option("--about", type=values.CharacterName(), help="The character whom it concerns.")
def note(**remark: Any) -> vitae.Action:
    """Put text on the record."""
    return vitae.Note(**remark)


@recording("night")
@_downtime
def night(downtime: bool) -> vitae.Action:
    """Move on to the next dusk."""
    return vitae.Night(downtime=downtime)


@recording("advance 2 weeks --downtime")
@click.argument("amount", metavar="[N]", type=int, required=False)
@click.argument("unit", type=_UNIT, required=False)
@click.option("--to", type=values.Date(), help="The night to stop on.")
@_downtime
def advance(amount: int | None, unit: Unit | None, **jump: Any) -> vitae.Action:
    """Jump forward in time."""
    if amount is not None and unit is None:
        raise vitae.BadInput(f"{amount} what? Add hours, days, weeks, months or years.")
    return vitae.Advance(amount, unit or "days", **jump)
