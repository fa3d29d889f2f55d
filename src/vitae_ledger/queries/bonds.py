"""Blood bonds, from the drinks that a viewer can see."""

from vitae_ledger.answers import Bond
from vitae_ledger.ledger.names import find, fold
from vitae_ledger.ledger.rules.blood.bonds import bonds_of
from vitae_ledger.redacted import View


def bonds(view: View, name: str | None) -> list[Bond]:
    known = view.now.names()
    who = None if name is None else find(name, known)
    listed = (
        Bond(view.name(bond.thrall), view.name(bond.regnant), bond.step, bond.fades_on)
        for bond in bonds_of(*view.now.drinks(known), view.now.date)
        if who in (None, bond.thrall, bond.regnant)
    )
    return sorted(listed, key=lambda bond: (fold(bond.thrall), fold(bond.regnant)))
