"""What axe finds wrong with a page."""

from axe_playwright_python.sync_playwright import Axe


def serious_findings(page, within):
    found = Axe().run(page, context=within).response["violations"]
    return [
        (each["id"], [node["html"][:120] for node in each["nodes"][:3]])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]
