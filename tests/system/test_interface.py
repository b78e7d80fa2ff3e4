# SPDX-License-Identifier: LGPL-2.1-or-later
"""The released elements, pads, properties and signals keep working."""
import copy
import importlib
import json
import re

import pytest


@pytest.fixture(scope="module")
def interface(need):
    need(modules="gi")
    return importlib.import_module("interface")


@pytest.fixture(scope="module")
def today(interface):
    return interface.describe()


def test_nothing_released_has_gone_or_narrowed(interface, today, root):
    """A default may change if the unreleased news say "`element property` defaults to"."""
    latest = (root / "NEWS.md").read_text("utf-8").split("\n## ")[1]
    news = latest if "(not yet released)" in latest.splitlines()[0] else ""
    announced = tuple(f"{element}/properties/{name}/default "
                      for element, name in re.findall(r"`(\w+) ([\w-]+)` defaults to", news))
    released = json.loads(interface.RELEASED.read_text())
    assert "clconvolve" in released
    assert [line for line in interface.find_breaks(released, today)
            if not line.startswith(announced)] == []


def test_today_can_be_recorded(interface, today):
    assert json.loads(interface.to_json(today)) == today
    assert today["npydec"]["properties"]["framerate"]["default"] == "30/1"


@pytest.mark.parametrize("path, earlier", [
    ("clerstwhile", {}),
    ("clconvolve/properties/erstwhile", {}),
    ("clconvolve/properties/sigma/default", 2.0),
    ("clconvolve/properties/sigma/minimum", -1.0),
    ("clconvolve/properties/sigma/maximum", 1e6),
    ("clconvolve/properties/sigma/type", "gint"),
    ("clconvolve/properties/border/values", ["zero=0"]),
    ("clconvolve/properties/device/flags", ["mutable-playing"]),
    ("clconvolve/pads/sink/caps", "video/x-raw, format=RGB8P, width=1, height=1, framerate=1/1"),
    ("clcumsum/signals/reset/takes", ["gint"]),
    ("npydec/properties/framerate/default", "25/1"),
    ("npydec/properties/framerate/maximum", "10000000000/1"),
])
def test_each_kind_of_break_is_noticed(interface, today, path, earlier):
    released = entry = copy.deepcopy(today)
    *parents, last = path.split("/")
    for key in parents:
        entry = entry[key]
    entry[last] = earlier
    [complaint] = interface.find_breaks(released, today)
    assert complaint.startswith(path)
