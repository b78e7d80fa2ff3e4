# SPDX-License-Identifier: LGPL-2.1-or-later
"""Other plugins' elements may lose a detection. clredact then hides the face or stops."""
import numpy as np
import pytest
from pipelines import Gst, GstVideo, play

CAPS = "video/x-raw,format=I420,width=64,height=48,framerate=30/1"


def send_faces(between, detected, interlacing="progressive"):
    """A white face moves through the frames of which `detected` is true. Gives the error, and how
    many pixels of the face show in each output frame."""
    pipeline = Gst.parse_launch(
        f"appsrc name=in format=time caps={CAPS},interlace-mode={interlacing} ! {between} ! "
        "identity ! video/x-raw,format=I420 ! clredact method=fill ! "
        "appsink name=out sync=false emit-signals=true wait-on-eos=false")
    source, shown = pipeline.get_by_name("in"), []

    def count(sink):
        pixels = sink.emit("pull-sample").get_buffer().extract_dup(0, 64 * 48)
        shown.append(int((np.frombuffer(pixels, "u1") > 200).sum()))
        return Gst.FlowReturn.OK

    pipeline.get_by_name("out").connect("new-sample", count)
    pipeline.set_state(Gst.State.PAUSED)
    for number, has_face in enumerate(detected):
        picture = np.full((72, 64), 128, "u1")
        picture[8:28, 8 + number:28 + number] = 235 if has_face else 128
        frame = Gst.Buffer.new_wrapped(picture.tobytes())
        frame.pts, frame.duration = number * Gst.SECOND // 30, Gst.SECOND // 30
        if has_face:
            GstVideo.buffer_add_video_region_of_interest_meta(frame, "face", 8 + number, 8, 20, 20)
        source.emit("push-buffer", frame)
    source.emit("end-of-stream")
    return play(pipeline), shown


def elements_of(line):
    return " ".join(part.split()[0] for part in line.split("!") if "/" not in part)


@pytest.mark.parametrize("between", [
    "deinterlace", "deinterlace fields=top", "avdeinterlace name=avdeinterlace",
    "interlace field-pattern=2:2",
    "videomixer", "rawvideoparse use-sink-caps=true", "rtpvrawpay ! queue ! rtpvrawdepay",
    "gdppay ! gdpdepay", "imagefreeze num-buffers=3", "compositor", "queue ! compositor ! queue"])
def test_a_face_is_hidden_or_the_element_is_named(between, need):
    need(elements=elements_of(between))
    interlacing = "interleaved" if "deinterlace" in between else "progressive"
    for detected in [True], [True] * 4, [False, False, True, True]:
        error, shown = send_faces(between, detected, interlacing)
        # avdeinterlace leaves its first frame unwritten, so that frame counts only with a face.
        assert not any(shown[not detected[0]:]), (detected, error)
        if error:
            assert any(error.startswith(name) for name in elements_of(between).split()), error
            assert "has lost" in error


@pytest.mark.parametrize("between", [
    "jpegenc ! jpegdec", "x264enc bframes=2 b-adapt=false threads=1 ! h264parse ! avdec_h264",
    "deinterlace", "videorate ! video/x-raw,framerate=60/1"])
def test_elements_that_keep_detections_are_no_error(between, need):
    need(elements=elements_of(between))
    error, shown = send_faces(between, [False, True, False, False, True, True, False, True])
    assert not error and len(shown) >= 8 and not any(shown)


def test_a_pad_that_is_linked_later_is_watched(need):
    need(elements="compositor")
    error, shown = send_faces("decodebin ! compositor", [True])
    assert not any(shown) and (not error or "has lost" in error)
