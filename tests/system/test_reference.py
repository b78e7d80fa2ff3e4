# SPDX-License-Identifier: LGPL-2.1-or-later
"""The reference has a page for each element, whose tables give its properties and their defaults.

A page's section "Properties" has the element's own table. A sentence that starts with "It has those
of" or "It also has those of" links to the tables that elements share.
"""
import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "docs" / "reference"
READ_ONLY = "Read-only"


def section(page, anchor):
    _, *parts = re.split(r"^#+ (.*)\n", page.read_text("utf-8"), flags=re.MULTILINE)
    sections = {heading.lower().replace(" ", "-"): text
                for heading, text in zip(parts[::2], parts[1::2])}
    return sections.get(anchor, "")


def read_table(text):
    """Each property's name and default. A row may name several, with one default or one each."""
    table = re.search(r"^\| Property \| Default .*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    for row in table[1].splitlines() if table else []:
        names, defaults = (cell.strip().replace("`", "").split(", ")
                           for cell in row.split("|")[1:3])
        yield from zip(names, defaults * len(names) if len(defaults) == 1 else defaults)


def documented(name):
    text = section(REFERENCE / f"{name}.md", "properties")
    rows = list(read_table(text))
    for sentence in re.findall(r"It (?:also )?has those of (.*?\))\.", text):
        for page, anchor in re.findall(r"\]\((.*?)#(.*?)\)", sentence):
            rows += read_table(section(REFERENCE / page, anchor))
    assert len(rows) == len(dict(rows)), "a property stands twice"
    return dict(rows)


def is_default(text, description):
    if "writable" not in description["flags"]:
        return text == READ_ONLY
    if "default-length" in description:
        return text == "" and description["default-length"] == 0
    default = description["default"]
    if "values" in description:
        return f"{text}={default}" in description["values"]
    if default is None or isinstance(default, (bool, str)):
        return text == ("" if default is None else json.dumps(default).strip('"'))
    number = text.replace("−", "-").replace(",", "")
    if isinstance(default, int):
        # An unsigned 64-bit number that stands for "none" is written as -1.
        return int(number, 0) % 2**64 == default % 2**64
    return float(number) == pytest.approx(default, rel=1e-7)


@pytest.fixture(scope="module")
def elements(need):
    need(modules="gi")
    import interface
    return {name: feature["properties"] for name, feature in interface.describe().items()
            if "properties" in feature}


def test_each_element_has_a_page_in_the_index(elements):
    index = (ROOT / "docs" / "README.md").read_text("utf-8")
    assert "clconvolve" in elements
    assert [name for name in elements if f"(reference/{name}.md)" not in index] == []


def test_tables_have_the_elements_names(elements):
    assert ({name: set(documented(name)) for name in elements}
            == {name: set(properties) for name, properties in elements.items()})


def test_tables_have_the_elements_defaults(elements):
    assert [(name, key, text) for name, properties in elements.items()
            for key, text in documented(name).items()
            if not is_default(text, properties[key])] == []


@pytest.mark.parametrize("key, text", [
    ("sigma", "1.3"), ("radius", "1"), ("border", "wrap"), ("normalize", "false"),
    ("roi-type", "*"), ("taps-x", "<1>"), ("stats", ""),
])
def test_a_wrong_default_is_noticed(elements, key, text):
    assert not is_default(text, elements["clconvolve"][key])


def test_guides_and_reference_stay_short():
    pages = [*ROOT.glob("docs/guides/*.md"), *REFERENCE.glob("*.md")]
    words = [word for page in pages for word in page.read_text("utf-8").split()
             if word.strip("|-")]
    assert 0 < len(words) <= 20_000
