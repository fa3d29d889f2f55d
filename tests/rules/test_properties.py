"""What holds in any chronicle, tried on the pure rules with seeded random play."""

import itertools
import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

import vitae_ledger as vitae
from tests.simulation.actions import NAMES, SETTINGS, START, newcomer, random_action
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.confirmations import reasons_to_confirm
from vitae_ledger.ledger.rules.dice import odds
from vitae_ledger.ledger.rules.events import TABLE, evolve
from vitae_ledger.ledger.rules.hearing import bind, decide, decide_first
from vitae_ledger.ledger.rules.overrides import overridden, preset
from vitae_ledger.ledger.rules.state import Clock, State

SEEDS = range(6)


def no_dice(pool):
    raise AssertionError("Time throws no dice.")


def random_rules(rng):
    settings = {key: rng.choice(values) for key, values in SETTINGS.items()}
    return overridden(preset(rng.choice(["v20", "house"])), settings)


def random_play(rng, steps):
    """The state before each action that the rules allow, the action as stored, its events, and the state after."""
    state = State(Clock(START), random_rules(rng))
    for number in range(steps):
        action = random_action(rng, list(state.names().values())) if number > 2 else newcomer(rng, NAMES[number])
        try:
            action.check()
            action, added = bind(action, state.names())
            added, events = decide_first(
                state, action, added, str(number), lambda n: tuple(rng.choices(range(1, 11), k=n))
            )
        except (vitae.Refusal, vitae.BadInput):
            continue
        before, state = state, evolve(state.copy(), events)
        yield before, (action, added), events, state


def after(state, *actions):
    for action in actions:
        state = evolve(state.copy(), decide_first(state, action, NOTHING_ADDED, "0", no_dice)[1])
    # A copy forgets who left in the last action.
    return state.copy()


def random_patient(rng):
    """One character in any plight, for random play seldom pays for a rest just before a long jump."""
    traits = {
        "kind": rng.choice(["vampire", "vampire", "ghoul", "mortal", "werewolf"]),
        "npc": rng.random() < 0.3,
        "max_blood": 20,
        "extra_boxes": rng.choice([[], [], ["bruised"]]),
    }
    track = "".join(rng.choices("*X/", k=rng.randint(0, 7)))
    rules = random_rules(rng)
    if short := rules.kinds[traits["kind"]].boxes:
        track = track[: len(short) + 1]
    state = after(State(Clock(START), rules), vitae.Add("Kit", traits, track=track))
    for action, chance in [
        (vitae.Fire("Kit", "torch", soak=0), 0.4),
        (vitae.Heal("Kit", "all"), 0.3),
        (vitae.Rest("Kit", rng.randint(1, 2)), 0.7),
        (vitae.Treat("Kit", rng.choice(["first-aid", "medical", "hospital"])), 0.5),
        (vitae.Advance(rng.randint(1, 23), "hours"), 0.5),
        (vitae.Adjust("Kit", blood=rng.randint(0, 3)), 0.7),
        (vitae.Condition("Kit", "paralyzed", lasts=rng.choice([None, None, "night", "scene"])), 0.3),
    ]:
        if rng.random() < chance:
            with suppress(vitae.Refusal):
                state = after(state, action)
    return state


@pytest.mark.parametrize("seed", SEEDS)
def test_marks_fit_their_boxes_and_points_their_pools(seed):
    for _, action, _, state in random_play(random.Random(seed), 400):
        for character in state.characters.values():
            track = character.track
            assert min(track.aggravated, track.lethal, track.bashing) >= 0, action
            assert track.marked <= character.boxes, action
            assert 0 <= character.blood <= character.blood_pool(state.rules).pool, action
            assert 0 <= character.willpower <= character.traits.willpower, action
            assert (character.vampire and not character.dead) or not (character.torpor or character.staked), action


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stored_action_comes_to_the_same_events_and_the_tables_come_first(seed):
    for state, action, events, _ in random_play(random.Random(seed), 300):
        assert decide(state, *action) == events
        assert events == sorted(events, key=lambda event: event.who != TABLE)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jump_is_as_many_single_nights(seed):
    rng = random.Random(seed)
    played = [state for *_, state in random_play(rng, 100)][::5]
    for state in played + [random_patient(rng) for _ in range(100)]:
        nights = rng.choice([2, 3, 8, 35])
        assert after(state, vitae.Advance(nights, "days")) == after(state, *[vitae.Night()] * nights)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jump_of_downtime_is_as_many_single_nights(seed):
    rng = random.Random(seed)
    for state in (random_patient(rng) for _ in range(60)):
        nights = rng.randint(2, 40)
        jump = after(state, vitae.Advance(nights, "days", downtime=True))
        assert jump == after(state, *[vitae.Night(downtime=True)] * nights)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jump_split_at_any_nights_ends_in_the_same_state(seed):
    rng = random.Random(seed)
    played = [state for *_, state in random_play(rng, 200)][::2]
    for state in played + [random_patient(rng) for _ in range(200)]:
        nights, hours, downtime = rng.choice([2, 5, 12, 45, 400]), rng.choice([0, 0, 7]), rng.random() < 0.3
        cuts = [0, *sorted(rng.sample(range(1, nights), rng.randint(1, min(4, nights - 1)))), nights]
        lengths = [(last - first, hours * (last == nights)) for first, last in itertools.pairwise(cuts)]
        jump = vitae.Advance(nights * 24 + hours, "hours", downtime=downtime)
        assert jump.length(state.clock.date) == (nights, hours)
        whole = after(state, jump)
        assert after(state, *(vitae.Advance(n * 24 + h, "hours", downtime=downtime) for n, h in lengths)) == whole

        # So do its parts when it is decided again, also for those whom a correction has freed.
        added = Added(unable=tuple(who for who in state.characters if rng.random() < 0.5))
        in_parts = state.copy()
        for length in lengths:
            evolve(in_parts, decide(in_parts, jump.part(*length), added))
        assert in_parts == evolve(state.copy(), decide(state, jump, added))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_jump_asks_first_exactly_when_one_of_its_nights_would(seed):
    def asks(state, action):
        return bool(reasons_to_confirm(state, action, decide_first(state, action, NOTHING_ADDED, "0", no_dice)[1]))

    rng = random.Random(seed)
    for patient in (random_patient(rng) for _ in range(60)):
        states = list(itertools.accumulate([vitae.Night()] * 12, after, initial=patient))
        first, nights = rng.randint(0, 6), rng.randint(2, 6)
        by_nights = any(asks(state, vitae.Night()) for state in states[first : first + nights])
        assert asks(states[first], vitae.Advance(nights, "days")) == by_nights


def test_a_jump_has_as_many_events_for_a_thousand_years_as_for_ten():
    rng = random.Random(0)
    for state in (random_patient(rng) for _ in range(100)):
        short, long = (decide(state, vitae.Advance(years, "years"), NOTHING_ADDED) for years in (10, 1000))
        assert list(map(type, short)) == list(map(type, long))


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_had_an_effect_was_offered(seed):
    for state, (action, _), _, then in random_play(random.Random(seed), 600):
        command = vitae.CATALOGUE[action.command]
        own_doing = command.takes_a_character and not getattr(action, "free", False)
        if own_doing and then.characters.get(action.who) != state.characters[action.who]:
            assert command.offered(state.characters[action.who], state), action


@pytest.mark.parametrize("seed", SEEDS)
def test_what_time_does_to_a_character_depends_on_nobody_else(seed):
    rng = random.Random(seed)
    for *_, state in random_play(rng, 100):
        jump = vitae.Advance(rng.randint(1, 400), "hours", downtime=rng.random() < 0.3)
        together = decide_first(state, jump, NOTHING_ADDED, "0", no_dice)[1]
        for who, character in state.characters.items():
            alone = decide_first(replace(state, characters={who: character}), jump, NOTHING_ADDED, "0", no_dice)[1]
            assert alone == [event for event in together if event.who in (TABLE, who)]


@pytest.mark.parametrize("pool", range(5))
def test_the_odds_are_the_share_of_all_throws_that_succeed(pool):
    throws = list(itertools.product(range(1, 11), repeat=pool))
    for difficulty in range(2, 11):
        wins = sum(sum(face >= difficulty for face in throw) > throw.count(1) for throw in throws)
        assert odds(pool, difficulty) == wins / len(throws)
