#!/usr/bin/env python3
"""Checks the relative links and fragments in the text of built rustdoc pages.

    cargo doc -p gpss --all-features --no-deps && gpss-manual/check_links.py target/doc/gpss

Exits with status 1 if a link is broken, or if the directory holds no link.
"""

import sys
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    """The element ids of a page, and the links in its doc comments."""

    def __init__(self) -> None:
        super().__init__()
        self.ids: set[str] = set()
        self.links: list[str] = []
        self.docblock_depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if "id" in attributes:
            self.ids.add(attributes["id"])
        if tag == "div" and (self.docblock_depth or "docblock" in attributes.get("class", "").split()):
            self.docblock_depth += 1
        if self.docblock_depth:
            self.links += [attributes[name] for name in ("href", "src") if name in attributes]

    def handle_endtag(self, tag: str) -> None:
        if tag == "div" and self.docblock_depth:
            self.docblock_depth -= 1


@cache
def parse_page(path: Path) -> Page:
    page = Page()
    page.feed(path.read_text(encoding="utf-8"))
    return page


def is_link_valid(source: Path, link: str) -> bool:
    url = urlsplit(link)
    target = (source.parent / unquote(url.path)).resolve() if url.path else source
    return target.is_file() and (not url.fragment or unquote(url.fragment) in parse_page(target).ids)


def main() -> int:
    paths = sorted(Path(sys.argv[1]).resolve().rglob("*.html"))
    links = [(path, link) for path in paths for link in parse_page(path).links if not urlsplit(link).scheme]
    broken_links = [(path, link) for path, link in links if not is_link_valid(path, link)]
    for path, link in broken_links:
        print(f"{path}: broken link {link}")
    print(f"{len(links)} links in {len(paths)} pages, {len(broken_links)} broken")
    return int(bool(broken_links) or not links)


if __name__ == "__main__":
    sys.exit(main())
