"""Reading a report's files without a browser."""

import re
from html.parser import HTMLParser

from tests.support.browser import script_data


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.tags, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def read(path):
    return path.read_text(encoding="utf-8")


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def replay_of(out, match_id):
    return script_data(read(out / "site" / "replays" / f"{match_id}.js"))


def reachable_matches(index):
    """Follow every link from the first page. Each must lead to a file of the report."""
    pages, seen, matches = [index], {index}, set()
    while pages:
        page = pages.pop()
        for link in Page(read(page)).links:
            name, _, fragment = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            assert target.is_file(), f"{page.name} links to {link}"
            matches.update(re.findall(r"(?:match|beside)=(\w+)", fragment))
            if target.suffix == ".html" and target not in seen:
                seen.add(target)
                pages.append(target)
    return matches


def words(path):
    """A page's text, with a space between any two of its elements."""
    return " ".join(Page(read(path).replace("<wbr>", "").replace("<", " <")).text.split())
