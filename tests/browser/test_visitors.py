"""The `page` fixture shares a browser context, and must hand nothing on but its caches."""

BLANK = "/_stcore/health"
KEPT = """async () => [localStorage.length, sessionStorage.length,
  document.cookie.includes('left='), (await indexedDB.databases()).length]"""


def test_a_visitor_leaves_nothing_to_the_next(visitors):
    with visitors.next() as first:
        first.goto(BLANK)
        first.evaluate(
            """() => new Promise((done) => {
              localStorage.a = sessionStorage.a = 1;
              document.cookie = 'left=1';
              indexedDB.open('a').onsuccess = done;
            })"""
        )
        assert first.evaluate(KEPT) == [1, 1, True, 1]
        other_tab = first.context.new_page()
        first.context.set_offline(True)
    assert other_tab.is_closed()
    with visitors.next() as second:
        assert second.context.cookies() == []
        second.goto(BLANK)
        assert second.evaluate(KEPT) == [0, 0, False, 0]
