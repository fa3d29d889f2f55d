"""Wounds, stakes and torpor."""

from typing import Any

import click

import vitae_ledger as vitae
from vitae_ledger.cli import values
from vitae_ledger.cli.command import as_typed, at_most_one, attacker, recording, who, with_roll, with_soak


@recording("damage lucian 7 bullet --soak 2 --from Sheriff")
@who
@click.argument("levels", type=int)
@click.argument("kind", type=values.RulesRow("weapons", "bashing", "lethal", "aggravated"))
@click.option("--heal", type=click.IntRange(min=1), metavar="N", help="Spend blood to heal it as it lands.")
@click.option("--exact", is_flag=True, help="The levels are already soaked and halved.")
@attacker
@with_soak
def damage(heal: int | None, **blow: Any) -> vitae.Action:
    """Record a blow.

    KIND is bashing, lethal or aggravated (b, l, a, agg), or a weapon: bullet, headshot, blade, fist,
    club, explosion, claws or fangs. With no soak option, nothing is soaked.
    """
    return vitae.Damage(heal=heal or 0, **blow)


@recording("stake lucian 4 --dice 9,4 --soak 1")
@who
@click.argument("levels", type=int)
@click.option("--attack", type=int, metavar="POOL", help="Let the ledger roll the attack.")
@attacker
@with_roll
@with_soak
def stake(**blow: Any) -> vitae.Action:
    """Drive a stake at the heart. With no roll given, it hits."""
    at_most_one(attack=blow["attack"], **as_typed(blow["roll"]))
    return vitae.Stake(**blow)


@recording("unstake lucian --strength 3")
@who
@click.option("--strength", type=int, metavar="POOL", help="Let the ledger roll this Strength.")
@with_roll
def unstake(**pull: Any) -> vitae.Action:
    """Pull a stake out. With no roll given, it comes out."""
    at_most_one(strength=pull["strength"], **as_typed(pull["roll"]))
    return vitae.Unstake(**pull)


@recording("torpor lucian --cause wounds --since 1949-03-01")
@who
@click.option("--cause", type=values.Word("voluntary", "wounds", "hunger"), help="Voluntary by default.")
@click.option("--since", type=values.Date(), help="An earlier start.")
@click.option("--until", type=values.Date(), help="Another end.")
@click.option("--blood", type=int, metavar="N", help="What is left in the pool.")
def torpor(**sleep: Any) -> vitae.Action:
    """Put a vampire into torpor, or move the count of one in it.

    The causes wounds and hunger fill the empty boxes with lethal, and hunger empties the pool.
    """
    return vitae.EnterTorpor(**sleep)


@recording("awaken lucian --dice 2,8,3,4,5,6,7")
@who
@click.option("--force", is_flag=True, help="Rouse them outright, with no blood and no roll.")
@with_roll
def awaken(**attempt: Any) -> vitae.Action:
    """Try to rise from torpor. With no roll given, the ledger rolls."""
    at_most_one(force=attempt["force"], **as_typed(attempt["roll"]))
    return vitae.Awaken(**attempt)


@recording("destroy lucian decapitation")
@who
@click.argument("cause")
@attacker
def destroy(**death: Any) -> vitae.Action:
    """Kill outright, at any health."""
    return vitae.Destroy(**death)
