# SPDX-License-Identifier: LGPL-2.1-or-later
"""cldesatestimator's "determined" weights are right, over seeded pictures and edited grey copies.

CLV_SWEEP_CASES sets the count of cases, and CLV_SWEEP_PHOTOS names a folder of photos to use
beside the made-up pictures. pytest's -s shows the counts.
"""
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

cv2 = pytest.importorskip("cv2")
gi = pytest.importorskip("gi")
gi.require_version("Gst", "1.0")

WIDTH, HEIGHT = 256, 192
NAMED = [(0.299, 0.587, 0.114), (0.2126, 0.7152, 0.0722), (1 / 3, 1 / 3, 1 / 3)]
MUST_BE_FOUND = ["gamma", "shift", "size"]
CHANGES = MUST_BE_FOUND + ["curve", "vignette", "linear", "jpeg"]


def waves(random, coarsest):
    """Noise whose detail falls off as a photo's does, with a spread of 1."""
    field = sum(cv2.resize(random.normal(size=(3 * 2**n // 2, 2 * 2**n)), (WIDTH, HEIGHT),
                           interpolation=cv2.INTER_CUBIC) * 0.55**n for n in range(coarsest, 7))
    return (field - field.mean()) / field.std()


def made_up_picture(random):
    """Shaded objects on a background, from nearly grey to colourful."""
    strength = 0.2 * random.uniform(0.35, 1) ** 2
    light = 0.5 + 0.15 * waves(random, 0)
    picture = light[..., None] + strength * np.dstack([waves(random, 0) for _ in range(3)]) / 2
    for _ in range(random.integers(3, 25)):
        mask = np.zeros((HEIGHT, WIDTH), "u1")
        cv2.ellipse(mask, (random.uniform((0, 0), (WIDTH, HEIGHT)), random.uniform(8, 90, 2),
                           random.uniform(0, 180)), 1, -1)
        color = random.uniform(0.15, 0.85) + random.normal(0, strength, 3)
        picture[mask > 0] = color * (0.5 + light[mask > 0, None])
    return np.rint(np.clip(cv2.GaussianBlur(picture, (0, 0), 0.6), 0, 1) * 255).astype("u1")


def part_of_photo(random, photo):
    height, width = photo.shape[:2]
    scale = min(width / WIDTH, height / HEIGHT) * random.uniform(0.7, 1)
    w, h = int(WIDTH * scale), int(HEIGHT * scale)
    x, y = random.integers(0, (width - w + 1, height - h + 1))
    return cv2.resize(photo[y:y + h, x:x + w], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def bend(random, gray):
    if random.random() < 0.5:
        steepness, middle = random.uniform(0.5, 5), random.uniform(0.3, 0.7)
        low, high, bent = (np.tanh(steepness * (v - middle) / 2) for v in (0, 1, gray))
        return (bent - low) / (high - low)
    knots = np.linspace(0, 1, random.integers(3, 7))
    moves = random.normal(0, random.uniform(0.003, 0.04), len(knots))
    return np.interp(gray, knots, np.sort(knots + moves))


def vignette(random):
    y, x = np.mgrid[-1:1:HEIGHT * 1j, -1:1:WIDTH * 1j]
    x, y = x - random.normal(0, 0.1), (y - random.normal(0, 0.1)) * random.choice([1, 0.75])
    return 1 - 0.3 * random.uniform(0.1, 1) ** 2 * ((x * x + y * y) / 2) ** random.uniform(0.5, 2.5)


def grey_copy(random, color, weights, changes):
    """The copy, and the gamma and shift that it was given."""
    gamma, shift, rgb = 1, (0, 0), color / 255
    if "linear" in changes:
        rgb = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    gray = np.clip(rgb @ weights, 0, 1)
    if "linear" in changes and random.random() < 0.7:
        gray = np.where(gray <= 0.0031308, gray * 12.92, 1.055 * gray ** (1 / 2.4) - 0.055)
    if "gamma" in changes:
        gamma = np.exp(random.uniform(np.log(0.45), np.log(2.4)))
        gray **= 1 / gamma
    if "curve" in changes:
        gray = bend(random, gray)
    if "vignette" in changes:
        gray = gray * vignette(random)
    if random.random() < 0.15:
        gray = (16 + 219 * gray) / 255
    gray = np.rint(np.clip(gray, 0, 1) * 255).astype("u1")

    if "shift" in changes:
        x, y = shift = tuple(random.integers(-8, 9, 2))
        cropped = x <= 0 and y <= 0
        gray = gray[-y:, -x:] if cropped else np.roll(gray, (y, x), (0, 1))
    if "size" in changes:
        scale = random.choice([0.5, 0.5, 0.625, 0.75, 1.5, 2])
        way = random.choice([cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_LANCZOS4])
        if gray.shape != (HEIGHT, WIDTH):
            gray = cv2.resize(gray, (WIDTH, HEIGHT))
        gray = cv2.resize(gray, None, fx=scale, fy=scale, interpolation=way)
    if "jpeg" in changes:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(15, 98))]
        gray = cv2.imdecode(cv2.imencode(".jpg", gray, quality)[1], cv2.IMREAD_GRAYSCALE)
    return gray, gamma, shift


@pytest.fixture(scope="module")
def estimate():
    """estimate(COLOR, GRAY, FIT_GAMMA) is the result of a stream of that one pair."""
    from gi.repository import Gst
    Gst.init(None)
    pipeline = Gst.parse_launch(
        "clpair name=p match=order ! cldesatestimator name=e post-messages=false ! fakesink "
        "appsrc name=RGB format=time ! p.sink appsrc name=GRAY8 format=time ! p.companion")

    def run_pair(color, gray, fit_gamma):
        pipeline.get_by_name("e").set_property("fit-gamma", fit_gamma)
        pipeline.set_state(Gst.State.PLAYING)
        for name, picture in ("RGB", color), ("GRAY8", gray):
            height, width = picture.shape[:2]
            rows = picture.reshape(height, -1)
            source = pipeline.get_by_name(name)
            source.set_property("caps", Gst.Caps.from_string(
                f"video/x-raw,format={name},width={width},height={height},framerate=0/1"))
            padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
            source.emit("push-buffer", Gst.Buffer.new_wrapped(padded.tobytes()))
            source.emit("end-of-stream")
        message = pipeline.get_bus().timed_pop_filtered(
            300 * Gst.SECOND, Gst.MessageType.EOS | Gst.MessageType.ERROR)
        assert message.type == Gst.MessageType.EOS, message.parse_error()
        result = pipeline.get_by_name("e").get_property("result")
        pipeline.set_state(Gst.State.READY)
        names = map(result.nth_field_name, range(result.n_fields()))
        return {name: result.get_value(name) for name in names}

    yield run_pair
    pipeline.set_state(Gst.State.NULL)


@pytest.mark.parametrize("scale", [0.625, 1.5])
@pytest.mark.parametrize("way", ["AREA", "LINEAR", "CUBIC", "LANCZOS4"])
def test_aliasing_does_not_hide_weak_colours(way, scale, estimate):
    random = np.random.default_rng(0)
    color = (random.integers(70, 180, (96, 128, 1)) + random.integers(0, 8, (96, 128, 3)))
    gray = cv2.resize(np.rint(color @ NAMED[0]).astype("u1"), None, fx=scale, fy=scale,
                      interpolation=getattr(cv2, f"INTER_{way}"))
    result = estimate(color.astype("u1"), gray, fit_gamma=True)
    assert result["rms"] < 0.2 / 255
    assert [result[name] for name in "ijk"] == pytest.approx(NAMED[0], abs=0.02)


@pytest.mark.parametrize("seed, depth", [(3, 0.2), (2, 0.25), (35, 0.2), (43, 0.5), (44, 0.2),
                                         (46, 0.5), (3, 0)])
def test_detail_that_goes_with_a_colour_is_no_weight(seed, depth, estimate):
    """Fine detail darkens when it is averaged after a gamma. Here one hue has the most detail."""
    plain = made_up_picture(np.random.default_rng(seed)).astype(float)
    hue = plain[..., seed % 3] - plain[..., (seed + 1) % 3]
    grain = np.random.default_rng(seed).choice([-depth, depth], hue.shape)
    gain = 1 + grain * np.sqrt((hue - hue.min()) / np.ptp(hue))
    color = np.rint(np.clip(plain * gain[..., None], 0, 255)).astype("u1")
    gray = np.rint((color / 255 @ NAMED[0]) ** (1 / 2.25) * 255).astype("u1")
    half = cv2.resize(gray, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    result = estimate(color, half, fit_gamma=True)
    found = np.array([result[name] for name in "ijk"])
    if result["verdict"] == "determined" or depth == 0:
        assert result["verdict"] == "determined"
        assert found / found.sum() == pytest.approx(NAMED[0], abs=0.02)


def cases(count):
    """Three cases in eight have one change of MUST_BE_FOUND. The rest have up to three of any."""
    folder = os.environ.get("CLV_SWEEP_PHOTOS")
    paths = sorted(Path(folder).iterdir()) if folder else []
    photos = [cv2.imread(str(path))[..., ::-1] for path in paths]
    for seed in range(count):
        random = np.random.default_rng(seed)
        if photos and random.random() < 0.8:
            color = part_of_photo(random, photos[random.integers(len(photos))])
        else:
            color = made_up_picture(random)
        weights = NAMED[seed % 5] if seed % 5 < 3 else random.dirichlet((2, 2, 2)) * 1.3 - 0.1
        if seed % 8 < 3:
            changes = [MUST_BE_FOUND[seed % 8]]
        else:
            changes = sorted(random.choice(CHANGES, random.integers(1, 4), replace=False,
                                           p=np.array([2, 1, 1, 3, 3, 1, 4]) / 15))
        yield seed, color, np.array(weights), changes, *grey_copy(random, color, weights, changes)


def test_determined_keeps_its_promise(estimate):
    usual = 400 if "CLV_TEST_THOROUGH" in os.environ else 64
    counts, broken, worst = Counter(), [], 0
    for seed, color, weights, changes, gray, gamma, shift in cases(
            int(os.environ.get("CLV_SWEEP_CASES", usual))):
        must_be_found = seed % 8 < 3
        result = estimate(color, gray, fit_gamma=seed % 8 != 7)
        found = np.array([result[name] for name in "ijk"])
        counts["all"] += 1
        counts["lossless"] += must_be_found
        assert (result["cause"] == "") == (result["verdict"] == "determined")
        if result["verdict"] != "determined":
            continue

        counts["determined"] += 1
        counts["lossless and determined"] += must_be_found
        error = np.abs(found / found.sum() - weights).max()
        worst = max(worst, error)
        if error > 0.02 or (must_be_found and (result["shift-x"], result["shift-y"]) != shift):
            broken.append((seed, changes, weights, gamma, shift, result))

    print(f"{dict(counts)}, {len(broken)} broken, worst error {worst:.4f}")
    assert not broken
    assert counts["lossless and determined"] >= 0.95 * counts["lossless"]
