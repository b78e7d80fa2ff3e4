# SPDX-License-Identifier: LGPL-2.1-or-later
"""imagelistsrc, and the pairing and poses that follow from its times."""
import numpy as np
import pytest

gi = pytest.importorskip("gi")
cv2 = pytest.importorskip("cv2")
gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

START = 1305031102_160407000


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    Gst.init(None)
    monkeypatch.chdir(tmp_path)


def record(folder, name, times, dtype="u1", channels=1, extension="png"):
    """A list in TUM's form. Each picture's samples are its number plus 1."""
    (folder / name).mkdir()
    lines = ["# timestamp filename"]
    for number, time in enumerate(times):
        seconds = f"{time // 10**9}.{time % 10**9 // 1000:06}"
        lines.append(f"{seconds} {name}/{seconds}.{extension}")
        write = np.save if extension == "npy" else cv2.imwrite
        write(lines[-1].split()[1], np.full((5, 8, channels), number + 1, dtype))
    (folder / f"{name}.txt").write_text("\n".join(lines) + "\n")


def play(description, seek=None):
    """The samples that reach the end, or the text of the error."""
    pipeline = Gst.parse_launch(description.replace("END", "appsink name=end sync=false"))
    try:
        if seek:
            pipeline.set_state(Gst.State.PAUSED)
            pipeline.get_state(Gst.CLOCK_TIME_NONE)
            rate, start, stop = seek
            assert pipeline.seek(rate, Gst.Format.TIME, Gst.SeekFlags.FLUSH, Gst.SeekType.SET,
                                 start, Gst.SeekType.SET, stop)
        pipeline.set_state(Gst.State.PLAYING)
        end, samples = pipeline.get_by_name("end"), []
        while not (message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)):
            if sample := end.emit("try-pull-sample", 20 * Gst.MSECOND):
                samples.append(sample)
            elif end.props.eos and not (message := pipeline.get_bus().pop_filtered(
                    Gst.MessageType.ERROR)):
                return samples
            if message:
                break
        return message.parse_error()[0].message
    finally:
        pipeline.set_state(Gst.State.NULL)


def content(sample):
    return sample.get_buffer().extract_dup(0, sample.get_buffer().get_size())


def listed_time(sample):
    return sample.get_buffer().get_reference_timestamp_meta(None).timestamp


def jittered(start, count, seed):
    """A Kinect's frames come 28 to 36 ms apart, and some are lost."""
    steps = np.random.default_rng(seed).choice([28, 32, 36, 68], count - 1, p=[.05, .6, .3, .05])
    return [start + int(ms) * 10**6 for ms in np.cumsum([0, *steps])]


@pytest.mark.parametrize("extension, decoder", [("png", "pngdec"), ("jpg", "jpegdec"),
                                                ("png", "decodebin"), ("jpg", "decodebin"),
                                                ("npy", "npydec")])
def test_times_pass_the_decoder(tmp_path, need, extension, decoder):
    need(elements="pngdec jpegdec decodebin")
    times = [START + ms * 10**6 for ms in (0, 32, 100, 136)]
    record(tmp_path, "rgb", times, extension=extension)
    samples = play(f"imagelistsrc location=rgb.txt ! {decoder} ! END")

    assert [content(sample)[0] for sample in samples] == [1, 2, 3, 4]
    assert [listed_time(sample) for sample in samples] == times
    assert [sample.get_buffer().pts for sample in samples] == [time - START for time in times]
    # The parsers that decodebin adds know durations only from a frame rate.
    if decoder != "decodebin":
        assert [sample.get_buffer().duration // 10**6 for sample in samples] == [32, 68, 36, 36]


@pytest.mark.parametrize("text, times, rate", [
    ("#timestamp [ns],filename\r\n1403636579763555584,a.raw\r\n1403636579813555457,b c.raw\r\n",
     [1403636579763555584, 1403636579813555457], "20/1"),
    ('\ufefftime;file;gain\n"0.5";"data/a.raw";2\n\n1.5e0;data\\b c.raw;3', [5 * 10**8, 15 * 10**8],
     "1/1"),
    ("t [ms]\tfile\n40\tdata/a.raw # dark\n80.5\t{folder}/data/b c.raw \n", [40000000, 80500000],
     None)])
def test_forms_of_lists(tmp_path, text, times, rate):
    (tmp_path / "data").mkdir()
    for name in "a", "b c":
        (tmp_path / "data" / f"{name}.raw").write_bytes(b"\x89PNG\r\n\x1a\n" + name.encode())
    (tmp_path / "data.csv").write_bytes(text.format(folder=tmp_path).encode())
    samples = play(f"imagelistsrc location={tmp_path}/data.csv ! END")

    assert [content(sample)[8:] for sample in samples] == [b"a", b"b c"]
    assert [listed_time(sample) for sample in samples] == times
    assert not rate or f"(fraction){rate}" in samples[0].get_caps().to_string()


@pytest.mark.parametrize("text, cause", [
    ("# files\n1 a.png\n2 gone.png\n", "line 3: there is no file 'gone.png'"),
    ("1 a.png\n2\n", "line 2: it has a time, but no path"),
    ("2 a.png\n1 a.png\n", "line 2: its time goes back"),
    ("1 a.png\n2x a.png\n", "line 2: '2x' is not a finite number"),
    ("n/a,a.png\n2,a.png\n", "line 1: it names a file, but does not start with a time"),
    ("1 a.png 1.01 a.png\n", "line 1: it names two files"),
    ("1.40364E+18,a.png\n" * 4, "spreadsheet"),
    ("1 a.png\n2 empty.png\n", "line 2: its file is empty"),
    ("a.png\n", "no line of it starts with a number")])
def test_bad_list(tmp_path, text, cause):
    (tmp_path / "a.png").write_text("picture")
    (tmp_path / "empty.png").touch()
    (tmp_path / "list.txt").write_text(text)
    assert cause in play("imagelistsrc location=list.txt ! END")


def test_wrong_decoder(tmp_path):
    record(tmp_path, "rgb", [START], extension="jpg")
    assert "does not take image/jpeg" in play("imagelistsrc location=rgb.txt ! pngdec ! END")


@pytest.mark.parametrize("rate, start, stop, expected", [
    (1, 100, -1, [3, 4, 5]), (1, 99, 136, [2, 3]), (1, 500, -1, []), (-1, 40, 137, [4, 3, 2]),
    (-1, 0, -1, [5, 4, 3, 2, 1])])
@pytest.mark.parametrize("kind", ["png", "npy"])
def test_seek(tmp_path, kind, rate, start, stop, expected):
    times = [START + ms * 10**6 for ms in (0, 32, 100, 136, 170)]
    record(tmp_path, "rgb", times, extension=kind)
    samples = play(f"imagelistsrc location=rgb.txt ! {kind}dec ! END",
                   (rate, start * 10**6, max(stop * 10**6, -1)))

    assert [content(sample)[0] for sample in samples] == expected
    assert [listed_time(sample) for sample in samples] == [times[n - 1] for n in expected]
    assert all(sample.get_segment().rate == rate for sample in samples)


def test_poses_follow_the_lists_times(tmp_path):
    """Motion capture began 2 s before the camera, and has x = t at 100 poses a second."""
    times = jittered(START, 12, 0)
    record(tmp_path, "depth", times, "u2")
    (tmp_path / "poses.txt").write_text("".join(
        f"{START / 1e9 - 2 + t:.6f} {t} 0 0 0 0 0 1\n" for t in np.arange(300) / 100))
    line = ("imagelistsrc location=depth.txt ! pngdec ! "
            "cldepthtocloud fx=1 fy=1 cx=0 cy=0 depth-scale=1 trajectory=poses.txt ! END")

    for seek, first in (None, 0), ((1, times[7] - START, -1), 7):
        xs = [np.frombuffer(content(sample), "<f4")[0] for sample in play(line, seek)]
        assert xs == pytest.approx([2 + (time - START) / 1e9 for time in times[first:]], abs=1e-5)


@pytest.mark.parametrize("head_start, seek", [(15, None), (-110, None), (110, (1, 10**9, -1))])
def test_colour_is_that_of_the_nearest_time(tmp_path, head_start, seek):
    """Each list's buffers count from its own first file, so their PTS would pair wrong frames."""
    depths, colors = jittered(START, 100, 1), jittered(START - head_start * 10**6 + 1000, 100, 2)
    record(tmp_path, "depth", depths, "u2")
    record(tmp_path, "rgb", colors, channels=3)
    samples = play("imagelistsrc location=depth.txt ! pngdec ! clpair name=p ! "
                   "cldepthtocloud fx=1 fy=1 cx=0 cy=0 depth-scale=1 ! END "
                   "imagelistsrc location=rgb.txt ! pngdec ! p.companion", seek)
    pairs = {(round(np.frombuffer(content(sample), "<f4")[2]) - 1, content(sample)[12] - 1)
             for sample in samples}

    apart = np.abs(np.subtract.outer(depths, colors))
    mutual = {(depth, color) for depth, color in enumerate(apart.argmin(1))
              if apart[:, color].argmin() == depth and (not seek or depth > 35)}
    assert {pair for pair in mutual if apart[pair] <= 14 * 10**6} <= pairs
    assert all(apart[depth, color] in (apart[depth].min(), apart[:, color].min())
               for depth, color in pairs)
