"""Each way of saving a table gives the same table, or a message that names the cause."""

import csv
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_service.tables.reading.reader import read_table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import recall
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import Limits

CLEAN = {
    "Länge": [1.5, -0.25, 3.0, 4.75, None, 6.125],
    "Masse": [1200.5, 980.0, 15300.0, 7.0, 1234.0, 88.0],
    "Art": ["Möwe", "Tölpel", "Möwe", "Möwe", "Tölpel", "Möwe"],
}
GERMAN = """Länge;Masse;Art
1,5;1.200,5;Möwe
-0,25;980;Tölpel
3;15.300;Möwe
4,75;7;Möwe
;1.234;Tölpel
6,125;88;Möwe
"""
PLAIN = pd.DataFrame(CLEAN).to_csv(index=False)
HEADER, BODY = GERMAN.split("\n", 1)
ROWS = [list(CLEAN), *map(list, zip(*CLEAN.values(), strict=True))]


def read(content, limits=None, **options):
    content = content.encode() if isinstance(content, str) else content
    reading = read_table(content, ReadingOptions(**options), limits or Limits())
    columns = {c.name: list(map(c.shown, c.values.tolist())) for c in reading.table.columns}
    return columns, " ".join(map(recall, reading.notes))


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def xls():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Daten")
    for r, row in enumerate(ROWS):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    book.save(file)
    return file.getvalue()


def ods():
    file = io.BytesIO()
    pd.DataFrame(CLEAN).to_excel(file, engine="odf", index=False)
    return file.getvalue()


COVER = [["Praktikum Biologie"], [], ["Kurs", "Q1"], ["Jahr", 2026]]
FORMS = {
    "plain": (PLAIN, ""),
    "german": (GERMAN, ""),
    "windows-1252": (GERMAN.replace("\n", "\r\n").encode("cp1252"), ""),
    "bom": (GERMAN.encode("utf-8-sig"), ""),
    "utf-16 with tabs": (GERMAN.replace(";", "\t").encode("utf-16"), ""),
    "old mac": (GERMAN.replace("\n", "\r"), ""),
    "sep line": ("sep=;\n" + GERMAN, "row(s) 1"),
    "title": ("Messwerte, Gruppe 3;;\nDatum;2026;\n\n" + GERMAN, "row(s) 1–2 of the file, above"),
    "comments": ("# made by R, 1;2\n" + GERMAN.replace("\n3;", "\n# pause\n3;"), "row(s) 5"),
    "units": (f"{HEADER}\ncm;g;-\n{BODY}", "row(s) 2"),
    "footer": (GERMAN + "\nSumme;18.809,5;\nQuelle: eigene Messung;;\n", "totals in row(s) 9"),
    "totals": (GERMAN + "15,125;18.809,5;Gesamt\n", "row(s) 8"),
    "empty rows and columns": ("".join(f";{line};;\n;;;;;\n" for line in GERMAN.split()), "empty"),
    "spaces": (GERMAN.replace(";", " ; ").replace("Tölpel", "Tölpel\xa0"), ""),
    "row names": (pd.DataFrame(CLEAN).to_csv(), "names the rows"),
    "r table": (
        pd.DataFrame(CLEAN).to_csv(sep=" ", index_label=False, na_rep="NA"),
        "names the rows",
    ),
    "aligned": (pd.DataFrame(CLEAN).to_string(index=False), ""),
    "numpy header": ("# " + pd.DataFrame(CLEAN).to_csv(sep=" ", index=False, na_rep="nan"), ""),
    "repeated header": (GERMAN.replace("\n3;", f"\n{HEADER}\n3;"), "row(s) 4"),
    "stray case": (GERMAN.replace("7;Möwe", "7;MÖWE"), "'MÖWE' in row(s) 4"),
    "error cell": (GERMAN.replace("\n;", "\n#DIV/0!;"), "'#DIV/0!' in row(s) 5"),
    "remark": (GERMAN.replace("\n;", "\nkaputt;"), "'kaputt' in row(s) 5"),
    "other mark": (GERMAN.replace("4,75", "4.75"), "'4.75' in row(s) 4"),
    **{mark: (GERMAN.replace("\n;", f"\n{mark};"), "row(s) 6") for mark in ("NA", "?", "-", "#NV")},
    "xlsx": (xlsx(Deckblatt=COVER, Daten=[[], ["Titel"], *ROWS]), "row(s) 2"),
    "xlsx error": (
        xlsx(D=[[c if c is not None else "#DIV/0!" for c in r] for r in ROWS]),
        "#DIV/0!",
    ),
    "xls": (xls(), ""),
    "ods": (ods(), ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table_and_says_what_it_did(form):
    content, said = FORMS[form]
    columns, notes = read(content)
    assert columns == CLEAN
    assert said in notes


def test_a_file_with_no_header_keeps_its_first_row():
    columns, notes = read(BODY)
    assert list(columns.values()) == list(CLEAN.values())
    assert "no header" in notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,c\n1,1\n2,1.0\n3,a\n4,a\n5,a\n", {"c": ["1", "1", "a", "a", "a"]}),
        ("x,c\n1,-\n2,+\n3,-\n4,?\n", {"c": ["-", "+", "-", None]}),
        ("x,g\n1,AA\n2,Aa\n3,aa\n4,Aa\n5,AA\n", {"g": ["AA", "Aa", "aa", "Aa", "AA"]}),
        ("Land;2019;2020\nDE;3;7\nFR;8;2\n", {"2019": [3, 8]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("Farbe,Form\nrot,rund\nblau,eckig\nrot,eckig\n", {"Farbe": ["rot", "blau", "rot"]}),
        ("p;q\n12,5 %;1 200 €\n7 %;80 €\n", {"p": [12.5, 7], "q": [1200, 80]}),
        ("a,a,c\nkaputt,1,x\n2,2,x\n3,3,y\n4,4,y\n", {"a": [None, 2, 3, 4], "a (2)": [1, 2, 3, 4]}),
        ("n,farbe\n1,#ff0000\n2,#00ff00\n", {"farbe": ["#ff0000", "#00ff00"]}),
        ("x,c\n1,min\n2,max\n3,min\n4,max\n", {"c": ["min", "max", "min", "max"]}),
        ("x;y\n1;(2,5)\n3;4-\n5;６\n", {"y": [-2.5, -4, 6]}),
        ("x,y\n1,2\n3,1e999\n5,6\n", {"y": [2, None, 6]}),
        ('x,t\n1,"a\nb"\n2,c\n', {"t": ["a b", "c"]}),
    ],
)
def test_cells_mean_what_their_writer_meant(text, expected):
    columns = read(text)[0]
    assert {name: columns.get(name) for name in expected} == expected


def lines(text):
    return text.replace("⏎", "\n") + "\n"


@pytest.mark.parametrize(
    "content",
    [
        lines("x;y⏎0;1,5⏎1;2,25⏎2;3.125⏎3;4,5"),
        xlsx(D=[["x", "y"], [0, 1.5], [1, 2.25], [2, "3,125"], [3, 4.5]]),
    ],
    ids=["text", "workbook"],
)
def test_a_thousands_mark_that_makes_an_outlier_is_asked_about(content):
    with pytest.raises(Invalid, match="row 4") as refusal:
        read(content)
    assert refusal.value.field == "decimal"
    readings = [read(content, decimal=mark) for mark in ("point", "comma")]
    assert sorted(columns["y"] for columns, _ in readings) == [
        [1.5, 2.25, 3.125, 4.5],
        [1.5, 2.25, 3125, 4.5],
    ]
    assert any("in row 3 as 3125. In the file: row(s) 4" in notes for _, notes in readings)


CELLS = {
    "thousands": ("x;y⏎0;980,5⏎1;1.250⏎2;870", "y", [980.5, 1250, 870], "row 2 as 1250"),
    "grades": ("x;y⏎0;1⏎1;2-⏎2;3-⏎3;2+", "y", ["1", "2-", "3-", "2+"], "grades"),
    "unit": ("x;y⏎0;10 cm⏎1;11,5 cm⏎2;12cm", "y", [10, 11.5, 12], "dropped 'cm'"),
    "two units": ("x;y⏎0;10 cm⏎1;2 m⏎2;12 cm", "y", ["10 cm", "2 m", "12 cm"], "differ in unit"),
    "school classes": ("x;y⏎0;7a⏎1;8a⏎2;9a", "y", ["7a", "8a", "9a"], ""),
    "eurostat": ("x,y⏎0,1.1 p⏎1,:⏎2,1.3 p", "y", [1.1, None, 1.3], "row(s) 2, which hold ':'"),
    "guards": ("x,'=y⏎0,'+⏎1,'=1+1⏎2,'t", "=y", ["+", "=1+1", "'t"], ""),
    "spaces": ("t s⏎0,5 1,25⏎1,5 2,25⏎2,5 4,75⏎3,5 6,5", "s", [1.25, 2.25, 4.75, 6.5], ""),
}
TOTALS = {
    "pupil": ("Name;a⏎Anna;160⏎Ben;180⏎Max;180", "a", [160, 180, 180], "4 of the file may"),
    "pupil apart": ("Name;a⏎Anna;160⏎Ben;170⏎⏎Max;180", "a", [160, 170, 180], ""),
    "pupil and sum": ("Name;a⏎Anna;1⏎Ben;2⏎Max;4⏎Summe;7", "a", [1, 2, 4], "row(s) 5"),
    "standards": ("Probe;a⏎Blank;0⏎Standard 1;1⏎Standard 2;2", "a", [0, 1, 2], ""),
    "class": ("a;k⏎1;tief⏎5;hoch⏎3;mittel⏎3;mittel", "a", [1, 5, 3, 3], ""),
    "absent last": ("Name;a⏎Anna;1⏎Ben;2⏎Cem;fehlt", "a", [1, 2, None], "'fehlt'"),
    "absent apart": ("N;a⏎A;1⏎B;2⏎C;3⏎D;4⏎⏎E;fehlt⏎F;fehlt", "N", [*"ABCDEF"], "'fehlt'"),
    "subtotal": ("k;a⏎u;1⏎u;3⏎Summe;4⏎v;5⏎v;7", "a", [1, 3, 5, 7], "totals in row(s) 4"),
    "repeated": ("k;a⏎u;1⏎u;3⏎Summe;4⏎v;5⏎Summe;5", "a", [1, 3, 4, 5, 5], "4, 6 of the file may"),
    "wrong sum": ("k;a⏎u;1⏎v;3⏎Summe;9", "a", [1, 3, 9], "4 of the file may"),
    "apart": ("k;a⏎A;1⏎B;3⏎C;5⏎D;7⏎⏎Mittelwert;4⏎Varianz;2,6", "a", [1, 3, 5, 7], "7–8"),
    "with unit": ("k;a⏎A;1⏎B;2⏎C;4⏎Mittelwert (cm);2,33", "a", [1, 2, 4], "row(s) 5"),
    "extremes": ("k;a⏎A;1⏎B;2⏎C;4⏎Min;1⏎Max;4", "a", [1, 2, 4], "row(s) 5–6"),
    "leading": ("k;a⏎Insgesamt;7⏎A;1⏎B;2⏎C;4", "a", [1, 2, 4], "row(s) 2"),
    "second table": (
        "a;b⏎1;2⏎3;4⏎5;6⏎7;8⏎⏎Art;Zahl⏎Fink;4",
        "b",
        [2, 4, 6, 8],
        "7–8 of the file: another",
    ),
}
SETTINGS = "Gerät;XY-200⏎Temperatur;23⏎Rate;100⏎Gain;2⏎Offset;0⏎Punkte;12⏎⏎"
HEADERS = {
    "remark": ("N;a⏎A;1⏎B;2⏎C;fehlt⏎D;3⏎E;4⏎F;5⏎G;6", "a", [1, 2, None, 3, 4, 5, 6], "fehlt"),
    "limit": ("N;a⏎A;1⏎B;<0,5⏎C;2⏎D;3⏎E;4⏎F;5", "a", [1, None, 2, 3, 4, 5], "<0,5"),
    "remark first": ("N;a⏎A;fehlt⏎B;1⏎C;2⏎D;3⏎E;4", "a", [None, 1, 2, 3, 4], "fehlt"),
    "title pair": ("Klasse;7a⏎Name;a⏎A;1⏎B;2⏎C;3⏎D;4", "a", [1, 2, 3, 4], "row(s) 1 of the file"),
    "units": ("Zeit;Drehzahl;Druck⏎sec;rpm;bar⏎0;9;1⏎1;8;2", "Druck", [1, 2], "row(s) 2"),
    "rare units": ("Zeit;Weg;Last⏎Takte;Zoll;Pfund⏎0;9;1⏎1;8;2", "Last", [1, 2], "row(s) 2"),
    "years": ("Land;2000;2005;2010⏎DE;1;2;3⏎FR;6;5;4", "2005", [2, 5], ""),
    "years falling": ("Land;2022;2021;2020⏎DE;1;2;3⏎FR;6;5;4", "2020", [3, 4], ""),
    "years as data": ("A;1900;1950⏎B;1910;1985⏎C;1920;1970", "column 2", [1900, 1910, 1920], ""),
    "wavelengths": ("P,400,450,500⏎A,1,2,3⏎B,3,1,2⏎C,2,2,1", "450", [2, 1, 2], ""),
    "questions": ("ID,1,2,3,Gruppe⏎1,5,2,3,a⏎2,1,4,1,b⏎3,2,2,5,a", "2", [2, 4, 2], ""),
    "rising data": ("1,2,3⏎4,7,1⏎2,0,5⏎3,3,3", "column 1", [1, 4, 2, 3], "no header"),
    "settings": (
        SETTINGS + "Zeit;Spannung" + "".join(f"⏎{i};0,3" for i in range(12)),
        "Zeit",
        [*range(12)],
        "row(s) 1–6 of the file",
    ),
    "unnamed years": (";m;w⏎2000;5;6⏎2001;7;9", "column 1", [2000, 2001], ""),
    "two tabs": ("x\t\ty\tk⏎1\t2\ta⏎3\t4\tb⏎5\t6\ta", "k", ["a", "b", "a"], "empty cells"),
}
CASES = {
    f"{group}: {name}": case
    for group, cases in {"cells": CELLS, "totals": TOTALS, "headers": HEADERS}.items()
    for name, case in cases.items()
}


@pytest.mark.parametrize("case", CASES)
def test_no_value_is_lost_or_changed_and_each_guess_is_noted(case):
    text, name, values, said = CASES[case]
    columns, notes = read(lines(text))
    assert columns.get(name) == values
    assert said in notes


def test_contents_and_codebooks_lose_to_the_data():
    contents = [["Nr", "Titel", "Seite"], *([i, f"Tabelle {i}", i + 2] for i in range(22))]
    codebook = [["Name", "Sinn", "Einheit"], *([f"v{i}", "Text", "cm"] for i in range(15))]
    data = [["x", "y"], *([i, i / 8] for i in range(8))]
    for front in (contents, codebook):
        assert read(xlsx(Info=front, Daten=data))[0]["y"] == [i / 8 for i in range(8)]
    measured = [["Name", "a", "b"], *([f"P{i}", i * 7 % 5, i / 4] for i in range(22))]
    assert "Name" in read(xlsx(Erste=measured, Zweite=data + data[1:] * 40))[0]


def test_each_guess_can_be_overridden():
    assert read(xlsx(Daten=ROWS, Mehr=[["a", "b"], [1, 2]]), sheet="mehr")[0] == {
        "a": [1],
        "b": [2],
    }
    assert read("10;20\n1;2\n", header_row=1)[0] == {"10": [1], "20": [2]}
    assert read("a;b\nc;d\n", header_row=0)[0]["column 1"] == ["a", "c"]
    assert [read("a;b\n1.234;1\n", decimal=mark)[0]["a"] for mark in ("point", "comma")] == [
        [1.234],
        [1234],
    ]
    assert "MÖWE" in read(FORMS["stray case"][0], letter_case="distinct")[0]["Art"]


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        (" \n;;\n", "no rows"),
        ("only,a,header\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x90\x8d\x81", "binary"),
        ('[{"a": 1}]', "JSON"),
        (zipped("words"), "not a spreadsheet"),
        (zipped(" " * 2_000_000), "limit is 1 MB"),
        (xlsx(Daten=ROWS)[:-200], "damaged"),
        ("a;b\n1.234;1\n2.500;2\n", "row 2, 1.234"),
        ("a,b\n1,2\n3,4\n1,5,2\n5,6\n7,8\n", "Row 4 has more cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "row 3 is never closed"),
        ("a b c\n1 2 3\n1 2 3\n4 6\n7 8 9\n7 8 9\n", r"Row\(s\) 4 lack"),
        ("a,b\n" + "1,2\n" * 51, "limit of 50 rows"),
        ("1," * 30 + "\n" + "2," * 30, "limit of"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read(content, Limits(max_rows=50, max_columns=20, max_unpacked_mb=1))


@given(
    st.lists(
        st.tuples(
            st.floats(-1e9, 1e9), st.integers(-98, 98), st.sampled_from(["a b", "ü;x", "c,d"])
        ),
        min_size=3,
        max_size=30,
    ),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", "."), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "mac_roman", "cp850"]),
)
def test_whatever_a_csv_writer_writes_is_read_back(rows, marks, encoding):
    rows, text = [(0.5, 1, "a b"), *rows], io.StringIO()
    writer = csv.writer(text, delimiter=marks[0])
    writer.writerows(
        [("x", "n", "Größe"), *((repr(x).replace(".", marks[1]), *rest) for x, *rest in rows)]
    )
    columns = read(text.getvalue().encode(encoding))[0]
    assert list(columns) == ["x", "n", "Größe"]
    assert list(zip(*columns.values(), strict=True)) == rows


@given(st.text('0123456789,.;\t "#-eNA\n\n\nx', max_size=80))
def test_any_text_gives_a_table_or_a_refusal(text):
    try:
        columns = read(text)[0]
    except Invalid:
        return
    assert len(set(map(len, columns.values()))) == 1
