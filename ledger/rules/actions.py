"""Every kind of action. Nothing else is recorded or decoded."""

from vitae_ledger.ledger.rules.blood.feeding import Drain, Feed
from vitae_ledger.ledger.rules.blood.spending import Buff, Regain, Spend
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.initiative import Initiative
from vitae_ledger.ledger.rules.fights.rolls import Roll
from vitae_ledger.ledger.rules.fights.scenes import Join, Scene, Session, Turn
from vitae_ledger.ledger.rules.people.lineage import Diablerize, Embrace
from vitae_ledger.ledger.rules.people.roster import Add, Adjust, Condition, Import, Retire, SetTraits
from vitae_ledger.ledger.rules.people.seats import Seat, Sheets, Unseat
from vitae_ledger.ledger.rules.people.table import ChangeRules, Init, Note
from vitae_ledger.ledger.rules.reviews import Approve, Decline, Dispute, Hide, Overturn, Redo, Reveal, Undo, Uphold
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.time.dusk import Advance, Night
from vitae_ledger.ledger.rules.time.torpor import Awaken, EnterTorpor
from vitae_ledger.ledger.rules.wounds.blows import Damage, Destroy
from vitae_ledger.ledger.rules.wounds.hazards import BreakFree, Drown, Fall, Fire, Heat, Shock, Sun
from vitae_ledger.ledger.rules.wounds.healing import Heal, Mend, Rest
from vitae_ledger.ledger.rules.wounds.living import Treat
from vitae_ledger.ledger.rules.wounds.resisting import Frenzy, Rotschreck
from vitae_ledger.ledger.rules.wounds.staking import Stake, Unstake

ACTIONS: tuple[type[Action], ...] = (
    *(Init, ChangeRules, Add, SetTraits, Adjust, Retire, Import),
    *(Damage, Stake, Unstake, EnterTorpor, Awaken, Destroy),
    *(Heal, Rest, Mend, Treat, Spend, Feed, Drain, Embrace, Diablerize, Regain, Buff),
    *(Fire, Sun, Heat, Shock, BreakFree, Fall, Drown, Rotschreck, Frenzy, Condition),
    *(Initiative, Attack, Roll, Turn, Scene, Join, Session, Note, Night, Advance),
    *(Undo, Redo, Dispute, Uphold, Overturn),
    *(Seat, Unseat, Approve, Decline, Sheets, Reveal, Hide),
)
