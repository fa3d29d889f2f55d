"""The one way in: the catalogue, refusals, confirmations and keys."""

import pytest

import vitae_ledger as vitae
from vitae_ledger.ledger.corrections.proposer import Proposer


@pytest.fixture
def any_table(prepare):
    return prepare("add Mara \n damage mara 1 blade \n heal mara \n turn")


@pytest.fixture
def chronicle(any_table):
    with vitae.Ledger(any_table.location) as ledger:
        yield ledger.chronicle()


@pytest.mark.parametrize(
    ("action", "options"),
    [(vitae.Undo(3), {}), (vitae.Undo(5), {"reason": "another"}), (vitae.Undo(5), {"author": "Kim"})],
)
def test_a_confirmation_holds_only_for_what_was_previewed(chronicle, action, options):
    token = chronicle.record(vitae.Undo(5), dry_run=True).token
    with pytest.raises(vitae.NeedsConfirmation) as asked:
        chronicle.record(action, confirmed=token, **options)
    assert (asked.value.code, chronicle.entries) == ("not_previewed", 5)
    assert chronicle.record(vitae.Undo(5), confirmed=token).entry == 6


def test_a_confirmation_holds_only_for_its_person_and_state(chronicle):
    for name in ("Kim", "Lee"):
        chronicle.record(vitae.Seat(name, storyteller=True))
    token = chronicle.as_seat("Kim").record(vitae.Undo(3), dry_run=True).token
    with pytest.raises(vitae.NeedsConfirmation, match="not what was previewed"):
        chronicle.as_seat("Lee").record(vitae.Undo(3), confirmed=token)
    chronicle.record(vitae.Turn())
    with pytest.raises(vitae.NeedsConfirmation, match="moved on"):
        chronicle.as_seat("Kim").record(vitae.Undo(3), confirmed=token)


def test_confirming_a_preview_does_not_work_the_correction_out_again(chronicle, monkeypatch):
    with pytest.raises(vitae.NeedsConfirmation) as asked:
        chronicle.record(vitae.Undo(3))
    monkeypatch.delattr(Proposer, "propose_correction")
    assert chronicle.record(vitae.Undo(3), confirmed=asked.value.preview.token).voided == [4]
    assert chronicle.verify()[0] == 6


def test_a_key_sent_again_gives_the_first_outcome_also_after_a_restart(chronicle, any_table):
    blow = vitae.Damage("mara", 4, "blade", soak="roll")
    first = chronicle.record(blow, key="tap-1")
    chronicle.record(vitae.Turn())
    with vitae.Ledger(any_table.location) as restarted:
        assert restarted.chronicle().record(blow, key="tap-1") == first
    with pytest.raises(vitae.Refusal) as refusal:
        chronicle.record(vitae.Turn(), key="tap-1")
    assert (refusal.value.code, chronicle.entries) == ("key_reused", 7)


def test_a_key_is_not_spent_by_a_question_or_shared_between_seats(chronicle):
    with pytest.raises(vitae.NeedsConfirmation):
        chronicle.record(vitae.Undo(3), key="k")
    assert chronicle.record(vitae.Undo(3), key="k", yes=True).entry == 6
    chronicle.record(vitae.Seat("Ana"))
    ana = chronicle.as_seat("Ana")
    assert [ana.record(vitae.Note("mine"), key="k").entry for _ in range(2)] == [8, 8]


@pytest.mark.parametrize(
    "action",
    [
        vitae.Stake("mara", 3, roll=0, attack=5),
        vitae.Unstake("mara", roll=(5,), strength=1),
        vitae.Awaken("mara", roll=0, force=True),
        vitae.Undo(3, session=1),
    ],
)
def test_the_library_refuses_what_the_terminal_does(chronicle, action):
    with pytest.raises(vitae.BadInput) as refusal:
        chronicle.record(action)
    assert refusal.value.code == "conflicting_fields"


def test_each_front_end_words_a_refusals_remedy(chronicle):
    with pytest.raises(vitae.Refusal) as refusal:
        chronicle.record(vitae.Damage("mara", 1, "claws", soak=1))
    error = refusal.value
    assert "soak-bonus" in error.fields and "--" not in str(error)
    assert "the Soak-Bonus box" in error.worded(vitae.Terms(field=lambda name: f"the {name.title()} box"))


def test_a_character_named_by_id_is_followed_through_a_rename(chronicle):
    mara = vitae.by_id(chronicle.status().characters[0].id)
    chronicle.record(vitae.SetTraits(mara, {"name": "Vera"}))
    chronicle.record(vitae.Add("Mara"))
    assert chronicle.record(vitae.Damage(mara, 1, "blade", attacker=vitae.by_id("7"))).headline == (
        "Vera is hit: 1 blade, from Mara"
    )


def test_an_entry_says_which_way_it_came(chronicle):
    chronicle.record(vitae.Turn())
    assert [entry.via for entry in chronicle.log(limit=2)] == ["terminal", "library"]


@pytest.mark.parametrize(
    "command", [c for c in vitae.CATALOGUE.values() if not c.from_file and c.name != "redo"], ids=lambda c: c.name
)
def test_the_catalogue_gives_a_field_for_each_value_of_an_action(command):
    reached = {field.attribute.partition(".")[0] for field in command.fields}
    from_parsing = {"degrees", "height", "unit", "entry", "entries"}
    for_front_ends = {"by_player", "discord"} | (
        {"scene", "session", "keep_time"} if command.name == "overturn" else set()
    )
    assert set(command.action.__struct_fields__) - reached <= from_parsing | for_front_ends
    assert command.action.__struct_config__.tag == command.name


def test_the_typed_traits_are_those_of_a_sheet():
    assert set(vitae.TraitValues.__annotations__) == set(vitae.Traits.__struct_fields__)


def test_a_jump_lists_only_the_characters_whom_it_changes(chronicle):
    chronicle.record(vitae.Add("Tom", {"kind": "mortal"}))
    chronicle.record(vitae.Damage("Tom", 3, "blade"))
    day = vitae.Advance(1, "days", downtime=True)
    assert "Tom" in [view.name for view in chronicle.record(day, yes=True).characters]
    second = chronicle.record(day, yes=True)
    assert "HealingProgressed" in [type(event).__name__ for event in second.events]
    assert (second.characters, second.before) == ([], [])
