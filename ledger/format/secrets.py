"""The secrets that an entry begins in the past. They are stored, so that the state knows them with no search."""

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.rules.state import State, turned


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
