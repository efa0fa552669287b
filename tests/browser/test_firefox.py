"""The slider and the report in a second browser."""

import pytest
from marionette_driver.keys import Keys

from tests.support.browser import example_report
from tests.support.firefox import HOW_TO_GET_FIREFOX, find_firefox, launch_firefox
from tests.support.mailbox import oracle

SLIDER = "[data-testid=threshold-slider]"


@pytest.fixture(scope="module")
def firefox():
    if find_firefox() is None:
        pytest.skip(HOW_TO_GET_FIREFOX)
    with launch_firefox() as running:
        yield running


def work_the_slider(firefox):
    """By pointer, by key and by program. It is left at 0.37."""
    for tick in firefox.drag(["0.9", "0.1", "0.01"]):
        assert firefox.threshold() == pytest.approx(float(tick), rel=0.1)
        assert firefox.counts() == oracle(firefox.threshold())
    released = firefox.threshold()
    assert released == pytest.approx(0.01, rel=0.1)
    firefox.find(SLIDER).send_keys(Keys.ARROW_RIGHT)
    assert released < firefox.threshold() < 1.4 * released
    firefox.run(
        f"""['input', 'change'].forEach((type) =>
          Object.assign(document.querySelector('{SLIDER}'), {{ value: 0.37 }})
            .dispatchEvent(new Event(type)))"""
    )
    assert (firefox.threshold(), firefox.counts()) == (0.37, oracle(0.37))


def test_the_dashboards_slider(firefox, server):
    firefox.visit(f"{server.url}/threshold", charts=4)
    firefox.wait_for("document.querySelector('[data-test-script-state=notRunning]')")
    work_the_slider(firefox)
    firefox.wait_for("location.search.includes('threshold=0.37')")


def test_the_reports_slider_and_labels(firefox, tmp_path):
    firefox.visit(example_report("mailbox", tmp_path / "report.html"), charts=4)
    work_the_slider(firefox)
    firefox.find(".ms-ranking tbody tr:nth-child(2) button").click()
    firefox.wait_for("document.querySelector('.ms-sentence').innerText.includes('Auto Generated')")
    assert firefox.counts() == oracle(0.5, "Auto Generated")


def test_the_reports_images_in_full_screen(firefox, tmp_path):
    firefox.visit(example_report("lemons", tmp_path / "report.html"), charts=6)
    firefox.wait_for("document.querySelector('#outline .ms-scene[data-drawn]')")
    scene, count = (
        firefox.find(f"#outline {part}") for part in (".ms-scene", "[data-testid=image-predicted]")
    )
    small, before = scene.rect["height"], count.text
    firefox.find("#outline .ms-enlarge").click()
    assert scene.rect["height"] > 1.3 * small
    slider = firefox.find("#outline input[type=range]")
    slider.send_keys(Keys.END)
    assert count.text != before
    slider.send_keys(Keys.ESCAPE)
    assert scene.rect["height"] == small
