"""A sample's trip through a spreadsheet."""

import pandas as pd
import pytest

LABELS = ["Urgent", "Spam"]


@pytest.fixture
def rows(desk):
    desk.decide()
    return desk.sample(desk.write("week", seed=1)[0], "--size", "200")


def spelt(rows, yes, no):
    return rows.assign(**{label: rows[label].map({1: yes, 0: no}) for label in LABELS})


def figures(result):
    return [each[key] for each in result["checks"].values() for key in ("recall", "cost_high")]


def test_it_is_blank_hides_the_scores_and_never_overwrites_work(desk, rows):
    drawn = pd.read_csv(desk / "sample.csv", dtype=str)
    assert list(drawn.columns) == ["id", "text", "chance", *LABELS]
    assert (len(drawn), drawn[LABELS].count().sum()) == (200, 0)
    assert drawn.id.str.startswith("'0").all()
    rows.to_csv(desk / "sample.csv", index=False)
    for out in ("sample.csv", "week.csv", "decision.json"):
        assert "overwritten" in desk.run("sample", *desk.week, "--out", out, code=2).err


def test_what_a_spreadsheet_changes_makes_no_difference(desk, rows):
    plain = desk.check(rows)
    assert (plain["labelled"], plain["blank"], plain["warnings"]) == (200, 0, [])
    for changed, saving in (
        (rows.assign(id=rows.id.str.lstrip("'").astype(int)), {}),
        (spelt(rows, "Ja", "nein"), {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}),
        (spelt(rows, "x", "no"), {"sep": "\t", "encoding": "utf-16"}),
        (spelt(rows, "X", None), {}),
        (rows.sort_values("chance").iloc[:, ::-1].assign(note="seen"), {}),
    ):
        assert figures(desk.check(changed, **saving)) == pytest.approx(figures(plain))


def test_blank_and_deleted_rows_are_reported(desk, rows):
    rows[LABELS] = rows[LABELS].astype("Int8")
    rows.loc[:9, LABELS] = None
    rows.loc[10:12, "Spam"] = None
    result = desk.check(rows[:-7])
    assert (result["labelled"], result["blank"]) == (183, 10)
    assert [result["checks"][label]["blank"] for label in LABELS] == [10, 13]
    blank, deleted = result["warnings"]
    assert "Spam (3)" in blank
    assert "lacks 7 of" in deleted


def test_one_label_s_sample_leaves_the_others_untold(desk, rows):
    rows = desk.sample(desk.write("week", seed=1)[0], "--label", "Spam")
    result = desk.check(rows)
    urgent = result["checks"]["Urgent"]
    assert (urgent["verdict"], urgent["labelled"], result["warnings"]) == ("cannot_tell", 0, [])


def test_doubtful_sheets_are_refused_or_doubted(desk, rows):
    for changed, fault in (
        (spelt(rows, 1, None), "never no"),
        (spelt(rows, "✓", "x"), "yes or no"),
        (spelt(rows, "yes", "perhaps"), "neither yes nor no"),
        (pd.concat([rows, rows[:1]]), "row 202, column id"),
        (rows.assign(id=["1.2E+11", *rows.id[1:]]), "not an id"),
        (rows.assign(chance=rows.chance * 100), "not a chance"),
        (rows.assign(text=rows.text.str.replace("week", "week before")), "not that row's text"),
    ):
        assert fault in desk.refusal(changed)
    bare = rows.drop(columns="chance").assign(id=rows.id.str.lstrip("'"))
    assert "do not look like one" in desk.check(bare)["warnings"][0]
    desk.write("week", seed=2)
    assert "other scores" in desk.check(rows)["warnings"][0]


def test_texts_from_another_table_and_ids_that_repeat(desk, rows):
    scores = desk.write("week", rows=40, seed=1)[1].rename({"00001": "00000"})
    scores[LABELS].to_csv(desk / "week.csv")
    scores.text[2:][::-1].to_csv(desk / "texts.csv")
    desk.run("sample", *desk.week, "--meta", "texts.csv", "--out", "sample.csv")
    drawn = pd.read_csv(desk / "sample.csv", dtype=str).set_index("id")
    assert drawn.text["'00007"] == "mail 7 of the week"
    assert drawn.index.is_unique
    assert desk.check(drawn.assign(Urgent=0, Spam=0).reset_index())["labelled"] == 40
