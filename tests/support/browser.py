"""Driving the dashboard in Chromium."""

import os
import shutil

from playwright.sync_api import expect

from metricscope.examples.loaded import loaded_example
from metricscope.report.page import Contents, build_report

PATIENCE_MS = 90_000
HOW_TO_GET_CHROMIUM = (
    "Chromium is missing. Install it (Debian: apt-get install chromium; macOS: brew install "
    "--cask chromium), or set METRICSCOPE_CHROMIUM to the path of Chromium or Chrome."
)
# Each new window would start a process for these, which is a quarter of a short test's work.
_UNUSED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess"
)
expect.set_options(timeout=PATIENCE_MS)


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chromium-headless-shell")
    found = (shutil.which(name) for name in names)
    return os.environ.get("METRICSCOPE_CHROMIUM") or next(filter(None, found), None)


def launch(playwright, *flags, path=None, without=()):
    features = ",".join([_UNUSED, *without])
    return playwright.chromium.launch(
        executable_path=path or find_chromium(), args=[f"--disable-features={features}", *flags]
    )


def new_page(browser, url=None, width=1440, height=900, **options):
    """A new visitor, with empty caches."""
    context = browser.new_context(
        viewport={"width": width, "height": height}, base_url=url, **options
    )
    return watched_page(context, url)


def watched_page(context, url):
    """A new tab. `page.problems` gathers console errors and requests to other origins."""
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.problems = problems = []
    allowed = ("data:", "blob:", url or "file:")
    page.on("pageerror", lambda error: problems.append(f"{error}\n{error.stack}"))
    page.on(
        "console", lambda m: m.type == "error" and problems.append(f"{m.text} {m.location['url']}")
    )
    page.on("request", lambda r: r.url.startswith(allowed) or problems.append(f"left for {r.url}"))
    return page


def settle(page):
    """Wait until Streamlit has been idle for a moment, and check that the page did not fail."""
    page.wait_for_function(
        """() => {
          const app = document.querySelector('[data-testid=stApp]');
          const drawing = [...document.querySelectorAll('.ms-stage, .ms-scene')]
            .some((each) => each.clientWidth && !each.dataset.drawn);
          const idle = app?.dataset.testScriptState === 'notRunning' && !drawing
            && app.dataset.testConnectionState === 'CONNECTED'
            && document.querySelector('[data-testid=stElementContainer]')
            && !document.querySelector('[data-testid=stSkeleton]');
          window.idleChecks = idle ? (window.idleChecks ?? 0) + 1 : 0;
          return window.idleChecks > 6 && !(window.idleChecks = 0);
        }""",
        polling=50,
    )
    assert page.get_by_test_id("stException").all_inner_texts() == []
    assert not page.get_by_test_id("page-fault").count(), "the page failed: see the server's log"


def finish_opening(page):
    """A list that is opened while its section still unfolds closes again."""
    settle(page)
    page.wait_for_function("document.getAnimations().every((each) => each.playState !== 'running')")


def visit(page, path):
    page.goto(path)
    settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def go_to(page, title):
    """Follow a link in the navigation bar, or in its one group."""
    if title in ("Report", "Present", "Stories"):
        page.get_by_test_id("stTopNavSection").first.click()
        page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title).first.click()
    else:
        page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label).and_(page.locator("input")).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).filter(visible=True).first.click()
    settle(page)


def enter(page, label, value):
    box = page.locator(f'input[aria-label="{label}"]')
    box.fill(str(value))
    box.press("Enter")
    settle(page)


def open_example(page, title):
    visit(page, "/data")
    click(page, f"Open {title}")


def attach(page, role, paths):
    """Put files in one of the Data page's uploaders: `truth`, `model-0`, `images`, `meta`..."""
    uploader = page.locator(f'[class*="st-key-upload-{role}-"]')
    uploader.locator("input[type=file]").set_input_files(paths)
    expect(uploader.get_by_test_id("stFileChip").first).to_be_visible()
    expect(uploader.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    settle(page)


def upload(page, models, **roles):
    """Load files through the Data page: `upload(page, {"words": path}, truth=path)`."""
    visit(page, "/data")
    for number, (name, paths) in enumerate(models.items()):
        if number:
            click(page, "Add another model")
        attach(page, f"model-{number}", paths)
        enter(page, f"Name of model {number + 1}", name)
    if set(roles) - {"truth"}:
        page.get_by_text("Photos, metadata and more").click()
    for role, paths in roles.items():
        attach(page, role, paths)
    page.get_by_role("button", name="Load", exact=True).click()
    settle(page)


def shown_threshold(page, slider=0):
    return float(page.get_by_test_id("threshold-value").nth(slider).input_value())


def type_threshold(page, value, slider=0):
    box = page.get_by_test_id("threshold-value").nth(slider)
    box.fill(str(value))
    box.press("Enter")
    if not page.url.startswith("file:"):
        settle(page)


def shown_counts(page):
    """TP, FP, FN and TN as on screen; None for n/a."""
    texts = (page.get_by_test_id(f"count-{n}").first.inner_text() for n in ("tp", "fp", "fn", "tn"))
    return tuple(None if text == "n/a" else int(text.replace(",", "")) for text in texts)


def drag(page, shares, slider=0):
    """Hold the slider down and pause at each share of its width; release it at the end."""
    track = page.get_by_test_id("threshold-slider").nth(slider)
    track.scroll_into_view_if_needed()
    box = track.bounding_box()
    y = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, y)
    page.mouse.down()
    for share in shares:
        page.mouse.move(box["x"] + share * box["width"], y, steps=3)
        yield share
    page.mouse.up()


def example_report(name, path):
    """Write an example's report, with its images or text, and give its address."""
    loaded = loaded_example(name)
    contents = Contents("Report", loaded.study.models, loaded.study.labels[0], examples=True)
    path.write_bytes(build_report(loaded.study, loaded.project, contents))
    return path.as_uri()
