"""The static page: its size, and what its default agent learns in how long.

It needs `chromium-headless-shell` on the PATH.
"""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import GAMES, print_table
from playwright.sync_api import Browser, sync_playwright

import botsys
from botsys.export.site import site_page
from botsys.library.lineup import roster_of

RUNS = 5


def run(browser: Browser, site: Path, seed: int) -> list[str]:
    """Press what a visitor presses, and evaluate the file that arrives."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(f"{site.as_uri()}#/train")
        page.get_by_role("button", name="Start training").click()
        began = time.monotonic()
        page.get_by_role("status").filter(has_text="Finished").wait_for()
        seconds = time.monotonic() - began
        page.get_by_role("button", name="Save").click()
        with page.expect_download() as arriving:
            page.get_by_role("button", name="Download", exact=True).click()
        arriving.value.save_as(model := site.with_name("agent.model"))
    result = botsys.evaluate(
        model=model, opponents=["random"], num_players=2, games=GAMES, seed=seed, workers=1
    )
    low, high = result["win_rate_ci95"]
    return [f"{seconds:.1f} s", f"{result['win_rate']:.1%} ±{50 * (high - low):.1f}"]


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Path(folder, "index.html")
        site.write_bytes(site_page(roster_of("bank", None, None, None)))
        print(f"index.html: {site.stat().st_size / 1000:.0f} KB")
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell")
        )
        rows = (run(browser, site, seed) for seed in range(1, RUNS + 1))
        print_table(["training", "heads-up against `~random`"], rows)


if __name__ == "__main__":
    main()
