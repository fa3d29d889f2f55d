from vitae_ledger.ledger.rules.fights.turns import Turn as Turn  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import FightAction as FightAction  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import Join as Join  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import Scene as Scene  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import SceneBreak as SceneBreak  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import Session as Session  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import ends as ends  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import find_scene as find_scene  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import find_title as find_title  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import opens as opens  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import scene_of as scene_of  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.scenes import with_scene_title as with_scene_title  # FORWARD  # fmt: skip

EndsEveryScene = SceneBreak  # FORWARD
InAScene = FightAction  # FORWARD
titled = with_scene_title  # FORWARD
