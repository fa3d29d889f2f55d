"""What an entry leaves pending, or settles. It is stored, so that the state knows it with no search."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.rules.state import PastScene, State, Waiting

# Why a request lapses: its seat ended, its character changed player, or its scene ended.
Lapse = Literal["seat", "player", "scene"]


class Pending(Struct, frozen=True, omit_defaults=True, gc=False):
    # Requests, by number: those that wait from now on, and those that no longer do.
    waits: dict[int, Waiting] = {}
    settles: tuple[int, ...] = ()
    lapses: dict[int, Lapse] = {}
    # The request whose approval it overturns, which does not wait again.
    overturns: tuple[int, ...] = ()
    # Scenes in the past. One that is in both is restated.
    closes: tuple[PastScene, ...] = ()
    opens: tuple[PastScene, ...] = ()

    def apply(self, state: State) -> None:
        waiting = (state.inbox.waiting or {}) | self.waits
        for number in (*self.settles, *self.lapses):
            waiting.pop(number, None)
        state.inbox = replace(state.inbox, waiting=waiting)
        state.past_scenes = self.scenes_after(state.past_scenes)

    def scenes_after(self, scenes: tuple[PastScene, ...]) -> tuple[PastScene, ...]:
        changed = {scene.id for scene in (*self.closes, *self.opens)}
        kept = (scene for scene in scenes if scene.id not in changed)
        return tuple(sorted((*kept, *self.opens), key=lambda scene: scene.place))
