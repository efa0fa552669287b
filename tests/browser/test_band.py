"""The slider's second handle, and the single choice's slider."""

from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from metrics_core.policy import Policy
from metricscope.decide.recommendation import apply_recommendations, recommend
from metricscope.examples.loaded import loaded_example
from metricscope.formatting import money
from metricscope.project.settings import Review
from metricscope.report.page import Contents, build_report
from tests.support.bands import workload_at
from tests.support.browser import (
    click,
    drag,
    enter,
    go_to,
    new_page,
    settle,
    shown_counts,
    shown_threshold,
    type_threshold,
    upload,
    visit,
)
from tests.support.mailbox import oracle
from tests.support.single_choice import classified, write_classified

MODEL, LABEL = "Trained model", "Urgent"


def shown_band(page):
    return float(page.get_by_test_id("review-value").input_value()), shown_threshold(page)


def pull(page, handle, distances):
    """Hold the lower (0) or upper (1) thumb, and pause at each distance from where it was."""
    thumb = page.locator(".ms-band .ms-thumb").nth(handle)
    page.locator(".ms-band").scroll_into_view_if_needed()
    box = thumb.bounding_box()
    x, y = box["x"] + (6 if handle else -6), box["y"] + 11
    page.mouse.move(x, y)
    page.mouse.down()
    for distance in distances:
        page.mouse.move(x + distance, y, steps=2)
        yield shown_band(page)
    page.mouse.up()


def check_figures(page, settings):
    low, high = shown_band(page)
    whole = workload_at(loaded_example("mailbox").study, MODEL, LABEL, settings, low, high)
    own, digits = whole.labels[LABEL], int(settings.review.accuracy < 1)
    expected = {
        **{f"zone-{zone}": f"{getattr(own, zone):,}" for zone in ("ignore", "review", "act")},
        "left-misses": f"{own.misses:,.{digits}f}",
        "left-false-alarms": f"{own.false_alarms:,.{digits}f}",
        "band-cost": money(whole.cost, settings.currency),
    }
    assert {name: page.get_by_test_id(name).inner_text() for name in expected} == expected
    costs = (money(each, settings.currency) for each in (whole.mistakes_cost, whole.review_cost))
    *team, over = page.get_by_test_id("band-team").locator("strong").all_inner_texts()
    assert team == [f"{whole.load:,.0f}", f"{whole.hours:,.1f}", *costs]
    assert bool(over) == whole.over_capacity
    assert shown_counts(page) == oracle(high)
    return whole


def test_both_handles_follow_the_pointer_the_keys_and_typing(page):
    loaded = loaded_example("mailbox")
    settings = loaded.project.copy().settings
    settings.review = Review(wage=7, pace=140, capacity=150)
    visit(page, "/threshold")
    expect(page.get_by_test_id("review-slider")).to_have_count(0)
    click(page, "Review team")
    for name, value in (("Or an hourly wage", 7), ("Rows an hour", 140), ("Capacity a day", 150)):
        enter(page, name, value)
    page.keyboard.press("Escape")
    assert shown_band(page) == (0.5, 0.5)

    # Where they meet, a pull to the left takes the lower one, whichever half was pressed.
    over = [check_figures(page, settings).over_capacity for _ in pull(page, 1, [-90, -380])]
    assert over == [False, True]
    low, high = shown_band(page)
    assert low < high == 0.5
    for band in pull(page, 1, [60, 170]):
        assert band[0] == low
        assert band[1] > high
        high = band[1]
        check_figures(page, settings)
    pushed, back = pull(page, 0, [640, 120])
    assert pushed[0] == pushed[1] > high == back[1] > back[0]
    settle(page)
    page.reload()
    settle(page)
    assert shown_band(page) == back

    lower = page.get_by_role("slider", name="Review from")
    lower.press("ArrowRight")
    assert back[0] < shown_band(page)[0] < back[1] == shown_threshold(page)
    sent = check_figures(page, settings).labels[LABEL].review
    assert f" {sent:,} " in lower.get_attribute("aria-valuetext")
    enter(page, "Review from, typed", 0.123456)
    assert shown_band(page) == (0.123456, high)
    check_figures(page, settings)
    type_threshold(page, 0.05)
    assert shown_band(page) == (0.05, 0.05)

    click(page, "Recommended")
    low, high = shown_band(page)
    assert Policy(high, low) == recommend(loaded.study, MODEL, LABEL, settings).policy
    check_figures(page, settings)
    go_to(page, "Trust")
    expect(page.get_by_text("judges the model alone")).to_be_visible()


def test_a_reports_two_handles_work_offline_and_count_a_row_once(browser, tmp_path):
    loaded = loaded_example("mailbox")
    project = loaded.project.copy()
    settings = project.settings
    settings.review, settings.currency = Review(wage=7, pace=140, capacity=150), ""
    apply_recommendations(loaded.study, MODEL, settings)
    settings.review = replace(settings.review, accuracy=0.9)
    path = tmp_path / "report.html"
    path.write_bytes(build_report(loaded.study, project, Contents("Report", [MODEL], LABEL)))
    page = new_page(browser, offline=True)
    page.goto(path.as_uri())
    expect(page.locator(".ms-stage[data-drawn]")).to_have_count(4)
    policy = settings.policy(MODEL, LABEL)
    assert shown_band(page) == (policy.review, policy.threshold)
    seen = set()
    for handle, distances in ((0, [-60, 70]), (1, [-50, 130])):
        for band in pull(page, handle, distances):
            whole = check_figures(page, settings)
            assert whole.rows < sum(each.review for each in whole.labels.values())
            seen.add(band)
    assert len(seen) == 4

    low, high = shown_band(page)
    page.locator('[data-chart^="Scores"] .ms-stage').click(position={"x": 90, "y": 120})
    assert shown_band(page)[0] < low
    assert shown_threshold(page) == high
    page.context.close()
    assert page.problems == []


def test_a_single_choice_follows_its_slider_and_is_presented(page, tmp_path):
    _, truth, _, pred = write_classified(tmp_path)
    actual, scores = classified()

    def check():
        accepted, right = (
            scores.max(axis=1) >= shown_threshold(page),
            scores.argmax(axis=1) == actual,
        )
        counts = [int(np.sum(each)) for each in (accepted & right, accepted & ~right, ~accepted)]
        shown = (
            page.get_by_test_id(f"choice-{n}").inner_text() for n in ("right", "wrong", "deferred")
        )
        assert list(map(int, shown)) == counts
        return counts[-1]

    upload(page, {"model": pred}, truth=truth)
    go_to(page, "Threshold")
    page.get_by_text("One class a row").click()
    enter(page, "Cost of a wrong class", 5)
    fewer, more = (check() for _ in drag(page, [0.6, 0.97]))
    assert fewer < more
    settle(page)
    kept = shown_threshold(page)
    click(page, "Recommended")
    advised = shown_threshold(page)
    type_threshold(page, kept)
    go_to(page, "Present")
    assert shown_threshold(page) == advised != kept
    check()
    assert "threshold" not in page.get_by_test_id("stMain").inner_text().lower()
