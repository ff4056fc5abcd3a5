import csv

import openpyxl
import pytest

from fnnlab.cli.name_list import with_names
from fnnlab.errors import Invalid

GRADES = "Seat,Seat ID,Points,Feedback\nKiwi 1,aa,10,\nOrca 2,bb,20,\nIbis 3,cc,30,\n"


def joined(tmp_path, text):
    (tmp_path / "names.csv").write_text(text)
    sheet, _ = with_names(GRADES, tmp_path / "names.csv")
    return {row["Mail"]: row["Points"] for row in csv.DictReader(sheet.splitlines())}


@pytest.mark.parametrize(
    "text",
    [
        "Seat,Mail\n,absent\n03,a\n01,b",
        "Klasse;10b\nNr;Mail;Sitzplatz\n1;a;3\n2;b;1\n3;absent;",
        "Liste\n\nWer\tMail\nIBIS 3\ta\nkiwi  1\tb",
    ],
)
def test_a_list_as_people_type_it(tmp_path, text):
    assert joined(tmp_path, text) == {"a": "30", "b": "10"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Seat,Mail\n9,a\n1,b", "no such seat"),
        ("Seat,Mail\n1,a\n1,b", "more than one"),
        ("Nr,Mail,Tisch\n1,a,3\n2,b,", "Several columns"),
        ("1,a\n2,b", "header"),
        ("Seat,Mail\n1,a@x.org\n2,A@x.org", "a@x.org more than one seat"),
    ],
)
def test_no_grade_goes_to_somebody_by_a_guess(tmp_path, text, cause):
    with pytest.raises(Invalid, match=cause):
        joined(tmp_path, text)


def test_a_list_may_be_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("10b")
    for row in (["Seat", "Mail"], [3, "a"], [1, "b"]):
        sheet.append(row)
    book.save(tmp_path / "names.xlsx")
    rows = with_names(GRADES, tmp_path / "names.xlsx")[0].splitlines()
    assert rows[1:] == ["3,a,30,", "1,b,10,"]
