# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the recipes film: a street at sunset, and things to put in it.

Colours are BGR, from 0 to 255. Pictures are floats.
"""
import functools

import cv2
import numpy as np

WIDTH, HEIGHT = 384, 256
X, Y = np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))
KERB = 216
PLATE = 240, 200, 120, 40
CREAM, SLATE, LAMPLIGHT = (215, 232, 242), (84, 66, 62), (140, 215, 250)
PAINTS = [(92, 108, 205), (110, 185, 232), (168, 158, 88), (190, 208, 228), (130, 125, 200),
          (185, 140, 105), (100, 155, 228)]


class Layer:
    """A transparent picture. Shapes are drawn at a larger size, which smooths their edges."""
    SCALE = 4

    def __init__(self):
        self.pixels = np.zeros((self.SCALE * HEIGHT, self.SCALE * WIDTH, 4), "u1")

    def scaled(self, numbers):
        return np.rint(np.multiply(numbers, self.SCALE)).astype("i4")

    def polygon(self, color, *corners):
        cv2.fillPoly(self.pixels, [self.scaled(corners)], (*map(float, color), 255))

    def box(self, color, x, y, width, height):
        cv2.rectangle(self.pixels, self.scaled([x, y, width, height]).tolist(),
                      (*map(float, color), 255), -1)

    def line(self, color, width, *points):
        cv2.polylines(self.pixels, [self.scaled(points)], False, (*map(float, color), 255),
                      round(width * self.SCALE))

    def ellipse(self, color, x, y, across, down, degrees=(0, 360)):
        x, y, across, down = self.scaled([x, y, across, down]).tolist()
        cv2.ellipse(self.pixels, (x, y), (across, down), 0, *degrees, (*map(float, color), 255), -1)

    def text(self, color, words, x, y, size):
        cv2.putText(self.pixels, words, self.scaled([x, y]).tolist(), cv2.FONT_HERSHEY_SIMPLEX,
                    size * self.SCALE, (*map(float, color), 255), round(3.5 * size * self.SCALE))

    def shrunk(self):
        return cv2.resize(self.pixels, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).astype("f8")

    def alpha(self):
        return self.shrunk()[..., 3] / 255

    def over(self, picture):
        front = self.shrunk()
        return front[..., :3] + (1 - front[..., 3:] / 255) * picture


def shaded(color, share):
    return np.multiply(color, share).clip(0, 255)


def glow(x, y, across, down):
    return np.exp(-((X - x) / across) ** 2 - ((Y - y) / down) ** 2)[..., None]


def gradient(rows, colors):
    return np.dstack([np.interp(Y, rows, channel) for channel in zip(*colors)])


def draw_house(layer, left, width, top, paint, random):
    middle, right = left + width / 2, left + width
    layer.box(paint, left, top, width, KERB - top)
    for y in range(top + 3, KERB, 4):
        layer.box(shaded(paint, 0.86), left, y, width, 0.75)
    layer.box(shaded(paint, 0.6), right - 2, top, 2, KERB - top)
    layer.box(SLATE, left + 8, top - 22, 6, 20)
    layer.polygon(shaded(paint, 0.92), (left, top), (middle, top - 26), (right, top))
    layer.line(SLATE, 3, (left, top - 1), (middle, top - 27), (right, top - 1))
    layer.line(CREAM, 1.25, (left + 2, top), (middle, top - 24), (right - 2, top))
    layer.ellipse(CREAM, middle, top - 9, 5, 5)
    layer.ellipse(SLATE, middle, top - 9, 3.5, 3.5)

    for y in range(KERB - 50, top, -24):
        for x in middle - 19, middle - 5, middle + 9:
            layer.box(CREAM, x - 1, y - 1, 11, 16)
            layer.box(LAMPLIGHT if random.random() < 0.35 else SLATE, x, y, 9, 14)
            layer.box(CREAM, x + 4, y, 1, 14)
            layer.box(CREAM, x, y + 5, 9, 1)
            layer.box(shaded(paint, 0.5), x - 1, y + 15, 12, 1.5)

    layer.box(CREAM, left + 5, KERB - 25, 13, 25)
    layer.box(shaded(paint, 0.4), left + 6.5, KERB - 23.5, 10, 23.5)
    layer.box(SLATE, left + 23, KERB - 22, width - 29, 18)
    layer.box(LAMPLIGHT, left + 24, KERB - 21, width - 31, 16)
    for stripe, x in enumerate(range(left + 22, right - 6, 4)):
        color = CREAM if stripe % 2 else shaded(paint, 0.55)
        layer.box(color, x, KERB - 27, 4, 8)
        layer.ellipse(color, x + 2, KERB - 19, 2, 2)


@functools.cache
def street_front():
    """The houses and the cobbles."""
    layer, random = Layer(), np.random.default_rng(4)
    for number, (paint, top) in enumerate(zip(PAINTS, (62, 86, 110, 134, 110, 134, 86))):
        draw_house(layer, 55 * number, 55, top, paint, random)
    layer.box((82, 78, 92), 0, KERB, WIDTH, HEIGHT - KERB)
    layer.box((170, 182, 200), 0, KERB, WIDTH, 4)
    y = KERB + 6
    for row, height in enumerate((3, 4, 5, 6, 8, 10)):
        for x in (np.arange(-30, 30) + row % 2 / 2) * 2.5 * height + WIDTH / 2:
            color = shaded((128, 132, 155), random.uniform(0.85, 1.15))
            layer.box(color, x, y, 2.5 * height - 1, height - 1)
        y += height
    return layer


@functools.cache
def town():
    sky = gradient([0, 70, 130], [(190, 120, 65), (205, 175, 160), (150, 195, 250)])
    for cloud in (120, 26, 44, 5), (150, 36, 34, 4), (300, 52, 46, 5), (262, 42, 26, 3):
        sky += 0.8 * glow(*cloud) * ((205, 215, 252) - sky)
    sky += 0.9 * glow(192, 76, 52, 42) * ((165, 228, 255) - sky)

    far = Layer()
    far.ellipse((235, 252, 255), 192, 76, 14, 14)
    for color, level, pace in ((180, 155, 170), 100, 23), ((150, 125, 130), 114, 31):
        ridge = [(x, level + 7 * np.sin(x / pace + 2) + 2 * np.sin(x / 7)) for x in range(WIDTH)]
        far.polygon(color, (0, KERB), *ridge, (WIDTH, KERB))
    for x, y in (232, 24), (246, 31), (222, 37):
        far.line(SLATE, 0.75, *np.add([(-5, -2), (-2, -2), (0, 0), (2, -2), (5, -3)], (x, y)))

    picture = street_front().over(far.over(sky))
    picture += 0.3 * glow(192, 250, 60, 34) * (LAMPLIGHT - picture)
    picture.flags.writeable = False
    return picture


def skyline():
    """A small, plain scene, for the recipes that have no picture."""
    y, x = np.mgrid[:128, :192]
    picture = np.dstack([150 - y * 0.5, 80 + y * 0.3, 50 + y * 0.9])
    for left, top in (4, 70), (42, 46), (80, 82), (118, 58), (156, 76):
        cv2.rectangle(picture, (left, top), (left + 31, 128), (60, 50, 48), -1)
        lit = (x > left + 2) & (x < left + 29) & (y > top + 3) & ((x - left) % 8 > 4) & (y % 9 > 5)
        picture[lit] = 110, 170, 190
    return picture


def night():
    sky = gradient([0, 140], [(48, 20, 12), (100, 52, 48)])
    is_lit = np.abs(town() - LAMPLIGHT).sum(axis=2, keepdims=True) < 30
    houses = town() * np.where(is_lit, 0.9, (0.36, 0.28, 0.25))
    return sky + street_front().alpha()[..., None] * (houses - sky)


def face_at(frame):
    return 48 + 4 * frame, 60, 80, 96


def person(frame):
    """Walks to the right, with the head inside face_at(frame)."""
    left, top, width, height = face_at(frame)
    x, y = left + width / 2, top + height / 2
    layer, skin, hair, coat = Layer(), (150, 186, 236), (38, 48, 78), (62, 60, 205)
    layer.ellipse(shaded(coat, 0.75), x, HEIGHT, 70, 98)
    layer.ellipse(coat, x - 5, HEIGHT, 62, 97)
    layer.polygon(CREAM, (x - 20, y + 54), (x + 20, y + 54), (x + 9, HEIGHT), (x - 9, HEIGHT))
    for side in -1, 1:
        layer.line(shaded(coat, 0.55), 2, (x + 21 * side, y + 55), (x + 10 * side, HEIGHT))
    layer.ellipse(shaded(skin, 0.82), x, y + 48, 14, 19)
    layer.ellipse(hair, x, y - 5, 39, 42)
    layer.ellipse(shaded(skin, 0.9), x, y + 6, 32, 40)
    layer.ellipse(skin, x - 2, y + 5, 29, 38)
    layer.ellipse(hair, x - 9, y - 28, 24, 13)
    layer.ellipse(hair, x + 18, y - 24, 14, 12)
    for eye in x - 13, x + 13:
        layer.ellipse((245, 245, 245), eye, y, 7, 4.5)
        layer.ellipse((70, 50, 35), eye, y, 3.75, 4)
        layer.ellipse((255, 255, 255), eye - 1, y - 1, 1, 1)
        layer.line(hair, 1.5, (eye - 7, y - 8), (eye, y - 10), (eye + 7, y - 8))
    layer.line(shaded(skin, 0.7), 1.25, (x + 1, y + 5), (x + 4, y + 16), (x - 2, y + 17))
    layer.ellipse((70, 65, 160), x, y + 24, 13, 10, (0, 180))
    layer.ellipse((245, 245, 245), x, y + 25, 10, 4, (0, 180))
    return layer


@functools.cache
def car():
    """Seen from behind, with its plate at PLATE."""
    layer, paint = Layer(), (150, 100, 45)
    for x in 216, 360:
        layer.box((35, 32, 32), x, 236, 24, 20)
    layer.polygon(paint, (222, 182), (244, 136), (356, 136), (378, 182))
    layer.polygon((75, 55, 45), (234, 176), (250, 142), (350, 142), (366, 176))
    layer.polygon((125, 100, 85), (262, 176), (284, 142), (304, 142), (282, 176))
    layer.line(paint, 20, (220, 190), (380, 190), (380, 236), (220, 236), (220, 190))
    layer.box(paint, 220, 190, 160, 46)
    layer.box(shaded(paint, 1.4), 218, 184, 164, 2)
    for x in 224, 376:
        layer.ellipse((55, 55, 225), x, 204, 8, 11)
    layer.box((240, 240, 240), *PLATE)
    layer.text((20, 20, 20), "AB 123", PLATE[0] + 6, PLATE[1] + 30, 0.95)
    return layer


def balloon(x, y):
    layer = Layer()
    for side in -1, 1:
        layer.line(SLATE, 1, (x + 18 * side, y + 34), (x + 6 * side, y + 58))
    layer.box((50, 80, 120), x - 8, y + 57, 16, 11)
    for across, color in (40, (60, 55, 190)), (28, (240, 245, 250)), (11, (60, 55, 190)):
        layer.ellipse(color, x, y, across, 44)
    return layer
