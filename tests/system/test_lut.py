# SPDX-License-Identifier: LGPL-2.1-or-later
"""cllut beside NumPy and FFmpeg's lut3d, on generated tables and on other tools' files."""
import numpy as np
import pytest

SIDE = 64
FILES = ["iridas-ACES_Proxy_10_to_ACES", "iridas-Colour_Correct", "iridas-Demo",
         "iridas-Three_Dimensional_Table", "resolve-Demo", "resolve-LogC_Video",
         "resolve-Three_Dimensional_Table_With_Shaper"]


def look_up(path, colors):
    lines = [words for line in path.read_text().splitlines()
             if (words := line.split("#")[0].split())]
    keys = {words[0]: np.array(words[1:], "f8") for words in lines if words[0][0] in "LD"}
    rows = np.array([words for words in lines if not words[0][0].isalpha()], "f8")

    def places(kind):
        size = int(keys[f"LUT_{kind}_SIZE"][0])
        low, high = keys.get(f"LUT_{kind}_INPUT_RANGE",
                             (keys.get("DOMAIN_MIN", 0), keys.get("DOMAIN_MAX", 1)))
        return size, ((colors - low) / (high - low)).clip(0, 1) * (size - 1)

    if "LUT_1D_SIZE" in keys:
        size, at = places("1D")
        colors = np.stack([np.interp(at[:, c], range(size), rows[:size, c]) for c in range(3)], 1)
        rows = rows[size:]
    if "LUT_3D_SIZE" in keys:
        size, at = places("3D")
        cell = at.astype(int).clip(0, size - 2)
        index, order = cell @ size ** np.arange(3), np.argsort(cell - at)
        colors = rows[index]
        for axis, share in zip(order.T, np.take_along_axis(at - cell, order, 1).T):
            colors = colors + share[:, None] * (rows[index + size ** axis] - rows[index])
            index = index + size ** axis
    return colors


@pytest.fixture
def check(launch, run, need, tmp_path):
    def check_table(path, is_plain):
        pixels = np.random.default_rng(0).integers(0, 256, (SIDE * SIDE, 4), "u1")
        pixels[:256, :3] = np.arange(256)[:, None]
        pixels.tofile(tmp_path / "in")
        launch(f"filesrc location=in ! rawvideoparse format=rgba width={SIDE} height={SIDE} ! "
               f"cllut location={path} ! filesink location=ours")
        ours = np.fromfile(tmp_path / "ours", "u1").reshape(-1, 4).astype(int)
        ideal = 255 * look_up(path, pixels[:, :3] / 255).clip(0, 1)
        assert np.abs(ours[:, :3] - ideal).max() <= 0.51
        assert np.array_equal(ours[:, 3], pixels[:, 3])

        if is_plain:
            need(programs="ffmpeg")
            run(*f"ffmpeg -f rawvideo -pix_fmt rgba -s {SIDE}x{SIDE} -i in -vf lut3d={path} "
                "-f rawvideo theirs".split())
            assert np.abs(ours.ravel() - np.fromfile(tmp_path / "theirs", "u1")).max() <= 1
    return check_table


@pytest.mark.parametrize("name", FILES)
def test_other_tools_files(name, check, data):
    check(data / "luts" / f"{name}.cube", name.endswith(("Correct", "Table")))


@pytest.mark.parametrize("kind, size", [
    ("3D", 33), ("1D", 65536), pytest.param("3D", 129, marks=pytest.mark.thorough)])
def test_generated_table(kind, size, check, tmp_path):
    axes = np.indices((size,) * 3)[::-1] if kind == "3D" else np.tile(np.arange(size), (3, 1))
    inputs = axes.reshape(3, -1).T / (size - 1)
    mixed = inputs @ np.random.default_rng(size).uniform(-4, 4, (3, 3))
    with open(tmp_path / "look.cube", "w") as file:
        file.write(f"LUT_{kind}_SIZE {size}\n")
        file.write("%.4f %.4f %.4f\n" * len(mixed) % tuple((0.5 + 0.6 * np.sin(mixed)).ravel()))
    check(tmp_path / "look.cube", kind == "3D")
