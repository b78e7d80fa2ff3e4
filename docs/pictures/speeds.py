#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Draws speeds.svg from the tables of peers in performance.md."""
import html
import math
import re
from pathlib import Path
from typing import Iterator

PICTURES = Path(__file__).resolve().parent
WIDTH, ROW, EVEN, DOUBLING = 1100, 20, 720, 38
FASTER, SLOWER = "#2b7bba", "#d1622b"


def ratios(section: str) -> Iterator[tuple[str, float]]:
    """Each row's work and peer, and the ratio."""
    for line in section.splitlines():
        cells = [cell.strip() for cell in line.replace("`", "").strip("|").split("|")]
        if len(cells) >= 5 and (ratio := re.fullmatch(r"([\d.]+)×", cells[4])):
            yield f"{cells[0]} / {cells[2]}", float(ratio[1])


def text(x: float, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y + 14}" {style}>{html.escape(words)}</text>'


def main() -> None:
    page = (PICTURES.parent / "internals" / "performance.md").read_text("utf-8")
    shapes, y = [], 6
    for section in re.split(r"^## ", page, flags=re.MULTILINE):
        if rows := list(ratios(section)):
            shapes.append(text(8, y, section.splitlines()[0], 'font-weight="bold"'))
            y += ROW
        for name, times in rows:
            end = EVEN + DOUBLING * math.log2(times)
            shapes += [text(20, y, name), text(max(end, EVEN) + 5, y, f"{times:g}×"),
                       f'<rect x="{min(end, EVEN):.0f}" y="{y + 3}" width="{abs(end - EVEN):.0f}" '
                       f'height="{ROW - 6}" fill="{FASTER if times >= 1 else SLOWER}"/>']
            y += ROW

    (PICTURES / "speeds.svg").write_text("\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 6}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{WIDTH}" height="{y + 6}" fill="white"/>', *shapes,
        f'<rect x="{EVEN}" y="6" width="1" height="{y - 6}"/>', "</svg>\n"]), "utf-8")


if __name__ == "__main__":
    main()
