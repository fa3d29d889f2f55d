"""Questions about one character's past: what lies behind their wounds, their blood, and their habits."""

from vitae_ledger.answers import BoxCause, Habits, Statement, Why
from vitae_ledger.ledger.names import find
from vitae_ledger.ledger.rules.track import WORST_FIRST
from vitae_ledger.redacted import DEATH, STAKE, TORPOR, At, View


def why(view: View, name: str, at: At, as_seen: bool) -> Why:
    then = view.moment(at, as_seen=as_seen)
    life = then.life(who := find(name, then.names()))
    causes = life.causes()
    marks = [(kind, cause) for (kind, _), cause in causes.items() if kind in WORST_FIRST]
    boxes = [
        BoxCause(cause.entry, cause.headline, box, life.level_of_box(box), severity)
        for box, (severity, cause) in enumerate(marks, 1)
    ]
    return Why(then.characters([who])[0], boxes, causes.get(TORPOR), causes.get(STAKE), causes.get(DEATH))


def habits(view: View, name: str) -> Habits:
    """A scene in the past can hold someone who is not in play tonight."""
    known = {who: called for then in (*view.past_scenes(), view.now) for who, called in then.names().items()}
    return view.habits(find(name, known))


def statement(view: View, name: str, session: int | None, at: At, as_seen: bool) -> Statement:
    then = view.moment(at, as_seen=as_seen)
    who = find(name, then.names())
    return Statement(then.characters([who])[0], then.life(who).statement(session, as_seen=as_seen))
