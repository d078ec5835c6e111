"""Users' tables, as people save them, give the right values or a message that names the cause."""

import codecs
import csv
import json
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from helpers.data import tables
from helpers.data.tables import limits
from helpers.project.errors import InputError

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "länge": rng.normal(0, 3, 40).round(2),
        "mass": rng.uniform(900, 3000, 40).round(1),
        "colour": rng.choice(["dark red", "blue", "none"], 40),
        "class": np.repeat(["cat", "dog"], 20),
    }
)
CLEAN.loc[3, "mass"] = np.nan
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


def written(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="table.csv", encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tables.read(tmp_path / name, **options)

    return from_text


def assert_clean(table):
    assert list(table.labels) == list(CLEAN["class"])
    assert table.attributes.shape == (40, 3)
    assert np.allclose(table.attributes.iloc[:, :2], CLEAN.iloc[:, :2], equal_nan=True)
    assert list(table.attributes.iloc[:, 2]) == list(CLEAN["colour"])


WITH_HEADER = {
    "clean": CSV,
    "tabs": written(sep="\t"),
    "pipes": written(sep="|"),
    "spaces": written(sep=" ", na_rep="?"),
    "decimal commas": written(sep=";", decimal=","),
    "quoted decimal commas": written(decimal=","),
    "spaces and decimal commas": written(sep=" ", decimal=",", na_rep="NA"),
    "thousands": written(float_format="{:,.2f}".format),
    "currency": written(
        CLEAN.assign(mass=CLEAN["mass"].map("${:,.2f}".format, na_action="ignore"))
    ),
    "a unit in every cell": written(
        CLEAN.assign(mass=CLEAN["mass"].map("{} kg".format, na_action="ignore"))
    ),
    "trailing minus": re.sub(r"-([\d.]+)", r"\1-", CSV),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "spaces after commas": CSV.replace(",", " , "),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "empty rows": CSV.replace("\n", "\n,,,\n\n"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "empty first column": "," + CSV.replace("\n", "\n,"),
    "title": "My pets, 2024\n\n" + CSV,
    "padded title": "My pets,,,\nExported,2024,,\n" + CSV,
    "comments": "# one, two\n% three\n" + CSV + "# the end\n",
    "comments with numbers": "# rows, 40\n" + CSV + "# n, 40\n# one, two, three, four\n",
    "code fence": f"```csv\n{CSV}```\n",
    "commented header": "# " + CSV,
    "separator line": "sep=;\n" + written(sep=";"),
    "units": HEADER + "\ncm,-,-,-\n" + BODY,
    "total": CSV + "Total,5000,,\n",
    "header twice": CSV.replace("dog\n", f"dog\n{HEADER}\n", 1),
    "dash for missing": written(na_rep="-"),
    "mixed case": CSV.replace("dog", "Dog", 3).replace("blue", "BLUE", 1),
    "full stops and wide letters": CSV.replace("dog", "dog.", 3).replace("cat", "\uff43at", 1),
    "label first": written(CLEAN[["class", "länge", "mass", "colour"]]),
    "pandas index": written(index=True),
    "R row names": written(index=True, index_label=False),
    "shuffled row numbers": written(CLEAN.assign(n=rng.permutation(40))),
    "named id": written(CLEAN.assign(PetId=rng.permutation(900)[:40])),
    "names": written(CLEAN.assign(pet=[f"pet {i}" for i in range(40)])),
    "the label's code": written(
        CLEAN.set_index(np.repeat([1, 2], 20)), index=True, index_label="k"
    ),
    "single quotes": written(quoting=csv.QUOTE_ALL, quotechar="'"),
    "some double tabs": written(sep="\t", na_rep="?").replace("\tblue", "\t\tblue", 3),
    "index of chosen rows": written(CLEAN.set_index(np.arange(40) * 7), index=True),
    "codes among numbers": written(
        CLEAN.assign(ticket=[f"PC {n}" if n % 4 == 0 else 7919 * n for n in range(40)])
    ),
    "unlabelled row, from R": written(na_rep="NA") + "1.5,1000,blue,NA\n",
    "unlabelled row": CSV + "1.5,1000,blue,?\n",
}


@pytest.mark.parametrize("form", WITH_HEADER)
def test_each_form_gives_the_clean_table(read, form):
    table = read(WITH_HEADER[form])
    assert_clean(table)
    assert list(table.attributes) == ["länge", "mass", "colour"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    assert read(CSV, encoding=encoding).attributes.columns[0] == "länge"


def worded(header, one, other):
    return f"{header};b;class\n" + "".join(
        f"{i % 7}.5;{i % 3};{one}\n1.25;{i};{other}\n" for i in range(20)
    )


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ("Temperature(°C)", "yes", "no")),
        ("cp1252", ("µg/m³", "over £5", "owner’s")),
        ("cp1252", ("Größe", "grün", "weiß")),
        ("cp1252", ("año", "não", "très")),
        ("cp1250", ("długość", "łagodny", "těžký")),
        ("cp1251", ("длина", "здоров", "болен")),
        ("cp1253", ("μήκος", "υγιής", "ασθενής")),
        ("cp1254", ("uzunluk", "sağlıklı", "şüpheli")),
        ("cp1256", ("الطول", "سليم", "مريض")),
        ("gbk", ("花瓣长度", "山鸢尾", "变色鸢尾")),
        ("shift_jis", ("長さ", "はい", "いいえ")),
        ("euc-kr", ("길이", "건강", "환자")),
    ],
)
def test_a_code_page_is_read_and_named(read, encoding, words):
    table = read(worded(*words), encoding=encoding)
    assert (table.attributes.columns[0], *table.labels[:2]) == words
    assert codecs.lookup(table.encoding) == codecs.lookup(encoding)


@pytest.mark.parametrize(
    "data",
    [
        worded("Länge", "grün", "weiß").encode("mac_roman"),
        worded("Länge", "grün", "weiß").encode("utf-8-sig") + b"1;2;gr\xfcn\n",
    ],
)
def test_an_unclear_encoding_is_refused(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(InputError, match="CSV UTF-8"):
        tables.read(tmp_path / "t.csv")


@pytest.mark.parametrize("above", ["", "1,2,3,4\n", "0,1,2,3\n", "Pets\n"])
def test_without_names_no_row_is_lost_or_gained(read, above):
    table = read(above + BODY)
    assert_clean(table)
    assert table.summary()["label"] == "column 4"


@pytest.mark.parametrize("top", ["400,410,420,type", "0,1,2,type", "-9,17.5,80,type", "4,5,6,7"])
def test_a_header_of_numbers_is_a_header(read, top):
    body = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3))).assign(kind=[0, 1] * 20)
    table = read(top + "\n" + written(body, header=False))
    assert (len(table.labels), table.labels.name) == (40, top.split(",")[-1])


def test_an_unusual_first_row_below_a_header_is_data(read):
    assert len(read(f"{HEADER}\n99,9999,gold,fox\n{BODY}").labels) == 41


def test_a_header_above_nothing_but_words_is_found(read):
    words = CLEAN[["colour", "class"]].assign(tail=rng.choice(["y", "n"], 40))[
        ["tail", "colour", "class"]
    ]
    for header in (True, False):
        assert read(written(words, header=header), label="3").summary()["rows"] == 40


def test_arff_declares_names_and_categories(read):
    top = "% pets\n@RELATION p\n@attribute 'my length' real\n@attribute mass numeric\n"
    top += "@attribute colour {'dark red', blue, none}\n@attribute kind {cat,dog}\n\n@data\n"
    rows = written(header=False, na_rep="?").replace("dark red", "'dark red'")
    table = read(top + rows, "pets.arff", label="kind")
    assert_clean(table)
    assert table.attributes.columns[0] == "my length"


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "pets.xlsx") as book:
        pd.DataFrame(["About the pets"]).to_excel(book, sheet_name="Notes")
        CLEAN.to_excel(book, sheet_name="Pets", startrow=2, startcol=1, index=False)
    assert_clean(tables.read(tmp_path / "pets.xlsx"))
    with pd.ExcelWriter(tmp_path / "pets.xlsx", mode="a") as book:
        CLEAN.to_excel(book, sheet_name="More")
    with pytest.raises(InputError, match="'Pets', 'More'"):
        tables.read(tmp_path / "pets.xlsx")


def test_levels_that_only_look_alike_stay_apart(read):
    levels = {"gene": ["AA", "Aa", "aa", "AA"], "region": ["NA", "EU", "AS", "EU"]}
    levels |= {"word": ["hid", "hId", "hid", "hod"], "doors": ["2", "3", "4", "5more"]}
    table = read(written(pd.DataFrame({k: v * 10 for k, v in levels.items()}).join(CLEAN["class"])))
    assert table.attributes.nunique().tolist() == [3, 3, 3, 4]


def test_label_and_drop_go_by_name_or_position(read):
    facts = read(CSV, label="Colour", drop=["1"]).summary()
    assert facts == {
        "rows": 40, "features": 2, "classes": 3, "label": "colour", "label_column": 3,
        "dropped": ["länge"], "missing_cells": 1, "notes": [], "encoding": None,
        "left_out": {"columns": {"länge": "on request"}, "lines": {}},
    }  # fmt: skip


def test_the_description_and_the_report_say_what_was_left_out(read):
    table = read("Pets\n" + written(index=True) + "40,1,1,blue,\n")
    for text in (table.describe(), " ".join([*table.dropped.values(), *table.notes])):
        assert "identifies rows" in text and "no data were left out: 1." in text
        assert "no label were left out: 43." in text
    assert table.summary()["left_out"] == {
        "columns": {"column 1": "identifies rows"},
        "lines": {"that hold no data": [1], "with no label": [43]},
    }


@pytest.mark.parametrize(
    "classes", ["3.1 3.9 3.10", "3G 4G 5G", "1 2 None", "EU NA", "0 1 null", "+ -", "01 1"]
)
def test_a_label_is_text_as_typed(read, classes):
    typed = np.resize(classes.split(), 40).tolist()
    assert list(read(written(CLEAN.assign(**{"class": typed}))).labels) == typed


def test_versions_in_the_last_column_can_be_the_label(read):
    table = read(written(CLEAN[["länge"]].assign(python=["3.1", "3.9", "3.10", "3.9"] * 10)))
    assert set(table.labels) == {"3.1", "3.9", "3.10"}


def test_a_short_word_is_one_class_in_any_case(read):
    table = read(written(CLEAN.assign(**{"class": ["OK", "ok", "Ok", "NG", "OK"] * 8})))
    assert table.labels.value_counts().to_dict() == {"OK": 32, "NG": 8}


@pytest.mark.parametrize("mark", ["#", "%"])
def test_a_row_may_begin_like_a_comment(read, mark):
    frame = CLEAN.assign(gap=[1.5, None] * 20).set_index(pd.Index([f"{mark}a", f"{mark}b"] * 20))
    assert len(read(written(frame, index=True, index_label="rank"), label="class").labels) == 40


@pytest.mark.parametrize(
    "column",
    [
        {"income": np.sort(rng.choice(90_000, 40, replace=False))},
        {"lipid": rng.choice(300, 40, replace=False)},
        {"pipe ID": rng.uniform(5, 9, 40).round(2)},
    ],
)
def test_a_measurement_is_not_taken_for_an_id(read, column):
    assert read(written(pd.DataFrame(column).join(CLEAN))).dropped == {}


@pytest.mark.parametrize("column", [{"year": range(1960, 2000)}, {"shop_id": [3, 8, 9, 5] * 10}])
def test_what_may_be_an_id_is_asked_about(read, column):
    text = written(pd.DataFrame(column).join(CLEAN))
    with pytest.raises(InputError, match="may be an id.*--drop.*--keep"):
        read(text)
    assert read(text, keep=[*column]).attributes.shape == (40, 4)
    assert_clean(read(text, drop=[*column]))


@pytest.mark.parametrize("form", ["named id", "names", "the label's code", "pandas index"])
def test_keep_overrides_what_is_dropped(read, form):
    dropped = read(WITH_HEADER[form]).dropped
    assert read(WITH_HEADER[form], label="class", keep=[*dropped]).attributes.shape == (40, 4)


def test_a_single_candidate_is_the_label(read):
    assert read(written(CLEAN[["länge", "colour", "mass"]])).labels.name == "colour"


def test_none_among_counts_is_a_level(read):
    table = read(written(CLEAN.assign(rooms=["1", "none", "2", "3"] * 10)), label="class")
    assert table.attributes["rooms"].value_counts().tolist() == [10] * 4


def test_a_decimal_comma_elsewhere_settles_thousands(read):
    table = read("a;b;class\n" + "5.570;1,5;x\n75;2,5;y\n75;2,5;x\n" * 10)
    assert set(table.attributes["a"]) == {5570, 75}


ARFF = "@relation r\n@attribute a numeric % cm\n@attribute b{'a, x',NA,'?',na}\n"
ARFF += "@attribute kind {yes,no}\n@data % now\n"
ARFF += """1,'a, x',no % it's checked\n2,"a, x",yes,{0.5}\n% no row\n? NA no\n4,'?',yes\n""" * 5


def test_arff_follows_weka(read):
    table = read(ARFF + "5,na,no\n")
    assert (table.labels.name, set(table.labels)) == ("kind", {"yes", "no"})
    assert list(table.attributes["b"]) == ["a, x", "a, x", "NA", "?"] * 5 + ["na"]
    assert table.summary()["missing_cells"] == 5
    assert "weights are not used" in table.describe()


def test_the_command_names_an_encoding_and_survives_a_narrow_pipe(tmp_path):
    (tmp_path / "t.csv").write_text(CSV.replace("cat", "łaska"), encoding="utf-16")
    command = [sys.executable, "-m", "helpers", "table", tmp_path / "t.csv"]
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    said = subprocess.check_output(command, env=narrow)
    assert b"aska (20)" in said and b"utf-16" in said
    assert json.loads(subprocess.check_output([*command, "--json"], env=narrow))["rows"] == 40


FAULTS = {
    "is empty": "\n\n",
    "too few rows": written(CLEAN[::4]),
    "one column only": written(CLEAN["class"]),
    "one class only": CSV.replace("dog", "cat"),
    "'target' is continuous": written(
        CLEAN.drop(columns="class").rename(columns={"mass": "target"})
    ),
    "The last, 'mass', is continuous": written(CLEAN[["länge", "mass"]]),
    r"--label.*\n  3: colour .*\n  4: kind": CSV.replace("class", "kind"),
    "not clear which": written(CLEAN[["class", "mass", "colour"]], header=False),
    "line 42 has 2 cells": CSV + "1.5,cat\n",
    "line 42 has 5 cells": CSV + "1,5,1000,blue,cat\n",
    "line 42, 'mass': '12 kg' is not a number": CSV + "1.5,12 kg,blue,cat\n",
    "line 1, 'column 1': '1.5x' is not a number": "1.5x,1000,blue,cat\n" + BODY,
    "line 42 .* quotation mark": CSV + '1.5,1000,"blue,cat\n' + BODY,
    "'1.100' may have a decimal mark": "a;class\n" + "1.100;x\n987;y\n" * 10,
    "'1,100' may have a decimal mark": "a;class\n" + "1,100;x\n2,300;y\n1,200;x\n" * 10,
    "'5.570' may have a decimal mark": "a;class\n" + "5.570;x\n75;y\n" * 10,
    "'0.49' stands beside '8%'": "a,class\n" + "0.49,x\n8%,y\n" * 10,
    "'5 €' stands beside '8 £'": "a,class\n" + "5 €,x\n8 £,y\n" * 10,
    "'<0.5' is not a number": "a,class\n" + "<0.5,x\n<0.5,y\n1.7,x\n" * 10,
    "line 31, 'kind': 'No' is not a declared": ARFF + "1,NA,No\n",
    "line 31, 'a': 'NA' is not a number": ARFF + "NA,NA,no\n",
    "line 31 has 2 values": ARFF + "1,,no\n",
    "line 1 may be a header": "2,7,type\n" + "1.5,9.5,x\n5.5,3.5,y\n3.5,3.5,x\n" * 10,
    "no attribute varies": "a,class\n" + "1,x\n1,y\n" * 10,
    "limit of 50 classes": "a,class\n" + "".join(f"{i / 7},c{i % 60}\n" for i in range(600)),
    "limit of 100,000 rows": "a,class\n" + "1,x\n" * (limits.MAX_ROWS + 5000),
    "limit of 1,000 columns": ("1.5," * limits.MAX_COLUMNS + "x\n") * 20,
    "sparse ARFF": "@attribute a real\n@attribute class {x}\n@data\n{0 1, 1 x}\n",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(read, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(FAULTS[message])


def test_a_wrong_column_gets_the_nearest_name(read):
    with pytest.raises(InputError, match="Did you mean 'colour'"):
        read(CSV, label="color")
    with pytest.raises(InputError, match="both the label and dropped"):
        read(CSV, label="4", drop=["class"])


def test_a_broken_workbook_is_named(read):
    with pytest.raises(InputError, match="cannot be opened as a spreadsheet"):
        read(CSV, "pets.xlsx")


def test_real_files_are_read_as_expected(samples):
    expected = pd.read_csv(samples / "tables/EXPECTED.tsv", sep="\t", keep_default_na=False)
    for row in expected.itertuples():
        asks = row.file == "diagnosis.data"  # it has two label columns
        path = samples / "tables" / row.file
        if asks:
            with pytest.raises(InputError, match="--label"):
                tables.read(path)
        facts = (tables.read(path, "8", ["7"]) if asks else tables.read(path)).summary()
        assert len(facts.pop("dropped")) == len(row.not_features.split()), row.file
        assert facts.pop("label_column") == int(row.label_column.split()[0]), row.file
        for key in ("rows", "features", "classes", "missing_cells"):
            assert facts[key] == getattr(row, key), (row.file, key)
