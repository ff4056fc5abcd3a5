"""Kinds of file that people have reported, and files that only look like them."""

import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_shared.errors import Invalid
from tests.shared.test_reading import lines, read


def column(name, cells):
    rows = (f"{at * 7 % 10},5;{cell}\n" for at, cell in enumerate(cells.split()))
    return f"x;{name}\n" + "".join(rows)


COLUMNS = {
    "no reading": ("T", "3 -9999 8 -2 5", [3, None, 8, -2, 5], "'-9999' in row(s) 2"),
    "with decimals": ("T", "3,5 -99,9 8 -2 5", [3.5, None, 8, -2, 5], "-99.9"),
    "survey": ("q", "1 99 5 3 99 2", [1, None, 5, 3, None, 2], "row(s) 2, 5"),
    "one price": ("p", "10 999 25 30", [10, 999, 25, 30], "was kept"),
    "a balance": ("b", "-99 -80 40 120", [-99, -80, 40, 120], ""),
    "points": ("p", "99 45 80 99 63", [99, 45, 80, 99, 63], ""),
    "zeros": ("c", "00501 10001 00501", ["00501", "10001", "00501"], "codes"),
    "zip": ("ZIP code", "90210 10001 60601", ["90210", "10001", "60601"], "codes"),
    "months": ("m", "01 02 11", [1, 2, 11], ""),
    "tickets": (
        "t",
        "17 PC3 245 A/5 SC9 8 31",
        ["17", "PC3", "245", "A/5", "SC9", "8", "31"],
        "mix",
    ),
    "region": ("r", "EMEA NA APAC SA", ["EMEA", "NA", "APAC", "SA"], "'NA' is taken"),
    "R's gap": ("supp", "VC NA OJ VC", ["VC", None, "OJ", "VC"], "which hold 'NA'"),
    "hours": ("Dauer", "1:02:03 0:59:00 0:00:10", [3723, 3540, 10], "1:02:03 as 3723"),
    "tenths": ("Zeit", "1:02,5 0:58,125 1:10", [62.5, 58.125, 70], "durations"),
    "clock": ("Zeit", "08:30 09:15 14:00", ["08:30", "09:15", "14:00"], ""),
    "goals": ("e", "2:1 0:0 3:2", ["2:1", "0:0", "3:2"], ""),
    "ticks": ("s", "a|b a b|c c", ["a|b", "a", "b|c", "c"], "several answers"),
}


@pytest.mark.parametrize("case", COLUMNS)
def test_a_column_means_what_its_writer_meant(case):
    name, cells, values, said = COLUMNS[case]
    columns, notes = read(column(name, cells))
    assert columns[name] == values
    assert said in notes if said else not notes


CLASSES = "".join(f"{'ab'[n % 2]},{n * 7 % 10}.5,{'uv'[n // 2 % 2]}\n" for n in range(12))
WORDS = "".join(f"{'ab'[n % 2]},{'xy'[n // 3 % 2]},{'uv'[n // 2 % 2]}\n" for n in range(12))
SPECTRA = "".join(f"{'ab'[n % 2]},{n % 3},{n % 5},1,{n % 4},0\n" for n in range(12))
LAYOUTS = {
    "types": ("k,m,z\nstring,float,string\n" + CLASSES, ["k", "m", "z"]),
    "qualtrics": (
        "Q1,Q2,Q3\nWho?,How much?,Why?\n{id1},{id2},{id3}\n" + CLASSES,
        ["Q1", "Q2", "Q3"],
    ),
    "items": ("Way,Lunch,\nResponse,cheap,good\n" + WORDS, ["Way", "Lunch cheap", "Lunch good"]),
    "groups": (",A,,B,,\nk,l,w,l,w,h\n" + SPECTRA, ["k", "A l", "A w", "B l", "B w", "B h"]),
    "title": ("Leaves,,\nk,m,z\n" + CLASSES, ["k", "m", "z"]),
    "falling": ("probe,9.5,7.1,4,2.2,1\n" + SPECTRA, ["probe", "9.5", "7.1", "4", "2.2", "1"]),
    "arff": (
        "% by hand\n@RELATION r\n@ATTRIBUTE 'the k' {a,b}\n@attribute m REAL\n@attribute z{u,v}\n"
        "@DATA\n% rows\n" + CLASSES,
        ["the k", "m", "z"],
    ),
    "phrase": ("k,m,z\n" + CLASSES + "Mean of all,4.83,\n", ["k", "m", "z"]),
    "blocks": ("k,m,z\n,cm,\n" + CLASSES[:48] + "\nk,m,z\n,cm,\n" + CLASSES[48:], ["k", "m", "z"]),
    "spaced": (
        "the kind   leaf mass   z\n" + CLASSES.replace(",", " "),
        ["the kind", "leaf mass", "z"],
    ),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_only_the_data_becomes_rows_and_each_column_keeps_its_name(case):
    text, names = LAYOUTS[case]
    columns = read(text)[0]
    assert list(columns) == names
    assert columns[names[0]] == ["a", "b"] * 6


def test_a_first_row_with_a_rare_class_is_still_data():
    assert read("k,m,z\nrare,,u\n" + CLASSES)[0]["k"][0] == "rare"
    assert read("rare,1.5,odd\n" + CLASSES)[0]["column 1"][0] == "rare"


def test_a_last_row_that_only_sounds_like_a_total_is_kept():
    assert len(read("k,m,z\n" + CLASSES + "Above average,9.5,u\n")[0]["k"]) == 13


def test_arff_says_which_numbers_are_classes():
    text = "@relation r\n@attribute t string\n@attribute c {0,1}\n@data\n'a, b',0\n'it\\'s',1\n?,1"
    assert read(text)[0] == {"t": ["a, b", "it's", None], "c": ["0", "1", "1"]}


def test_lined_up_cells_may_hold_a_space():
    text = lines("city        air temp⏎New York    3.5⏎Bonn        4.5⏎San Jose    9.5")
    assert read(text)[0] == {"city": ["New York", "Bonn", "San Jose"], "air temp": [3.5, 4.5, 9.5]}


def test_a_merged_cell_counts_for_all_its_rows_wherever_the_table_starts():
    book, file = openpyxl.Workbook(), io.BytesIO()
    rows = [[], ["h", "group"], [1.5, "a"], [2.5], [3.5, "b"], [4.5], [5.5]]
    for row in rows:
        book.active.append([None, None, *row])
    book.active.merge_cells("D3:D4")
    book.active.merge_cells("D5:D6")
    book.save(file)
    assert read(file.getvalue())[0]["group"] == ["a", "a", "b", "b", None]


def test_long_questions_keep_the_end_in_which_they_differ():
    question = "How long " * 30
    names = list(read(f"{question}[a],{question}[b]\n1,2\n3,4\n")[0])
    assert [(len(name), name[:8], name[-3:]) for name in names] == [
        (150, "How long", "[a]"),
        (150, "How long", "[b]"),
    ]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("k,m,z\n" + CLASSES + "m,k,z\n" + "1.5,a,u\n" * 2 + CLASSES, {}, "Row 14 is a header"),
        ("t air temp\n1 2\n3 4\n5 6\n", {}, "3 words for 2 columns"),
        ("k,m,z\n" + CLASSES, {"numbers": ["K"]}, "holds no numbers"),
        ("k,m,z\n" + CLASSES, {"categories": ["q"]}, "no column 'q'"),
        ("ä,b\n1,2\n".encode("cp1252"), {"encoding": "utf-8"}, "this encoding"),
    ],
    ids=range(5),
)
def test_what_would_mix_values_up_is_refused(text, options, cause):
    with pytest.raises(Invalid, match=cause):
        read(text, **options)


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        ("1 -1 -1,0 -10 x", {"missing_values": ["-1", "x"]}, [1, None, None, -10, None]),
        ("3 -999 8 5", {"real_values": ["-999"]}, [3, -999, 8, 5]),
        ("a NA b", {"real_values": ["NA"]}, ["a", "NA", "b"]),
        ("EU NA AS AF", {"missing_values": ["NA"]}, ["EU", None, "AS", "AF"]),
        ("1 2 1,0", {"categories": ["C"]}, ["1", "2", "1"]),
        ("0815 0042 x y z", {"numbers": ["c"]}, [815, 42, None, None, None]),
        ("08:30 09:15", {"numbers": ["c"]}, [510, 555]),
    ],
)
def test_each_guess_about_cells_can_be_overridden(cells, options, values):
    assert read(column("c", cells), **options)[0]["c"] == values


def test_the_height_of_the_header_can_be_set():
    text = "k,m,z\nstring,float,string\n" + CLASSES
    assert list(read(text, header_rows=2)[0]) == ["k string", "m float", "z string"]
    assert read(text, header_row=1, header_rows=1)[0]["k"][0] == "string"
    assert read("k,m,z\n" + CLASSES, header_rows=1)[0]["k"][0] == "a"


GERMAN = ["Länge", "Größe", "süß", "grün", "Übung", "T °C", "µm", "Öl", "Art", "männlich"]


@given(
    st.lists(st.sampled_from(GERMAN), min_size=4, max_size=4, unique=True),
    st.sampled_from(["utf-8", "cp1252", "mac_roman", "cp850"]),
)
def test_german_words_survive_each_encoding_and_a_guess_is_named(words, encoding):
    text = f"{words[0]};{words[1]}\n" + f"1,5;{words[2]}\n2,5;{words[3]}\n" * 3
    columns, notes = read(text.encode(encoding))
    assert columns == {words[0]: [1.5, 2.5] * 3, words[1]: words[2:] * 3}
    assert ("Read the text as" in notes) == (encoding != "utf-8")
