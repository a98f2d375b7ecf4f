"""The manual holds together: its links lead somewhere, and its commands exist."""

import re
import shlex
from functools import cache
from urllib.parse import unquote, urlsplit

import click
import pytest
from markdown_it import MarkdownIt

from memtend.cli.root import memtend
from tests.support import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page):
    return [child for token in tokens(page) for child in token.children or ()]


def links(page):
    """The file and the anchor of each link or picture that stays in the repository."""
    for span in spans(page):
        address = span.attrs.get("href") or span.attrs.get("src")
        if address and not (parts := urlsplit(address)).scheme:
            file = page.parent / unquote(parts.path) if parts.path else page
            yield file.resolve(), parts.fragment


def anchors(page):
    """Each heading's anchor, as GitHub spells it."""
    return {
        re.sub(r"[^\w\- ]", "", title.content.lower()).replace(" ", "-")
        for opening, title in zip(tokens(page), tokens(page)[1:], strict=False)
        if opening.type == "heading_open"
    }


@each_page
def test_every_link_and_anchor_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_from_another():
    linked = {file for page in PAGES for file, _ in links(page) if file != page.resolve()}
    files = {file.resolve() for file in REPOSITORY.glob("docs/**/*.*")}
    assert files - linked == set()


@each_page
def test_every_example_is_a_command_that_parses(page):
    scripts = [token.content for token in tokens(page) if token.info == "sh"]
    for line in re.findall(r"(?m)^memtend (.*)", "".join(scripts)):
        command, words = memtend, shlex.split(line, comments=True)
        while True:
            # The parser alone: converting the values would need the example's files.
            context = click.Context(command)
            _, words, _ = command.make_parser(context).parse_args(words)
            if not words:
                break
            assert isinstance(command, click.Group), f"too many arguments: {line}"
            command = command.get_command(context, words.pop(0))
            assert command, f"no such command: {line}"
