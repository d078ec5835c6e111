"""The twenty sets have the rows that the assignment prescribes, and traps in a table are seen."""

import numpy as np
import pandas as pd
import pytest

from helpers.data import rows, tables, uci
from helpers.project.errors import InputError

SHAPES = {  # rows, attributes, classes
    "banana": (803, 2, 2), "breast-cancer-wisconsin": (699, 9, 2),
    "breast-cancer-diagnostic": (569, 30, 2), "dermatology": (358, 34, 6), "ecoli": (336, 7, 8),
    "glass": (214, 9, 6), "heart-cleveland": (303, 13, 2), "ionosphere": (351, 34, 2),
    "iris": (150, 4, 3), "optical-digits": (3823, 64, 10), "pen-digits": (7494, 16, 10),
    "pima": (768, 8, 2), "satimage": (6435, 36, 6), "image-segmentation": (2310, 19, 7),
    "sonar": (208, 60, 2), "tic-tac-toe": (958, 9, 2), "soybean": (683, 35, 19),
    "vowel": (990, 10, 11), "waveform": (600, 21, 3), "waveform-noise": (600, 40, 3),
}  # fmt: skip


@pytest.mark.parametrize("name", uci.NAMES)
def test_each_set_has_its_size(name):
    table = uci.load(name)
    facts = table.summary()
    assert (facts["rows"], facts["features"], facts["classes"]) == SHAPES[name]
    assert not rows.giveaways(table)


def test_only_an_empty_cell_is_missing():
    assert uci.load("soybean").summary()["missing_cells"] == 2337


def test_waveforms_follow_the_definition():
    frame = uci.waveforms(30_000, 19)
    means = frame.groupby("class").mean()[["x7", "x11", "x15", "x30"]]
    assert np.allclose(means, [[3, 2, 3, 0], [4, 4, 1, 0], [1, 4, 4, 0]], atol=0.08)
    assert frame["x40"].std() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("typed", ["waveform-noise", "Waveform+Noise", " waveform noise"])
def test_a_name_may_be_typed_loosely(typed):
    assert uci.choose(typed).name == "waveform-noise"


@pytest.mark.parametrize("typed, meant", [("irsi", "iris"), ("heart", "heart-cleveland")])
def test_an_unknown_name_gets_the_nearest(typed, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        uci.choose(typed)


def test_columns_can_be_dropped_from_a_set_but_its_label_is_fixed():
    assert uci.choose("iris", drop=("1", "Petal_Width")).summary()["dropped"] == [
        "sepal_length",
        "petal_width",
    ]
    with pytest.raises(InputError, match="label of iris is 'class'"):
        uci.choose("iris", label="sepal_width")


@pytest.mark.parametrize(
    "name, title",
    [("wine_quality-red (1).csv", "Wine quality red"), ("EEG v1.2.xlsx", "EEG v1.2"), ("_", "_")],
)
def test_a_title_is_made_of_a_file_name(name, title):
    assert uci.title(table_of({"a": [1.0]}, ["x"], name)) == title


def table_of(columns, labels, name="mine.csv"):
    frame = pd.DataFrame(columns)
    kinds = {c: float if pd.api.types.is_numeric_dtype(frame[c]) else "category" for c in frame}
    return tables.Table(name, frame.astype(kinds), pd.Series(labels, dtype="category"), 1)


def test_the_speakers_of_the_vowel_set_come_in_runs():
    data = rows.as_rows(uci.load("vowel"), uci.source("vowel").speaker_rows)
    assert (pd.crosstab(data.group, data.y).to_numpy() == np.full((15, 11), 6)).all()
    distances = ((data.numbers[:, None] - data.numbers) ** 2).sum(axis=2) + 99 * np.eye(990)
    assert np.mean(data.group[distances.argmin(axis=1)] == data.group) > 0.95


def test_copies_share_a_group_even_with_missing_values_or_another_label():
    sizes = np.r_[np.nan, np.arange(19.0)]
    table = table_of({"a": np.tile(sizes, 2), "b": np.tile(-sizes, 2)}, list("xy" * 15 + "y" * 10))
    assert rows.repeats(table) == 20
    assert rows.as_rows(table).group.tolist() == [*range(20)] * 2


def test_repeats_of_a_few_combinations_are_natural():
    rng = np.random.default_rng(0)
    table = table_of({c: rng.choice(list("pqr"), 200) for c in "abc"}, list("xy" * 100))
    assert rows.repeats_are_natural(table) and len(set(rows.as_rows(table).group)) == 200


def test_a_column_that_determines_the_label_is_named(capsys):
    rng = np.random.default_rng(0)
    sick, noise = rng.random(100) < 0.5, rng.normal(size=100)
    columns = {
        "noise": noise,
        "nearly": 3 * sick + noise,
        "colour": rng.choice(["red", "blue"], 100),
        "stage": np.where(sick, rng.choice(["early", "late"], 100), "clear"),
        "code": sick + 2 * rng.integers(3, size=100),
        "bill": 100 * sick + noise,
        "days treated": np.where(sick, noise, np.nan),
    }
    assert rows.giveaways(table_of(columns, sick)) == ["stage", "code", "bill", "days treated"]
    assert "determined by 'stage'" in capsys.readouterr().err


def test_copies_make_no_column_a_giveaway():
    rng, copy = np.random.default_rng(0), np.arange(200) % 40
    columns = {name: rng.normal(size=40)[copy] for name in "ab"}
    assert not rows.giveaways(table_of(columns, rng.integers(2, size=40)[copy]))


def test_a_table_with_one_learnable_class_is_refused():
    with pytest.raises(InputError, match="two classes need three rows"):
        rows.as_rows(table_of({"a": np.arange(30.0)}, list("x" * 28 + "yy")))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_report_names_an_encoding_that_is_not_utf_8(tmp_path, capsys, encoding):
    rows = "".join(f"£{i % 7}.50,{('grün', 'weiß')[i % 2]}\n" for i in range(30))
    (tmp_path / "t.csv").write_text("price,class\n" + rows, encoding)
    table = uci.choose(tmp_path / "t.csv")
    assert set(table.labels) == {"grün", "weiß"} and table.attributes["price"].max() == 6.5
    assert ("is read as cp1252" in capsys.readouterr().err) == (encoding == "cp1252")
