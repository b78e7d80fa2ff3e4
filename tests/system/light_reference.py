# SPDX-License-Identifier: LGPL-2.1-or-later
"""Conversions of primaries and transfer in double precision, from ITU-R BT.2100 and BT.2390.

The last axis is R, G and B. Signals are from 0 to 1, and light is in cd/m²."""
import numpy as np

CHROMATICITIES = {
    "bt709": [[0.640, 0.300, 0.150], [0.330, 0.600, 0.060]],
    "bt2020": [[0.708, 0.170, 0.131], [0.292, 0.797, 0.046]],
    "p3": [[0.680, 0.265, 0.150], [0.320, 0.690, 0.060]],
}
BRIGHTEST = {"pq": 10000, "hlg": 1000}
WHITE = 203
HLG_A = 0.17883277
HLG_B = 1 - 4 * HLG_A
HLG_C = 0.5 - HLG_A * np.log(4 * HLG_A)


def xyz_matrix(primaries):
    x, y = np.array(CHROMATICITIES[primaries])
    columns = np.array([x, y, 1 - x - y])
    return columns * np.linalg.solve(columns, np.array([0.3127, 0.3290, 0.3583]) / 0.3290)


def luminance(rgb, primaries):
    return np.sum(rgb * xyz_matrix(primaries)[1], -1, keepdims=True)


def to_pq(light):
    y = (light / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y)) ** 78.84375


def from_pq(signal):
    e = signal ** (1 / 78.84375)
    return 10000 * (np.clip(e - 0.8359375, 0, 1) / (18.8515625 - 18.6875 * e)) ** (16384 / 2610)


def to_light(signal, primaries, curve):
    e = np.clip(signal, 0, 1)
    if curve == "pq":
        return from_pq(e)
    if curve == "hlg":
        scene = np.where(e > 0.5, (np.exp((e - HLG_C) / HLG_A) + HLG_B) / 12, e * e / 3)
        return 1000 * scene * luminance(scene, primaries) ** 0.2
    if curve == "srgb":
        return WHITE * np.where(e > 0.04045, ((e + 0.055) / 1.055) ** 2.4, e / 12.92)
    return WHITE * e ** {"gamma": 2.4, "linear": 1}[curve]


def to_signal(light, primaries, curve):
    if curve == "pq":
        return to_pq(light)
    if curve == "hlg":
        shown = light / 1000
        scene = np.minimum(shown / np.maximum(luminance(shown, primaries), 1e-30) ** (1 / 6), 1)
        return np.where(scene > 1 / 12, HLG_A * np.log(np.maximum(12 * scene, 1) - HLG_B) + HLG_C,
                        np.sqrt(3 * scene))
    share = light / WHITE
    if curve == "srgb":
        return np.where(share > 0.0031308, 1.055 * share ** (1 / 2.4) - 0.055, 12.92 * share)
    return share ** (1 / {"gamma": 2.4, "linear": 1}[curve])


def roll_off(light, peak, most):
    """BT.2390's Hermite spline, on PQ signals that are 1 at the peak."""
    level, top = np.minimum(to_pq(light) / to_pq(peak), 1), to_pq(most) / to_pq(peak)
    start = 1.5 * top - 0.5
    t = np.maximum(level - start, 0) / (1 - start)
    spline = start + (1 - start) * t * (1 - t) ** 2 + (top - start) * t * t * (3 - 2 * t)
    return from_pq(np.where(level > start, spline, level) * to_pq(peak))


def convert(signal, source, target, peak=1000, clips=False):
    """`source` and `target` are each primaries and a curve."""
    light = to_light(signal, *source) @ np.linalg.solve(
        xyz_matrix(target[0]), xyz_matrix(source[0])).T
    grey, lack = luminance(light, target[0]), np.maximum(-light.min(-1, keepdims=True), 0)
    light = (light + lack) * grey / np.maximum(grey + lack, 1e-30)

    most, largest = BRIGHTEST.get(target[1], WHITE), np.maximum(light.max(-1, keepdims=True), 1e-30)
    rolls_off = source[1] in BRIGHTEST and peak > most and not clips
    mapped = roll_off(largest, peak, most) if rolls_off else np.minimum(largest, most)
    return to_signal(light * mapped / largest, *target)
