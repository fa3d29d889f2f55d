"""The projections' queries, against answers worked out from the entries."""

import datetime
import json
import random
import sqlite3
from contextlib import closing, contextmanager, suppress
from functools import partial

import pytest
import sqlalchemy
from msgspec.structs import replace

import vitae_ledger as v
from tests.benchmarks.projections import QUESTIONS
from tests.released import released_table
from tests.simulation.run import milestones_every
from tests.slow import slow_after
from tests.storage.ledgers import schema_of, sql
from vitae_ledger import scripts
from vitae_ledger.ledger.format.entries import AMENDING
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.events import SessionOpened, TimePassed
from vitae_ledger.ledger.rules.state import Torpor
from vitae_ledger.ledger.timeline.amendments import Amendments
from vitae_ledger.projections import health_track, projector
from vitae_ledger.projections.health_track import health_tracks
from vitae_ledger.projections.indexes import amendments, disclosures, texts
from vitae_ledger.projections.indexes.position import PositionTrackingRows
from vitae_ledger.projections.indexes.search import Search, find
from vitae_ledger.projections.runner import PROJECTIONS
from vitae_ledger.projections.tables import among, metadata
from vitae_ledger.projections.torpor_countdown import torpor_countdown

START = datetime.date(1999, 3, 1)
NAMES = ("Lucian", "Mara", "Vesna")


@contextmanager
def queries_of(chronicle):
    chronicle._open.refreshed()
    with chronicle._open.projector.reading() as connection:
        yield PositionTrackingRows(connection, chronicle.id)


@contextmanager
def asking(table):
    with v.Ledger(table.location) as ledger, queries_of(ledger.chronicle()) as rows:
        yield rows


@contextmanager
def statements():
    """The SQL that the projections send meanwhile."""
    sent = []

    def note(connection, cursor, statement, *_):
        sent.append(statement)

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", note)
    try:
        yield sent
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", note)


def found(rows, **search):
    return [entry for entry, _, _ in find(rows, Search(**search), 0, 10_000, 10_000, False)]


def play(chronicle, rng, steps):
    for name in NAMES:
        chronicle.record(v.Add(name, {"npc": True}))
    for _ in range(steps):
        who, other = rng.sample(NAMES, 2)
        entry = rng.randint(5, max(5, chronicle.entries))
        action = rng.choice(
            [
                v.Damage(who, 1, "blade"),
                v.Spend(who, 2),
                v.Feed(who, 1, other),
                v.SetTraits(who, {"secret": rng.random() < 0.5}),
                v.Night(),
                v.Advance(5, "days"),
                v.Session(),
            ]
        )
        on = START + datetime.timedelta(rng.randrange(20))
        moves = [(action, {})] * 4 + [(action, where) for where in ({"after": entry}, {"replace": entry}, {"on": on})]
        moves += [(v.Undo(entry), {}), (v.Redo(), {}), (v.Dispute(entry, "No"), {}), (v.Uphold(entry), {})]
        moves += [(v.Overturn(entry), {})]
        action, where = rng.choice(moves)
        with suppress(v.Refusal, v.BadInput):
            chronicle.record(action, yes=True, author=rng.choice(["Zoë", "sam"]), **where)
        if rng.random() < 0.3:
            chronicle.catch_up()


def bears_on(entry):
    revisions = entry.correction.revisions_after() if entry.correction else ()
    return {*entry.reviewed, *(revision.entry for revision in revisions)}


@pytest.mark.parametrize("seed", slow_after(1, range(2)))
def test_the_queries_agree_with_the_entries_of_a_random_chronicle(location, seed):
    rng = random.Random(seed)
    with milestones_every(4), v.Ledger(location) as ledger:
        ledger.begin("Test", date=START)
        chronicle = ledger.chronicle()
        play(chronicle, rng, 90)
        chronicle.verify()
        timeline, head = chronicle._open.timeline, chronicle.entries
        said = Amendments(timeline.stream, 0, head, head)
        entries = list(timeline.stream.entries(0, head))
        corrected = [said.corrected(entry) for entry in entries]
        secrets = {who: [] for who in ("2", "3", "4")}
        for number in range(5, head + 1):
            for who, character in timeline.seen_at(number).characters.items():
                if character.traits.secret != (secrets[who][-1][1] if secrets[who] else False):
                    secrets[who].append((number, character.traits.secret))
        present = timeline.present()

        with queries_of(chronicle) as rows:
            assert health_track.present(rows) == present
            assert health_track.present(rows).secrecy.characters == {
                who: tuple(n for n, _ in turns) for who, turns in secrets.items() if turns
            }
            assert found(rows, disputed=True) == [n for n in range(1, head + 1) if said.open_disputes(n)]
            assert found(rows, author="zoe") == [entry.number for entry in entries if entry.author == "Zoë"]
            for who in secrets:
                about = {c.entry.number for c in corrected if who in (*c.entry.subjects, *(e.who for e in c.events))}
                assert about <= set(found(rows, subjects=[who]))
            for kind in (TimePassed, SessionOpened):
                having = {c.entry.number for c in corrected if kind in map(type, c.events)}
                assert having <= set(found(rows, events=[kind.__name__, "Staked"]))

            dates = {entry: date for entry, date, _ in find(rows, Search(), 0, head + 1, head, True)}
            for one in corrected:
                if passed := [event.date for event in one.happened if isinstance(event, TimePassed)]:
                    assert dates[one.entry.number] == max(passed)
            for _ in range(10):
                since, until = sorted(rng.choices(list(dates.values()), k=2))
                within = {entry for entry, date in dates.items() if since <= date <= until}
                assert within <= set(found(rows, since=since, until=until))
                start, end = sorted(entry.place for entry in rng.sample(entries, 2))
                assert found(rows, places=(start, end)) == [e.number for e in entries if start <= e.place < end]
                after, upto = sorted(rng.sample(range(head), 2))
                page = [n for n in found(rows, subjects=["2"]) if after < n < upto][::-1][:3]
                assert [row[0] for row in find(rows, Search(subjects=["2"]), after, upto, 3, True)] == page
                wanted = set(range(after + 1, upto + 1))
                bearing = [e for e in entries if e.topic == AMENDING and bears_on(e) & wanted]
                wanted |= {e.number for e in bearing if e.reviewed}
                needed = {e.number for e in entries if e.correction and bears_on(e) & wanted}
                assert needed | {e.number for e in bearing} <= set(amendments.entries(rows, range(after + 1, upto + 1)))
                scattered = rng.sample(range(1, head + 1), 3)
                assert set(amendments.entries(rows, scattered)) >= {
                    m for n in scattered for m in amendments.entries(rows, [n])
                }


def test_the_tables_have_columns_that_anyone_can_query(any_table):
    any_table("add Lucian --blood 7 \n damage lucian 2 lethal \n torpor lucian \n status")
    columns = "name, kind, aggravated, lethal, bashing, blood, dead"
    assert sql(any_table.location, f"SELECT {columns} FROM health_tracks") == [("Lucian", "vampire", 0, 2, 0, 7, False)]
    query = "SELECT who, cause FROM torpor_countdown WHERE since = '1999-03-01' AND rises_on > since"
    assert sql(any_table.location, query) == [("2", "voluntary")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table_name", "changes", "line"),
    [
        ("health_tracks", {"lethal": 3, "aggravated": 1, "bashing": 1, "blood": 1, "willpower": 2}, "status"),
        ("health_tracks", {"staked": True, "name": "Other", "kind": "ghoul", "dead": True, "retired": True}, "status"),
        ("torpor_countdown", {"rises_on": "2030-01-02", "since": "1990-01-02", "cause": "hunger"}, "countdown"),
        ("awakening_history", {"outcome": "roused", "successes": 9, "dice": "4,4", "date": "1999-01-02"}, "awakenings"),
    ],
)
def test_an_overwritten_column_changes_the_answer_and_verify_finds_it(any_table, table_name, changes, line):
    any_table("add Lucian --blood 7 \n damage lucian 2 lethal \n torpor lucian \n advance 1 years --yes")
    any_table("awaken lucian --dice 2,2,2,2,2,2,2")
    sound = any_table(line)
    for column, value in changes.items():
        sql(any_table.location, f"UPDATE {table_name} SET {column} = ?", value)
        assert any_table(line) != sound, column
        assert table_name in any_table.fails("verify")
        any_table("rebuild")
        assert any_table(line) == sound


def test_an_answer_gives_the_very_value_of_a_column(table):
    table("add Lucian --blood 7 \n torpor lucian \n status")
    sql(table.location, "UPDATE health_tracks SET lethal = 3, blood = 1")
    sql(table.location, "UPDATE torpor_countdown SET rises_on = '2030-01-02'")
    lucian = table.character("lucian")
    assert (lucian["track"], lucian["blood"]) == ("XXX....", 1)
    assert "2030-01-02" in table.text("countdown")


@pytest.mark.parametrize("change", ["lethal = 99", "bashing = -1", "blood = 'much'", "kind = 'dragon'"])
def test_an_impossible_value_is_reported_as_damage(table, change):
    table("add Lucian \n status")
    sql(table.location, f"UPDATE health_tracks SET {change}")
    assert "`rebuild`" in table.fails("status", "storage")


def test_no_json_repeats_a_column(table):
    table("add Lucian --kind ghoul --blood 2 \n damage lucian 2 lethal \n add Mara \n torpor mara \n stake mara 5")
    table("retire mara \n status")
    for (sheet,) in sql(table.location, "SELECT sheet FROM health_tracks"):
        sheet = json.loads(sheet)
        assert sheet.keys().isdisjoint({"id", "track", "torpor", *health_tracks.columns.keys()})
        assert sheet["traits"].keys().isdisjoint({"name", "kind"})
    assert json.loads(sql(table.location, "SELECT setting FROM positions")[0][0]).keys().isdisjoint({"number", "date"})
    with asking(table) as rows:
        assert health_track.characters(rows, ["4"])["4"].torpor.cause == "voluntary"


def test_each_projection_has_a_table_of_its_own_and_torpor_has_a_column_for_each_field():
    projected = sorted(projection.table.name for projection in PROJECTIONS)
    assert projected == sorted(
        metadata.tables.keys() - {"positions", "journal_terms", "search_texts", "search_positions"}
    )
    assert torpor_countdown.columns.keys() == ["chronicle", "who", *Torpor.__struct_fields__]


def test_a_long_list_of_values_may_hold_backslashes_and_quotes(any_table):
    any_table("status")
    odd = "a\\b' 100%"
    with asking(any_table) as rows:
        listed = among(sqlalchemy.literal(odd), [odd, *map(str, range(200))])
        assert rows.values(sqlalchemy.select(listed)) == [True]


def test_a_released_ledger_is_backed_up_and_projected_at_its_first_read():
    table = released_table()
    assert len(table("status --all")["characters"]) == sql(table.location, "SELECT count(*) FROM health_tracks")[0][0]
    assert (schema_of(table.location), schema_of(f"{table.location}.schema-0002.bak")) == ("0005", "0002")


def test_any_text_comes_back_as_it_was_typed(any_table):
    text = "a\0b \\0 \\ 100% 'é夜\U0001f9db"
    with v.Ledger(any_table.location) as ledger:
        chronicle = ledger.chronicle()
        chronicle.record(v.Add(text, {"path": text, "secret": True}), author=text)
        chronicle.verify()
        with queries_of(chronicle) as rows:
            assert health_track.names(rows, ["2"]) == {"2": text}
            assert [change.value for change in texts.changes(rows, ["2"])] == ["", text]
            assert found(rows, author=fold(text)) == [2]


def test_the_retired_are_found_by_a_word_of_their_name_and_the_erased_keep_theirs(any_table):
    any_table("add 'Zoë Ash' \n add Ash \n add Thug --count 2 \n scene \n retire zoe \n add Slip \n undo")
    with asking(any_table) as rows:
        for typed, meant in {"ash": ["2"], "zoe ash": ["2"], "thug 2": ["4.2"], "slip": [], "": []}.items():
            assert [character.id for character in health_track.retired_called(rows, typed.split())] == meant
        assert health_track.characters(rows, ["2", "3", "7"]).keys() == {"2", "3"}
        assert health_track.names(rows, ["7", *map(str, range(100, 40_000))]) == {"7": "Slip"}
        assert health_track.present(rows, with_retired=True).gone.keys() == {"2", "4", "4.2"}


def test_texts_follow_corrections(any_table):
    any_table("add Mara --player Kim \n condition mara cursed \n condition mara cursed --clear")
    any_table("set mara --path Night --after 2 --yes \n undo 4 --yes")
    with asking(any_table) as rows:
        assert [(one.slot, one.value, one.entry, one.stands) for one in texts.changes(rows, ["2"])] == [
            ("rules", "", 1, True),
            ("player", "Kim", 2, True),
            ("path", "Night", 5, True),
            ("condition", "cursed", 3, True),
            ("cleared", "cursed", 4, False),
        ]


def test_a_very_long_place_fits_the_indexes(any_table):
    """In format 1, a place grew with each `--after` of a chain."""
    place = (1, *random.Random(0).sample(range(2, 10**9), 900))
    with v.Ledger(any_table.location) as ledger:
        chronicle = ledger.chronicle()
        timeline = chronicle._open.timeline

        def record_there():
            chronicle.record(v.Night())
            entry, state = timeline.entry(2), timeline.present()
            timeline.roll_back(1)
            timeline.append(replace(entry, put_at=place), state)

        ledger.atomically(record_there)
        chronicle.catch_up()
    assert sql(any_table.location, "SELECT length(place) FROM calendar WHERE entry = 2") == [(9010,)]


def test_an_up_to_date_read_writes_nothing_and_catching_up_only_what_changed(table):
    table("add Lucian \n add Mara \n status")
    with v.Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        with statements() as sent:
            chronicle.catch_up()
        assert [statement.split()[0] for statement in sent] == ["SELECT"]
        chronicle.record(v.Spend("Lucian", 1))
        with statements() as sent:
            chronicle.catch_up()
    written = [words[1 if words[0] == "UPDATE" else 2] for words in map(str.split, sent[3:])]
    assert written == ["positions", "health_tracks", "journal", "journal_terms"]


def test_a_query_that_meets_newer_entries_brings_the_history_along(any_table):
    any_table("add Lucian \n status")
    with v.Ledger(any_table.location) as ledger:
        chronicle = ledger.chronicle()
        chronicle.catch_up()
        any_table("add Mara \n status")
        with chronicle._open.projector.reading(again=True) as connection:
            assert health_track.names(PositionTrackingRows(connection, chronicle.id)) == {"2": "Lucian", "3": "Mara"}
        assert chronicle._open.timeline.head == 3


@pytest.mark.parametrize("lagging", [False, True])
def test_a_read_in_a_transaction_copies_nothing_holds_still_and_leaves_no_trace(any_table, monkeypatch, lagging):
    monkeypatch.setattr(projector, "_COST_OF_A_ROLLBACK", 0)
    any_table("add Lucian --blood 9 \n" + "turn \n" * 20 + "status \n" + "turn" * lagging)
    with v.Ledger(any_table.location) as ledger:
        chronicle = ledger.chronicle()

        def blood():
            with queries_of(chronicle) as rows:
                return health_track.present(rows).characters["2"].blood

        def work():
            with statements() as sent:
                assert blood() == 9
                chronicle.record(v.Spend("Lucian", 1))
                assert blood() == 8
            assert not any("CREATE" in statement for statement in sent)
            assert any_table.character("lucian")["blood"] == 9
            any_table("adjust lucian --blood 2 \n status")
            assert blood() == 8
            raise InterruptedError

        with pytest.raises(InterruptedError):
            ledger.atomically(work)
        assert blood() == 2
    any_table("verify")


def test_an_up_to_date_read_goes_on_while_another_holds_the_write_lock(table):
    table("add Lucian \n status")
    with closing(sqlite3.connect(table.location, isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert table.character("lucian")["name"] == "Lucian"


def test_a_healed_track_is_the_same_however_the_projections_came_by_it(any_table):
    any_table("add Lucian \n status \n damage lucian 1 lethal \n heal lucian \n add Mara \n status \n verify")
    any_table("rebuild \n verify")


def test_requests_and_disputes_are_listed_until_they_are_settled(any_table):
    any_table("add Mara --player Kim --blood 2 \n seat Kim \n seat Lee")
    any_table("feed mara 1 --seat kim \n feed mara 2 --seat kim \n dispute 2 Wrong --seat lee")
    for line, pending, disputed in [
        ("status", [5, 6], [2]),
        ("approve 5 \n uphold 2", [6], []),
        ("decline 6 \n undo 9 --yes", [], [2]),
        ("overturn 2 --yes", [], []),
        ("redo --yes", [], [2]),
        ("undo 8 --yes \n undo 7 --yes", [5], []),
    ]:
        any_table(line)
        waiting = [entry["entry"] for entry in any_table("log --pending")["entries"]]
        with asking(any_table) as rows:
            assert (waiting, found(rows, disputed=True)) == (pending, disputed), line
    with asking(any_table) as rows:
        assert [found(rows, seat=seat) for seat in ("kim", "lee")] == [[5, 6], [7]]
        assert found(rows, author="kim") == [5, 6, 8]
    any_table("verify")


def test_only_the_disclosures_that_stand_and_overlap_are_given(any_table):
    any_table("note a \n note b \n note c \n reveal 2-4 --yes \n hide 3 \n hide 4 \n undo --yes")
    with asking(any_table) as rows:
        assert disclosures.overlapping(rows, 3, 9) == [(5, 2, 4, True), (6, 3, 3, False)]
        assert disclosures.overlapping(rows, 4, 4) == [(5, 2, 4, True)]


def test_a_jump_with_an_entry_inside_it_is_dated_by_its_last_part(any_table):
    any_table("add Mara --npc \n advance 10 days \n status \n spend mara 1 --on 1999-03-04 --yes")

    def days(**search):
        with asking(any_table) as rows:
            return {entry: date.day for entry, date, _ in find(rows, Search(**search), 2, 5, 9, False)}

    assert days() == {3: 11, 4: 4}
    assert 3 in days(since=datetime.date(1999, 3, 11))
    any_table("advance 2 days --replace 3 --yes \n verify")
    assert days()[4] == 3


@pytest.mark.slow
def test_no_query_does_more_work_in_a_longer_chronicle_with_more_retired(table):
    def steps():
        counts = {}
        with v.Ledger(table.location) as ledger, queries_of(chronicle := ledger.chronicle()) as rows:
            connection, head = rows.connection.connection.driver_connection, chronicle.entries
            for name, question in QUESTIONS.items():
                taken = []
                connection.set_progress_handler(partial(taken.append, None), 1)
                question(rows, head)
                counts[name] = len(taken)
        return counts

    def play_on(chronicle, entries):
        for _ in range(entries // 5):
            for action in (v.Add("Thug", count=2), v.Regain("Lucian", 1), v.Note("Quiet"), v.Night(), v.Session()):
                chronicle.record(action, yes=True)

    table("add Lucian --npc \n add Mara --npc \n add Rare \n retire rare")
    with v.Ledger(table.location) as ledger:
        ledger.atomically(partial(play_on, ledger.chronicle(), 500))
        short = steps()
        ledger.atomically(partial(play_on, ledger.chronicle(), 1500))
    assert {name: count for name, count in steps().items() if count > 1.2 * short[name] + 200} == {}


def test_postgres_counts_the_rows_after_a_bulk_write(postgres_url, monkeypatch):
    import psycopg

    monkeypatch.setattr("vitae_ledger.projections.projector._ENTRIES_TO_ANALYSE", 3)
    with v.Ledger(postgres_url) as ledger, psycopg.connect(postgres_url, autocommit=True) as connection:
        ledger.begin("Test")
        chronicle = ledger.chronicle()
        for write, rows in ((chronicle.catch_up, 5), (chronicle.rebuild, 9)):
            for _ in range(4):
                chronicle.record(v.Turn())
            write()
            assert connection.execute("SELECT reltuples FROM pg_class WHERE relname = 'journal'").fetchone() == (rows,)


def test_a_read_of_entries_that_were_rolled_back_leaves_no_trace_for_the_next(table, monkeypatch):
    monkeypatch.setattr(projector, "_COST_OF_A_ROLLBACK", 0)
    table("add Mara \n turn \n turn \n turn \n status")
    with v.Ledger(table.location) as ledger:
        assert scripts.run_script(ledger, "spend Mara 1\nstatus", dry_run=True).differences
        assert ledger.chronicle().awakenings(at=3, as_seen=True) == []
