"""What an entry leaves pending, or settles. It is stored, so that the state knows it with no search."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.rules.state import PastScene, State, Waiting, turned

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


class Secrets(Struct, frozen=True, omit_defaults=True, gc=False):
    # Names that a secret character takes there, which nobody need ever bear in the present.
    names: tuple[str, ...] = ()
    # By scene in the past, and then by character: whether they are secret there from now on.
    scenes: dict[str, dict[str, bool]] = {}

    def apply(self, state: State) -> None:
        secrecy, in_scenes = state.secrecy, state.secrecy.in_scenes.copy()
        for scene, changes in self.scenes.items():
            turns = in_scenes.get(scene, {})
            for who, is_secret in changes.items():
                turns = turned(turns, who, is_secret, state.number)
            in_scenes[scene] = turns
        names = tuple(sorted({*secrecy.former_names, *self.names}))
        state.secrecy = replace(secrecy, former_names=names, in_scenes=in_scenes)
