"""The plain meaning of requests: one waits until it is withdrawn, or an entry that is not undone settles it."""

from dataclasses import dataclass

from vitae_ledger import Attack, Seat, Unseat


@dataclass
class Request:
    seat: str
    action: object
    scene: str
    in_the_past: bool


class Inbox:
    def __init__(self):
        self.requests = {}
        # By request: the entries that approve it, decline it or let it lapse.
        self._answers = {}
        self._seated_in = {}

    def waiting(self, undone):
        return {n for n in self.requests if n not in undone and undone.issuperset(self._answers.get(n, ()))}

    def answer(self, request, by):
        self._answers.setdefault(request, []).append(by)

    def take_in(self, entry, replayed, discarded):
        """Returns how many lapse with this entry, which has `discarded` some scenes."""
        if isinstance(entry.action, Seat):
            self._seated_in.setdefault(entry.action.name, entry.number)
        elif isinstance(entry.action, Unseat):
            del self._seated_in[entry.action.name]
        lapsing = [n for n in self.waiting(replayed.undone) if self._lapses(n, replayed, discarded)]
        for number in lapsing:
            self.answer(number, entry.number)
        return len(lapsing)

    def _lapses(self, number, replayed, discarded):
        request = self.requests[number]
        character = replayed.state.characters.get(request.action.who)
        return (
            self._seated_in.get(request.seat, number) >= number
            or (character and character.traits.player != request.seat)
            or request.scene in discarded
            or (isinstance(request.action, Attack) and replayed.has_ended(request.scene, number))
        )
