"""Blood and healing."""

from typing import Any

import click

import vitae_ledger as vitae
from vitae_ledger.cli import values
from vitae_ledger.cli.command import recording, who

_points = click.argument("points", metavar="N", type=int)


@recording("heal lucian 2")
@who
@click.argument("levels", metavar="[N|all]", type=values.CountOrAll(), default="1")
@click.option("--acting", is_flag=True, help="They also act in this turn.")
def heal(**healing: Any) -> vitae.Action:
    """Heal bashing, then lethal, for 1 blood a level."""
    return vitae.Heal(**healing)


@recording("rest lucian")
@who
@click.argument("levels", metavar="[N]", type=int, default=1)
def rest(**sleep: Any) -> vitae.Action:
    """Pay for aggravated levels that close at the next dusk."""
    return vitae.Rest(**sleep)


@recording("mend lucian 2")
@who
@click.argument("blood", type=int, required=False)
def mend(**payment: Any) -> vitae.Action:
    """Pay towards an aggravated level while awake (a house rule)."""
    return vitae.Mend(**payment)


@recording("treat marta medical")
@who
@click.argument("care", type=values.Word("first-aid", "medical", "hospital"), default="first-aid")
def treat(**treatment: Any) -> vitae.Action:
    """Give care to a mortal or a ghoul."""
    return vitae.Treat(**treatment)


@recording("spend lucian 1 --for Celerity")
@who
@_points
@click.argument("resource", type=values.Word("blood", "willpower"), default="blood")
@click.option("--for", "purpose", default="", help="What it pays for.")
def spend(**payment: Any) -> vitae.Action:
    """Spend blood or Willpower."""
    return vitae.Spend(**payment)


@recording("feed lucian 2 --from marta")
@who
@_points
@click.option("--from", "donor", type=values.CharacterName(), metavar="DONOR", help="A character to drink from.")
def feed(**drink: Any) -> vitae.Action:
    """Take blood, up to a full pool."""
    return vitae.Feed(**drink)


@recording("regain lucian 1")
@who
@_points
def regain(**recovery: Any) -> vitae.Action:
    """Regain Willpower."""
    return vitae.Regain(**recovery)


@recording("buff lucian stamina 1")
@who
@click.argument("attribute", type=values.Word("stamina", "strength", "dexterity"))
@_points
def buff(**payment: Any) -> vitae.Action:
    """Raise an attribute with blood until the scene ends."""
    return vitae.Buff(**payment)
