# SPDX-License-Identifier: LGPL-2.1-or-later
"""Files that users have stored open whole, and the same input still gives the same files.

Version 0.2.0 wrote every .npy file in `stored`, and each file that is named below by the pipeline
beside its name; the mesh is from 0.3.0. Version 0.1.0 wrote the same bytes for the formats that it
had. Never write these files anew.
"""
import shutil
from pathlib import Path

import numpy as np

STORED = Path(__file__).with_name("stored")
SIZE = "width=3,height=2,framerate=10/1"
POINT_BYTES = {"XYZ": 12, "XYZRGB": 16, "XYZN": 24, "XYZRGBN": 28}


def raw(name, frame_bytes, caps):
    return f"filesrc location={name} blocksize={frame_bytes} ! {caps},{SIZE}"


def cloud(format, layout="organized"):
    name = f"{format}.raw" if layout == "organized" else "compact.raw"
    return raw(name, 6 * POINT_BYTES[format],
               f"application/x-pointcloud,format={format},layout={layout}")


DEPTH = "filesrc location=depth.npy ! npydec framerate=10/1"
FLOATS = raw("depth.f32", 24, "video/x-array,type=F32,channels=1")
CAMERA = "cldepthtocloud fx=2 fy=2 cx=1 cy=0.5"
COLORED = (f"filesrc location=rgb.npy ! npydec framerate=10/1 ! {{0}}.companion {FLOATS} ! "
           f"clpair name={{0}} ! {CAMERA} ! application/x-pointcloud,format={{0}}")

# No arithmetic lies between these files and their sources, so their bytes are the same anywhere.
EXACT = {
    **{f"{format}.{kind}": f"{cloud(format)} ! {kind}enc"
       for format in POINT_BYTES for kind in ("ply", "pcd")},
    "compact.pcd": f"{cloud('XYZ', 'compact')} ! pcdenc",
    "mesh.ply": ("filesrc location=mesh.raw ! application/x-mesh,format=XYZRGBN,framerate=0/1 ! "
                 "plyenc"),
    "cloud.npy": f"{cloud('XYZRGBN')} ! npyenc",
    "sums.u32": f"{DEPTH} ! clcumsum",
    "sums.npy": f"{raw('sums.u32', 24, 'video/x-array,type=U32,channels=1')} ! npyenc",
    "floats.npy": f"{FLOATS} ! npyenc",
}
# These are floats from a device, made with the calibrations and trajectories that 0.2.0 read.
COMPUTED = {
    **{f"{format}.raw": f"{FLOATS} ! {CAMERA} ! application/x-pointcloud,format={format}"
       for format in ("XYZ", "XYZN")},
    **{f"{format}.raw": COLORED.format(format) for format in ("XYZRGB", "XYZRGBN")},
    "compact.raw": f"{FLOATS} ! {CAMERA} ! application/x-pointcloud,layout=compact",
    **{f"{name}.raw": f"{DEPTH} ! cldepthtocloud calibration={name}"
       for name in ("ros.yaml", "open3d.json", "opencv.xml", "matrix.txt")},
    **{f"{name}.raw": f"{DEPTH} ! {CAMERA} trajectory={name}"
       for name in ("kitti.txt", "open3d.log", "w-first.csv")},
    "tum.txt.raw": f"{DEPTH} ! {CAMERA} trajectory=tum.txt frame-times=times.txt",
}


def write_again(launch, folder, pipelines):
    """The name, the stored bytes and today's bytes of each file."""
    shutil.copytree(STORED, folder, dirs_exist_ok=True)
    said = launch(" ".join(f"{pipeline} ! filesink location=new-{name}"
                           for name, pipeline in pipelines.items()))
    assert "WARNING" not in said.stdout + said.stderr
    return [(name, (STORED / name).read_bytes(), (folder / f"new-{name}").read_bytes())
            for name in pipelines]


def test_files_are_written_byte_for_byte(launch, tmp_path):
    for name, stored, new in write_again(launch, tmp_path, EXACT):
        assert new == stored, name


def test_arrays_open_whole(launch, tmp_path):
    pipelines = {path.name: f"filesrc location={path.name} ! npydec axes=nhwc ! npyenc"
                 for path in STORED.glob("*.npy")}
    assert len(pipelines) == 6
    for name, stored, new in write_again(launch, tmp_path, pipelines):
        assert new == stored, name


def test_calibrations_and_trajectories_give_the_same_clouds(launch, tmp_path):
    for name, stored, new in write_again(launch, tmp_path, COMPUTED):
        np.testing.assert_allclose(np.frombuffer(new, "<f4"), np.frombuffer(stored, "<f4"),
                                   rtol=0, atol=1e-5, err_msg=name)
        if "RGB" in name:
            colors = np.s_[3::POINT_BYTES[Path(name).stem] // 4]
            assert np.array_equal(np.frombuffer(new, "<u4")[colors],
                                  np.frombuffer(stored, "<u4")[colors]), name
