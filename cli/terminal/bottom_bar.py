"""The tracks at the bottom of the shell: those in a fight, or else the player characters first."""

from vitae_ledger import AnyView, Handle, Status
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.wording.characters import in_brief
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.reads import clock

_MOST_SHOWN = 8


def _in_the_fight(status: Status, *, for_a_player: bool) -> list[AnyView]:
    """A side scene's whole cast. In the main one, whoever has rolled initiative, attacked or been hit, and extras."""
    fights = {scene.title for scene in status.scenes if scene.turn and not scene.past}

    def takes_part(view: AnyView) -> bool:
        # A player is not told who has been hit, so the wounds of those whom they see whole stand in for that.
        return bool(view.engaged or view.extra or (for_a_player and view.kind and view.track.strip(".")))

    return [v for v in status.characters if (v.scene in fights if v.scene else status.turn and takes_part(v))]


def bottom_bar(handle: Handle) -> str:
    status = handle.status()
    fighting = _in_the_fight(status, for_a_player=not handle.sees_everything)
    chosen = sorted(fighting or status.characters, key=lambda view: view.npc is not False)
    # In the order of `status`, so that a line does not jump about as the blows fall.
    shown = {view.id for view in chosen[:_MOST_SHOWN]}
    lines = [in_brief(view) for view in status.characters if view.id in shown]
    more = len(status.characters) - len(shown)
    rest = [Line(f"... and {more} more: see `status`", "quiet")] if more else []
    return "\n".join(drawn([*clock(status)[: 2 if status.order else 1], *lines, *rest]))
