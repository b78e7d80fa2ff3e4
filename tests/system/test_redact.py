# SPDX-License-Identifier: LGPL-2.1-or-later
"""clredact behind a real detector, and judged by one."""
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pipelines import play

cv2 = pytest.importorskip("cv2")
CASCADE = Path("/usr/share/opencv4/haarcascades/haarcascade_frontalface_default.xml")


@pytest.fixture
def portrait(data, need):
    need(elements="facedetect")
    if not CASCADE.exists() or not hasattr(cv2, "CascadeClassifier"):
        pytest.skip("not installed: OpenCV's cascades")
    return cv2.imread(str(data / "desaturation/color/0.png"))


def find_faces(picture):
    """Large ones only: the detector also takes some small things in the room for faces."""
    side = picture.shape[0] // 8
    return cv2.CascadeClassifier(str(CASCADE)).detectMultiScale(picture, minSize=(side, side))


def detail(picture, box):
    x, y, width, height = box
    face = cv2.resize(picture[y:y + height, x:x + width], (32, 32), interpolation=cv2.INTER_AREA)
    return np.abs(cv2.Laplacian(face.astype("f4"), -1)[1:-1, 1:-1]).mean()


@pytest.mark.parametrize("scale", [1, 2, 5])
def test_a_detector_finds_the_face_before_and_not_after(scale, portrait, tmp_path):
    before = cv2.resize(portrait, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    cv2.imwrite(str(tmp_path / "in.png"), before)
    assert not play(f"filesrc location={tmp_path}/in.png ! pngdec ! facedetect display=false "
                    f"scale-factor=1.1 min-size-width={30 * scale} ! clredact ! "
                    f"pngenc compression-level=1 ! filesink location={tmp_path}/out.png")
    after = cv2.imread(str(tmp_path / "out.png"))
    (face,) = find_faces(before)
    assert len(find_faces(after)) == 0
    assert detail(after, face) < detail(before, face) / 10
    assert (after != before).any(axis=2).sum() < 3 * face[2] * face[3]


def ffmpeg(folder, arguments, given=b""):
    return subprocess.run(["ffmpeg", "-v", "error", *arguments.split()], cwd=folder, input=given,
                          stdout=subprocess.PIPE, check=True).stdout


@pytest.mark.parametrize("heading", ["Hide faces", "Detect on a small copy"])
def test_the_recipes_hide_a_moving_face_and_keep_the_sound(
        heading, portrait, need, recipes, run, tmp_path):
    need(elements="x264enc avdec_h264 mp4mux", programs="ffmpeg")
    frames = [np.roll(portrait, 2 * number, axis=1) for number in range(9)]
    ffmpeg(tmp_path, "-f rawvideo -pix_fmt bgr24 -s 320x240 -r 30 -i - -f lavfi -i sine=d=0.3 "
           "-pix_fmt yuv420p -crf 10 -bf 0 in.mp4", np.array(frames).tobytes())
    run("sh", "-c", recipes("recipe").code_of(heading))

    pixels = ffmpeg(tmp_path, "-i hidden.mp4 -vsync passthrough -f rawvideo -pix_fmt bgr24 -")
    hidden = np.frombuffer(pixels, "u1").reshape(len(frames), 240, 320, 3)
    (face,) = find_faces(portrait)
    for number, (before, after) in enumerate(zip(frames, hidden)):
        moved = face + (2 * number, 0, 0, 0)
        assert detail(after, moved) < detail(before, moved) / 5
        assert np.median(np.abs(after.astype(int) - before)) < 4
    assert len(find_faces(hidden[-1])) == 0

    sounds = [ffmpeg(tmp_path, f"-i {name} -vn -c:a copy -f adts -")
              for name in ("in.mp4", "hidden.mp4")]
    # The edit list of an MP4 cuts off a packet at either end.
    assert sounds[1] in sounds[0] and len(sounds[1]) > 0.8 * len(sounds[0])
