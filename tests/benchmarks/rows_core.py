# SPDX-License-Identifier: LGPL-2.1-or-later
"""The costs of the core: transfers, chains, waiting, starting, memory and sharing a device."""
from typing import Iterator

from bench import Limit, Pipeline, Row, Startup, at_most, faster, video, within
from rows_convolve import SIZES, blur, caps


def transfer_rows() -> Iterator[Row]:
    for size in "1080p", "4K":
        frame_bytes = SIZES[size][0] * SIZES[size][1] * 4
        yield Row(f"host to host {size}, with a queue",
                  Pipeline(f"{blur(17)} ! queue", caps("RGBA", size)),
                  [Limit("both-ways", frame_bytes, frame_bytes)], faster(0.75), device="gpu")
        yield Row(f"host to host {size}", Pipeline(blur(17), caps("RGBA", size)),
                  [Limit("in-turn", frame_bytes, frame_bytes)], faster(0.9), device="gpu")


def foreign_rows() -> Iterator[Row]:
    """The identity and the tee keep our pool from the source, so the frames are not our blocks."""
    for format_name, upstream, after in (("RGBA", "identity drop-allocation=true", ""),
                                         ("I420", "identity drop-allocation=true", ""),
                                         ("RGBA", "tee", " ! queue"), ("I420", "tee", " ! queue")):
        frames, ours = caps(format_name, "1080p"), blur(17) + after
        yield Row(f"foreign {format_name} 1080p, 17 taps" + ", with a queue" * bool(after),
                  Pipeline(f"{upstream} ! {ours}", frames),
                  [Pipeline(ours, frames, name="from our pool")], at_most(1.1), device="cpu")


def rows() -> Iterator[Row]:
    full_hd = caps("RGBA", "1080p")
    one = Pipeline(blur(17), full_hd, name="one element")

    yield from transfer_rows()
    yield from foreign_rows()
    yield Row("chain of four 1080p, host to host", Pipeline(" ! ".join([blur(17)] * 4), full_hd),
              [one], at_most(1.3), device="gpu")
    yield Row("share of a core, live 1080p at 30 fps", Pipeline(blur(17), full_hd, live_rate=30),
              target=within(10), device="gpu", figure="cpu_percent", frames=15)
    yield Row("first frame 1080p, warm cache", Startup(Pipeline(blur(17), full_hd)), [Startup()],
              within(100), frames=1)
    yield Row("eight pipelines 1080p", Pipeline(blur(17), full_hd, pipelines=8),
              [Pipeline(blur(17), full_hd, name="one pipeline")], faster(0.9))
    yield Row("memory gained over 100,000 frames", Pipeline(blur(17), video("RGBA", 64, 48)),
              target=within(1), figure="growth", frames=17000)
