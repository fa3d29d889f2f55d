"""Hazards."""

from typing import Any

import click

import vitae_ledger as vitae
from vitae_ledger.cli import values
from vitae_ledger.cli.command import recording, several, who, with_roll, with_soak

_DEGREES = values.Measure("250F|120C", {"f": "F", "c": "C"})
_HEIGHT = values.Measure(
    "35ft|12m", dict.fromkeys(("ft", "foot", "feet"), "ft") | dict.fromkeys(("m", "meters", "metres"), "m")
)
_turns = click.option("--turns", type=int, default=1, metavar="N", help="Turns of exposure, each a blow.")
_exposure = several(
    click.option("--cover", type=values.Word("part", "half", "all"), default="part", help="How much of the body."),
    _turns,
    with_soak,
)


@recording("fire lucian torch --cover half")
@who
@click.argument("source", type=values.RulesRow("fire"))
@_exposure
def fire(**exposure: Any) -> vitae.Action:
    """Burn. The ledger rolls the soak unless you give it.

    SOURCE is candle, torch, bunsen, electrical, chemical or molten.
    """
    return vitae.Fire(**exposure)


@recording("sun lucian indirect --turns 2")
@who
@click.argument("light", type=values.RulesRow("sunlight"))
@click.option("--looking", is_flag=True, help="They look into it, and are blinded.")
@_exposure
def sun(**exposure: Any) -> vitae.Action:
    """Stand in sunlight.

    LIGHT is faint, covered, indirect, cloudy, direct or moon.
    """
    return vitae.Sun(**exposure)


@recording("heat lucian 250F")
@who
@click.argument("temperature", metavar=_DEGREES.name, type=_DEGREES)
@_exposure
def heat(temperature: tuple[float, Any], **exposure: Any) -> vitae.Action:
    """Suffer heat, which burns like a torch when it is high enough."""
    return vitae.Heat(degrees=temperature[0], unit=temperature[1], **exposure)


@recording("shock lucian fence")
@who
@click.argument("source", type=values.RulesRow("electricity"))
@_turns
@with_soak
def shock(**exposure: Any) -> vitae.Action:
    """Take an electric shock.

    SOURCE is socket, fence, battery or mains.
    """
    return vitae.Shock(**exposure)


@recording("break-free lucian --successes 1")
@who
@with_roll
def break_free(**attempt: Any) -> vitae.Action:
    """Roll Strength to let go of a current."""
    return vitae.BreakFree(**attempt)


@recording("fall lucian 35ft --dice 6,7,2")
@who
@click.argument("height", metavar=_HEIGHT.name, type=_HEIGHT)
@click.option("--sharp", is_flag=True, help="Onto something sharp.")
@with_roll
@with_soak
def fall(height: tuple[float, Any], **landing: Any) -> vitae.Action:
    """Fall. The roll is the damage dice."""
    return vitae.Fall(height=height[0], unit=height[1], **landing)


@recording("drown marta --turns 2")
@who
@_turns
def drown(**exposure: Any) -> vitae.Action:
    """Stay under water once out of breath."""
    return vitae.Drown(**exposure)


@recording("rotschreck lucian --difficulty 8")
@who
@click.option("--difficulty", type=int, metavar="N", help="That of fire, by default.")
@with_roll
def rotschreck(**test: Any) -> vitae.Action:
    """Roll Courage against the Red Fear."""
    return vitae.Rotschreck(**test)


@recording("condition lucian paralyzed")
@who
@click.argument("text")
@click.option("--clear", is_flag=True, help="End it.")
def condition(**change: Any) -> vitae.Action:
    """Set or clear a condition, such as cold or blinded."""
    return vitae.Condition(**change)
