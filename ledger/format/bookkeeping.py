"""The parts of an entry that update the state's bookkeeping: waiting requests, scenes in the past, and secrets.

They are stored in the entry, so that the state can track them without searching the chronicle.
"""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.rules.state import PastScene, State, WaitingRequest, with_toggle

# Why a request lapses: its seat ended, its character changed player, or its scene ended.
Lapse = Literal["seat", "player", "scene"]


class Pending(Struct, frozen=True, omit_defaults=True, gc=False):
    """How an entry changes which requests are waiting, and which scenes in the past are open."""

    # Requests, by entry number: those that begin to wait, those that are settled, and those that lapse.
    waits: dict[int, WaitingRequest] = {}
    settles: tuple[int, ...] = ()
    lapses: dict[int, Lapse] = {}
    # The request whose approval this entry overturns. That request does not wait again.
    overturns: tuple[int, ...] = ()
    # Scenes in the past. A scene that is in both is replaced by the version in `opens`.
    closes: tuple[PastScene, ...] = ()
    opens: tuple[PastScene, ...] = ()

    def apply(self, state: State) -> None:
        waiting = (state.inbox.waiting or {}) | self.waits
        for number in (*self.settles, *self.lapses):
            waiting.pop(number, None)
        state.inbox = replace(state.inbox, waiting=waiting)
        state.past_scenes = self.scenes_after(state.past_scenes)

    def scenes_after(self, scenes: tuple[PastScene, ...]) -> tuple[PastScene, ...]:
        """Return the scenes in the past that are open after this entry, by place, given the `scenes` open before."""
        changed = {scene.id for scene in (*self.closes, *self.opens)}
        kept = (scene for scene in scenes if scene.id not in changed)
        return tuple(sorted((*kept, *self.opens), key=lambda scene: scene.place))


class Secrets(Struct, frozen=True, omit_defaults=True, gc=False):
    """The secret names that an entry gives in the past, and whom it makes secret or public in each scene there.

    They are stored with the entry, since the present state would not otherwise tell the safety net of them.
    """

    # Names that a secret character takes in the past, and that perhaps nobody has in the present.
    names: tuple[str, ...] = ()
    # By scene in the past, then by character: whether the character is secret in that scene from this entry on.
    scenes: dict[str, dict[str, bool]] = {}

    def apply(self, state: State) -> None:
        secrecy, in_scenes = state.secrecy, state.secrecy.in_scenes.copy()
        for scene, changes in self.scenes.items():
            toggles = in_scenes.get(scene, {})
            for who, is_secret in changes.items():
                toggles = with_toggle(toggles, who, is_secret, state.number)
            in_scenes[scene] = toggles
        names = tuple(sorted({*secrecy.former_names, *self.names}))
        state.secrecy = replace(secrecy, former_names=names, in_scenes=in_scenes)
