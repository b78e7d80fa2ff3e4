#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Makes the pictures of the video and hiding guides, from the same runs that the tests judge.

    meson devenv -C build "$PWD/docs/pictures/recipes.py" [NAME]...
"""
import importlib
import sys
import tempfile
from pathlib import Path

from panels import save

TESTS = Path(__file__).resolve().parents[2] / "tests" / "system"


def main() -> None:
    sys.path += [str(TESTS), str(TESTS / "recipes")]
    effects, filters, over_time, regions = map(
        importlib.import_module, ["effects", "filters", "over_time", "regions"])

    recipes = {recipe.__name__.replace("_", "-"): recipe for recipe in (
        filters.blur, filters.sharpen, filters.sobel_edges, filters.hdr, filters.upright_to_wide,
        filters.undistort, effects.grade, effects.logo, effects.green_screen, effects.deinterlace,
        effects.denoise, over_time.long_exposure, regions.hide_faces_and_plates,
        regions.pixelate_regions, regions.blur_a_background)}
    for name in sys.argv[1:] or recipes:
        with tempfile.TemporaryDirectory() as folder:
            outcome = recipes[name](Path(folder))
        before, after = outcome.before, outcome.after
        if name == "hide-faces-and-plates":
            # Whole films. The detector found the face in this frame.
            before, after = before[-2], after[-2]
        elif name == "upright-to-wide":
            before, after = filters.resize(before, 300), filters.resize(after, 300)
        save(name, before, after)


if __name__ == "__main__":
    main()
