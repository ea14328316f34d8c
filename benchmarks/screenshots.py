"""Regenerate the screenshots in docs/images from the demo project."""

import re
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, ViewportSize, expect, sync_playwright

from tests.support.server import ROOT, Server, launch_chromium

VIEWPORT = ViewportSize(width=1280, height=760)
ANNOTATED_TEXT = "The repair café"
UNANNOTATED_TEXT = "Trees for our streets"


def click_link(page: Page, name: str | re.Pattern[str]) -> None:
    page.get_by_role("link", name=name, exact=True).first.click()


def open_project_tab(page: Page, tab_name: str) -> None:
    page.goto("/projects/1/")
    page.get_by_role("navigation", name="Project").get_by_role("link", name=tab_name).click()


def open_text(page: Page, text_name: str) -> None:
    open_project_tab(page, "Texts")
    click_link(page, text_name)


def wait_for_editor(page: Page) -> None:
    page.locator('[aria-current="true"]').first.wait_for()


def open_editor(page: Page) -> None:
    """Select a pronoun that has several antecedent candidates: "it" in "releases it at night"."""
    page.goto("/")
    click_link(page, re.compile(UNANNOTATED_TEXT))
    wait_for_editor(page)
    page.locator("[data-token]").get_by_text("it", exact=True).nth(1).click()
    expect(page.locator("[data-saved]")).to_have_text("Saved")


def open_dashboard(page: Page) -> None:
    open_project_tab(page, "Agreement")


def open_alignment(page: Page) -> None:
    open_text(page, ANNOTATED_TEXT)
    click_link(page, re.compile("Alignment EN.DE"))
    click_link(page, re.compile("All sentences"))


def open_concordance(page: Page) -> None:
    page.goto("/projects/1/analysis/concordance/?words=it&function=anaphoric&target=de")


def open_scheme_editor(page: Page) -> None:
    """Copy a built-in scheme, which is read-only, and open the English copy."""
    open_project_tab(page, "Schemes")
    click_link(page, "Copy or upload a scheme")
    page.get_by_label("Name").fill("Our talks")
    page.locator("main button.primary").click()
    page.get_by_role("row").filter(has_text="English").get_by_role("link", name="Our talks").click()


def open_adjudication(page: Page) -> None:
    """Merge the demo's two annotations into gold, and open the first decision."""
    open_text(page, ANNOTATED_TEXT)
    click_link(page, "Gold")
    page.get_by_role("button", name="Start gold").click()
    wait_for_editor(page)


# File stem, username and navigation. Adjudication is last because its gold would appear on the other pages.
SCREENSHOTS: list[tuple[str, str, Callable[[Page], None]]] = [
    ("editor", "annotator", open_editor),
    ("dashboard", "lead", open_dashboard),
    ("alignment", "lead", open_alignment),
    ("concordance", "lead", open_concordance),
    ("scheme-editor", "lead", open_scheme_editor),
    ("adjudication", "lead", open_adjudication),
]


def save_screenshots(server: Server, output_directory: Path) -> None:
    with sync_playwright() as playwright, launch_chromium(playwright, "--disable-lcd-text") as browser:
        for file_stem, username, navigate in SCREENSHOTS:
            with browser.new_page(base_url=server.url, viewport=VIEWPORT) as page:
                server.sign_in(page, username)
                navigate(page)
                page.wait_for_load_state("networkidle")
                page.mouse.move(0, 0)
                path = output_directory / f"{file_stem}.png"
                page.screenshot(path=path, animations="disabled")
                print(f"{path}: {path.stat().st_size // 1024} KB")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--output-directory", type=Path, default=ROOT / "docs" / "images")
    arguments = parser.parse_args()
    with TemporaryDirectory() as data_directory:
        server = Server(Path(data_directory))
        try:
            server.start("--demo", "--no-worker")
            save_screenshots(server, arguments.output_directory)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
