import json
from pathlib import Path

import pytest

import vitae_ledger as vitae
from vitae_ledger import files

ROSTER = """\
Name,Kind,Player,Generation,Stamina,Blood,Bashing,Lethal,Aggravated
Anton Brel,vampire,Kim,9,3,6,1,2,0
Renée Sauvé,,,,4,,,,1
Big Jo,ghoul,,,2,1,0,0,0
"""
RIGHT = [
    ("Anton Brel", "vampire", "Kim", 9, 3, 6, "XX/...."),
    ("Renée Sauvé", "vampire", "", 13, 4, 10, "*......"),
    ("Big Jo", "ghoul", "", 13, 2, 1, "......."),
]
HEADER, *ROWS = ROSTER.splitlines()


def write(content):
    Path("roster.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "import roster.csv"


def fields(character, keys):
    return tuple(character[key] for key in keys.split())


def each_line(change):
    return "".join(f"{change(line)}\n" for line in ROSTER.splitlines())


SAVED = {
    "clean": ROSTER,
    "byte-order mark": ROSTER.encode("utf-8-sig"),
    "UTF-16 and tabs": ROSTER.replace(",", "\t").encode("utf-16"),
    "UTF-32": ROSTER.encode("utf-32"),
    "Windows and semicolons": ROSTER.replace(",", ";").replace("\n", "\r\n"),
    "unticked boxes below": each_line(lambda line: f"{line},{'NPC' if line == HEADER else 'FALSE'}")
    + ",,,,,,,,,FALSE\n" * 900,
    "unticked boxes in a column of one's own": "Met," + ROSTER.replace("\n", "\nFALSCH,"),
    "usual headings": ROSTER.replace(HEADER, "Full name,Kind,Played by,Gen.,Sta,Blood Pool,Bash,Lethal damage,Agg"),
    "old Mac line ends": ROSTER.replace("\n", "\r"),
    "separator line": "sep=;\n" + ROSTER.replace(",", ";"),
    "title": "Our coterie, 1999\n\n" + ROSTER,
    "details that have a Name too": "Name,Chicago\nSaved,Monday\n" + ROSTER,
    "empty rows": ROSTER.replace("\n", "\n,,,,\n   \n"),
    "a whole sheet of empty rows": ROSTER + ",,,,,,,,\n" * 1_000_000,
    "capitals": ROSTER.replace(HEADER, HEADER.upper()).replace("ghoul", "Ghoul"),
    "spaces": ROSTER.replace(",", " , ").replace("Big Jo", "Big\u00a0Jo"),
    "separate accents": ROSTER.replace("é", "e\u0301"),
    "all quoted": each_line(lambda line: ", ".join(f'"{cell}"' for cell in line.split(","))),
    "columns reversed": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "numbers dressed up": ROSTER.replace("9,3,6,1", "9th,●●●○○,6.0,1.0E+00"),
    "dashes for empty": ROSTER.replace("ghoul,,", "ghoul,-,-"),
    "totals": ROSTER + "Total,,,9,9,7,1,2,1\n",
    "header again": "\n".join([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "comment": ROSTER + "# more next week\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_roster_gives_the_same_characters_however_it_was_saved(table, way):
    assert table(write(SAVED[way]))["entry"] == 2
    everyone = table("status")["characters"]
    assert [fields(one, "name kind player generation stamina blood track") for one in everyone] == RIGHT


def test_every_option_of_add_is_a_column(table):
    table(
        write(
            "name,HUMANITY,Path,Fortitude,Strength,Appearance,Courage,Willpower,Willpower left,Armor,max-blood,"
            "per_turn,Extra boxes,Embraced,NPC,Secret,Track,--blood,Self-Control,Open,Offstage\n"
            'Ada,5,Path of Night,1,4,0,2,8,3,2,22,5,"Bruised, hurt",1850,x,TRUE,*x/,17,4,yes,no\n'
        )
    )
    table(
        "add Twin --humanity 5 --path 'Path of Night' --fortitude 1 --strength 4 --appearance 0 --courage 2 "
        "--willpower 8 --willpower-left 3 --armor 2 --max-blood 22 --per-turn 5 --extra-boxes bruised,hurt "
        "--embraced 1850 --npc --secret --track *X/ --blood 17 --self-control 4 --open --onstage"
    )
    ada, twin = table("status")["characters"]
    assert json.dumps(ada | {"id": ""}).replace("Ada", "Twin") == json.dumps(twin | {"id": ""})
    assert fields(ada, "track blood max_blood willpower secret") == ("*X/......", 17, 22, 3, True)


def test_pc_and_public_are_the_opposites_of_npc_and_secret(table):
    table(write("Name,PC,Public\nAda,no,no\nBo,yes,yes\n"))
    assert [fields(one, "npc secret") for one in table("status")["characters"]] == [(True, True), (False, False)]


def test_only_the_name_is_required(table):
    table(write("Name\nAda\nBo\n"))
    assert fields(table.character("Bo"), "kind blood track") == ("vampire", 10, ".......")


def test_the_answer_says_what_was_read_and_what_was_passed_over(table):
    line = write("Our coterie\nName,Sect,Stamna,Armor,\nAda,Brujah,4,1,stray\n")
    answer = table(f"{line} --dry-run")
    assert answer["read"] == ["Ada (row 3): armor 1."]
    assert answer["passed_over"] == [
        "Unknown columns: Sect, Stamna (did you mean Stamina?).",
        "Columns with no name: column 5.",
        "Rows that are not characters: row 1 ('Our coterie').",
    ]
    assert "Read: Ada (row 3): armor 1.\nPassed over: Unknown columns: Sect" in table.text(line)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name,Stamina\nAda,2\n\nBo,lots", "row 4, column Stamina: 'lots' is not a whole number"),
        ("Name,Stamina\nAda,2.5", "row 2, column Stamina: '2.5'"),
        ("Name,Max blood\nAda,1.000", "row 2, column Max blood: '1.000'"),
        ("Name,Stamina\nAda,11", "row 2: stamina cannot be 11"),
        ("Name,Lethal\nAda,-1", "row 2: lethal cannot be -1"),
        ("Name,Lethal\nAda,900", "row 2: Ada has 900 wounds"),
        ("Name,Kind\nAda,vampyre", "Did you mean vampire?"),
        ("Name,NPC\nAda,maybe", "row 2, column NPC: 'maybe' is neither yes nor no"),
        ("Name,PC\nAda,x\nBo,", "row 3, column PC"),
        ("Name,Path\nAda,6", "Its rating goes in the column Humanity"),
        ("Name,Track\nAda,XO", "row 2, column Track: 'XO' is no health track"),
        ("Name,Track,Lethal\nAda,XX,1", "row 2: The Track has 2 lethal, but that column says 1"),
        ("Name,Count\nAda,1\nThug,4", "row 3: A roster cannot hold a Count"),
        ("Name,Stamina\n,3", "row 2, column Name: It is empty"),
        ("Name\n#REF!", "row 2, column Name: '#REF!' is a spreadsheet's error"),
        ("Name\n\u200b\u2060", "is no name"),
        ("Name\n\u3164", "can be seen"),
        ("Name\n'\u200b", "can be seen"),
        ("Name,NPC\n,TRUE", "row 2, column Name: It is empty"),
        ("Name\nZo\ufffd", "has lost a letter"),
        ("Name\nZoë\nZOE", "row 3: ZOE is listed twice: see also row 2"),
        ("Name,Stamina\nVane, Lucian,3", "row 2: It has 3 cells, but there are 2 columns"),
        ("Name,Stamina\nAda;3", "row 2: Its cells are not separated by ','"),
        ('Name,Stamina\n"Ada,3\nBo,2', "row 2 is not valid CSV"),
        ("Name,Blood,blood\nAda,1,2", "row 1: Columns 2 (Blood) and 3 (blood) say the same thing"),
        ("Who,Stamina\nAda,3", "a column called Name"),
        ("Name,Stamina\n", "no characters"),
        ("", "is empty"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
    ],
)
def test_what_cannot_be_understood_is_named_by_row_and_cause(table, content, cause):
    assert cause in table.fails(write(content), "usage")
    assert table("status")["characters"] == []


@pytest.mark.parametrize("column", ["Blood", "Lethal", "Willpower left"])
def test_one_character_whom_the_rules_refuse_is_named_and_nobody_is_added(table, column):
    assert table.fails(write(f"Name,{column}\nAda,1\nBo,11\n")).startswith("Bo")
    assert table("status")["characters"] == []


HOSTILE = {
    "20 MB": lambda: "Name\n" + "a" * 21 * 2**20,
    "1,000 characters": lambda: "Name\n" + "".join(f"Thug{n}\n" for n in range(1_000_000)),
    "100,000 rows": lambda: "Name\n" + "\n" * 200_000 + "Ada",
    "16,384 columns": lambda: "Name\nAda" + "," * 20_000 + "x",
    "field limit": lambda: "Name\n" + "a" * 1_000_000,
    "limit is 200": lambda: "Name\n" + "a" * 201,
    "9 figures": lambda: "Name,Blood\nAda," + "9" * 1_000,
}


@pytest.mark.parametrize("limit", HOSTILE)
def test_a_roster_past_a_limit_is_refused_with_that_limit(table, limit):
    assert limit in table.fails(write(HOSTILE[limit]()), "usage")


def test_a_missing_file_and_a_folder_cannot_be_read(table):
    assert "cannot be read" in table.fails("import nowhere.csv", "usage")
    assert "cannot be read" in table.fails("import .", "usage")


def test_a_name_already_in_the_chronicle_is_refused_without_update(table):
    table("add 'renee sauve'")
    assert "--update" in table.fails(write(ROSTER))


def test_update_brings_what_the_file_states_back_to_nothing_and_adds_newcomers(table):
    table("add Ada --fortitude 2 --armor 3 --extra-boxes hurt --track XXXXXX/ --npc")
    columns = "Name,Fortitude,Armor,Extra boxes,Track,Blood,Willpower left,NPC"
    table(write(f"{columns}\nADA,0,0,none,.......,0,0,no\nBo") + " --update")
    ada = table.character("Ada")
    assert fields(ada, "name fortitude armor track blood willpower npc") == ("Ada", 0, 0, ".......", 0, 0, False)
    assert table.character("Bo")["blood"] == 10


def test_update_leaves_alone_what_has_no_column(table):
    table("add Ada --generation 8 --stamina 4 --blood 3 --track *XX/")
    table(write("Name,Lethal\nAda,1\n") + " --update")
    assert fields(table.character("Ada"), "generation stamina blood track") == (8, 4, 3, "*X/....")


def test_update_takes_an_empty_cell_for_the_default(table):
    table("add Ada --armor 2 --blood 3 --willpower-left 1 --track XX")
    table(write("Name,Generation,Willpower,Armor,Blood,Willpower left,Lethal\nAda,8,7,,,,\n") + " --update")
    assert fields(table.character("Ada"), "armor blood willpower track") == (0, 15, 7, ".......")


def test_an_update_is_one_entry_that_can_be_undone(table):
    table("add 'Anton Brel' --blood 2")
    before = table("status")["characters"]
    assert table(write(ROSTER) + " --update")["entry"] == 3
    table("undo --yes")
    assert table("status")["characters"] == before


@pytest.fixture
def chronicle(table):
    with vitae.Ledger(table.location) as ledger:
        yield ledger.chronicle()


def imported(chronicle, text, **options):
    return files.import_characters(chronicle, text.encode(), **options)


def test_the_library_imports_bytes_under_the_name_that_it_is_given(chronicle):
    outcome = imported(chronicle, "Name,Sect,Blood\nAda,Brujah,4\n", name="upload.csv", author="Kim")
    assert (outcome.headline, outcome.read) == ("Import of 1 character from upload.csv", ["Ada (row 2): blood 4."])
    assert [remark.text for remark in outcome.passed_over] == ["Unknown columns: Sect."]
    assert chronicle.show(outcome.entry).author == "Kim"
    assert imported(chronicle, "Name\nBo").headline == "Import of 1 character"
    with pytest.raises(vitae.BadInput, match=r"upload\.csv, row 2, column Blood"):
        imported(chronicle, "Name,Blood\nCy,lots", name="upload.csv")


@pytest.mark.parametrize(
    ("encoding", "name", "misread"),
    [
        ("cp1251", "Ольга", "Îëüãà"),
        ("mac-roman", "Zoë", "Zo\u2018"),
        ("cp1250", "Łucja", "£ucja"),
        ("cp1252", "Zoë", "Zoë"),
    ],
)
def test_text_that_is_not_utf8_is_shown_and_asked_about_unless_its_encoding_is_given(
    chronicle, encoding, name, misread
):
    data = f"Name;Player\r\n{name};Kim\r\n".encode(encoding)
    with pytest.raises(files.AmbiguousText, match=misread) as asked:
        files.import_characters(chronicle, data)
    assert (asked.value.exit_code, asked.value.samples, chronicle.names) == (3, [misread], [])
    assert files.import_characters(chronicle, data, yes=True, dry_run=True).characters[0].name == misread
    files.import_characters(chronicle, data, encoding=encoding)
    assert chronicle.names == [name]


def test_the_terminal_asks_about_an_encoding_or_is_given_one(table):
    line = write("\n".join(["Name", "Ольга"]).encode("cp1251"))
    assert "Îëüãà. If that is right, give --yes" in table.fails(line, "confirm")
    assert table(f"{line} --encoding cp1251")["characters"][0]["name"] == "Ольга"


def test_a_byte_order_mark_settles_the_encoding():
    assert files.read_text("Zoë".encode("utf-8-sig"), encoding="cp1251") == "Zoë"


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("Hélène".encode("mac-roman"), {"yes": True}, "not valid cp1252, at byte 4"),
        (b"\xff\xfeA", {}, "not valid utf-16"),
        (b"Ada", {"encoding": "klingon"}, "no encoding called 'klingon'"),
        (b"Ada", {"encoding": "hex"}, "no encoding called 'hex'"),
        (b"PK\x03\x04\x00\xe9", {"yes": True}, "not a text file"),
    ],
)
def test_a_wrong_encoding_is_refused(data, options, cause):
    with pytest.raises(vitae.BadInput, match=cause):
        files.read_text(data, **options)


@pytest.mark.parametrize(
    "pair", ["WAHR FALSCH", "VRAI FAUX", "VERDADERO FALSO", "PRAWDA FAŁSZ", "ИСТИНА ЛОЖЬ", "DOĞRU YANLIŞ", "Sí No"]
)
def test_boxes_are_read_in_the_spreadsheets_language(chronicle, pair):
    outcome = imported(chronicle, "Name;NPC\nAda;{0}\nBo;{1}\n;{1}\n".format(*pair.split()))
    assert [(one.name, one.npc) for one in outcome.characters] == [("Ada", True), ("Bo", False)]


def test_a_storytellers_seat_imports_and_a_players_is_refused_before_the_file_is_read(table, chronicle):
    table("seat Kim --storyteller\nseat Ana")
    assert chronicle.show(imported(chronicle.as_seat("Kim"), "Name\nAda", update=True).entry).author == "Kim"
    with pytest.raises(vitae.Refusal, match="Only a Storyteller"):
        files.import_characters(chronicle.as_seat("Ana"), "nowhere.csv")


def test_a_character_may_be_called_no(chronicle):
    assert imported(chronicle, "Name,NPC\nNo,FALSE\n").characters[0].name == "No"


def test_an_empty_cell_leaves_open_and_offstage_to_the_kind_of_character(chronicle):
    outcome = imported(chronicle, "Name,Closed,Onstage\nAda,yes,yes\nBo,no,no\nCy,,\n")
    stated = [(one.traits.open, one.traits.offstage) for one in outcome.characters]
    assert stated == [(False, False), (True, True), (None, None)]


def test_a_usual_heading_gives_way_to_the_columns_own_name(chronicle):
    outcome = imported(chronicle, "Name,Blood Pool,Blood,Humanity/Path\nAda,10,4,5\n")
    assert outcome.read == ["Ada (row 2): blood 4, humanity 5."]
    assert outcome.passed_over[0].text == "Unknown columns: Blood Pool (did you mean Max blood?)."


@pytest.mark.parametrize(
    ("heading", "meant"),
    [
        ("Will", "Willpower"),
        ("Blod pool", "Blood"),
        ("Courage (dots)", "Courage"),
        ("Self ctrl", "Self control"),
        ("Sect", ""),
    ],
)
def test_any_other_near_miss_gets_a_suggestion(chronicle, heading, meant):
    (remark,) = imported(chronicle, f"Name,{heading}\nAda,3\n").passed_over
    assert remark.text == f"Unknown columns: {heading}{meant and f' (did you mean {meant}?)'}."


@pytest.mark.parametrize(
    ("column", "named"), [("Blood", "'Max blood'"), ("Lethal", "'Extra boxes'"), ("Generation", "'Per turn'")]
)
def test_a_refusal_names_columns_and_not_the_options_of_add(table, column, named):
    message = table.fails(write(f"Name,{column}\nAda,20\n"))
    assert named in message
    assert "--" not in message


def test_a_near_miss_is_not_lost_among_many_unknown_columns(chronicle):
    (remark,) = imported(chronicle, f"Name,{'Notes,' * 30}Stamna\nAda").passed_over
    assert remark.text.startswith("Unknown columns: Stamna (did you mean Stamina?), Notes")


def test_a_roster_brings_the_traits_of_a_fight(table):
    roster = "Name,Dex,Wits,Celerity,Pot,Brawl,Melee,Firearms,Athletics,Boxes,Lethal\nRex,4,3,2,1,5,4,3,2,Hurt+mauled,2"
    assert table(write(roster))["passed_over"] == []
    keys = "dexterity wits celerity potence brawl melee firearms athletics track level"
    assert fields(table.character("Rex"), keys) == (4, 3, 2, 1, 5, 4, 3, 2, "XX.", "mauled")
    assert "row 2, column Boxes: '7' is a number" in table.fails(write("Name,Boxes\nBo,7"), "usage")


GRAPEVINE = '<?xml version="1.0"?>\n<grapevine version="3">\n  <vampire name="Zoë" generation="9"/>\n</grapevine>\n'


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (GRAPEVINE, "a Grapevine file"),
        (GRAPEVINE.encode("cp1252"), "a Grapevine file"),
        (GRAPEVINE.encode("utf-16"), "a Grapevine file"),
        (b"\x04\x00GVBE\x00\x01", "a Grapevine file"),
        ("<characters>\n <character><name>Ada</name></character>\n</characters>", "XML or a web page"),
        ("<!DOCTYPE html><table><tr><td>Name", "XML or a web page"),
        (b"%PDF-1.7\n%\xe2\xe3", "a document"),
        (r"{\rtf1 Name}", "a document"),
        ('{"vitae_export":1}\n{"hash":""}', "a whole chronicle"),
        ('# Ours\n\nextends = "house"\n', "a rules file"),
    ],
)
def test_a_file_of_another_format_is_called_what_it_is(table, content, what):
    assert f"roster.csv is {what}," in table.fails(write(content), "usage")


def test_a_title_that_looks_like_a_tag_is_still_only_a_title(table):
    assert len(table(write("<b>Our coterie</b>\n" + ROSTER))["characters"]) == 3


@pytest.mark.parametrize("heading", ["Armor penalty", "Armour Penalty", "Dex penalty"])
@pytest.mark.parametrize("cell", ["2", "-2", "'-2", "\u22122", "\u20132", "-2.0"])
def test_an_armor_penalty_is_read_with_or_without_its_sign(table, heading, cell):
    assert table(write(f"Name,Clan/Bloodline,{heading}\nAda,Brujah,{cell}\nBo,-,-\n"))["passed_over"] == []
    read = [(one["clan"], one["armor_penalty"]) for one in table("status")["characters"]]
    assert read == [("Brujah", 2), ("", 0)]
