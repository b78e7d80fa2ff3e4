# SPDX-License-Identifier: LGPL-2.1-or-later
"""One motion in the layout of each tool, through cldepthtocloud."""
import re

import numpy as np
import pytest

COUNT = 5
NANOSECONDS = 1403636579763555584 + 50_000_000 * np.arange(COUNT)
SECONDS = [f"{time // 10**9}.{time % 10**9:09d}" for time in NANOSECONDS]
GENERATOR = np.random.default_rng(5)
POSITIONS = GENERATOR.normal(size=(COUNT, 3))
XYZW = GENERATOR.normal(size=(COUNT, 4))
XYZW /= np.linalg.norm(XYZW, axis=1, keepdims=True)
WXYZ = np.roll(XYZW, 1, axis=1)
RAYS = np.array([[0, 0, 1], [1, 0, 1]])


def matrix(position, quaternion):
    cross = np.cross(np.eye(3), quaternion[:3])
    pose = np.eye(4)
    pose[:3] = np.c_[np.eye(3) + 2 * quaternion[3] * cross + 2 * cross @ cross, position]
    return pose


POSES = np.array([matrix(*pose) for pose in zip(POSITIONS, XYZW)])
INVERSES = np.linalg.inv(POSES)
POINTS = RAYS @ POSES[:, :3, :3].transpose(0, 2, 1) + POSITIONS[:, None]


def rows(*columns, between=" ", end="\n"):
    """A line for each pose. A column that is a string stands in every line."""
    return [between.join(str(field) for column in columns for field in np.ravel(
        column if isinstance(column, str) else column[i])) + end for i in range(COUNT)]


def square(pose, between=" "):
    return "".join(between.join(map(str, row)) + "\n" for row in pose)


def colmap(ids, names, order):
    images = rows(ids, WXYZ * (1, -1, -1, -1), INVERSES[:, :3, 3], "1", names)
    return ["#   IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME\n",
            *(images[i] + "2.5 7.25 -1 " * (100 * i) + "\n" for i in order)]


def lose(values, value=np.nan):
    return np.where((np.arange(COUNT) == 1)[:, None], value, values.reshape(COUNT, -1))


def named(prefix, axes):
    return ",".join(prefix + axis for axis in axes)


LAYOUTS = {
    "tum": rows(SECONDS, POSITIONS, XYZW),
    "evo": rows([f"{float(time):.18e}" for time in SECONDS], POSITIONS, XYZW),
    "orb-slam": rows([f"{time}.000000" for time in NANOSECONDS], POSITIONS, XYZW),
    "microseconds": rows(NANOSECONDS // 10**3, POSITIONS, XYZW),
    "milliseconds": rows(NANOSECONDS // 10**6, POSITIONS, XYZW),
    "since-boot": rows(NANOSECONDS % 10**13, POSITIONS, XYZW),
    "named-unit": ["time_ms,x,y,z,qx,qy,qz,qw\n",
                   *rows(np.arange(COUNT) * 50, POSITIONS, XYZW, between=",")],
    "vins": rows(NANOSECONDS, POSITIONS, WXYZ, "0.1,0.2,0.3", between=",", end=",\n"),
    "vins-loop": rows(NANOSECONDS, POSITIONS, WXYZ, between=",", end=",\n"),
    "euroc": ["#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], "
              "q_RS_y [], q_RS_z [], v_RS_R_x [m s^-1], v_RS_R_y [m s^-1], v_RS_R_z [m s^-1]\n",
              *rows(NANOSECONDS, POSITIONS, WXYZ, ",".join("0" * 9), between=",")],
    "header-wins": ["#timestamp [ns],x,y,z,qx,qy,qz,qw\n",
                    *rows(NANOSECONDS, POSITIONS, XYZW, between=",")],
    "rtab-map": ["#timestamp x y z qx qy qz qw id\n", *rows(SECONDS, POSITIONS, XYZW, "7")],
    "rostopic": [f"%time,field.header.seq,field.header.stamp,field.header.frame_id,"
                 f"field.child_frame_id,{named('field.pose.pose.position.', 'xyz')},"
                 f"{named('field.pose.pose.orientation.', 'xyzw')},"
                 f"{named('field.pose.covariance', map(str, range(36)))}\n",
                 *rows(np.arange(COUNT), "3", NANOSECONDS % 10**12, "odom,", POSITIONS, XYZW,
                       ",".join("0" * 36), between=",")],
    "two-part-stamp": [f"Time,header.stamp.secs,header.stamp.nsecs,header.frame_id,"
                       f"{named('pose.position.', 'xyz')},{named('pose.orientation.', 'xyzw')}\n",
                       *rows("1", NANOSECONDS // 10**9, NANOSECONDS % 10**9, "map", POSITIONS, XYZW,
                             between=",")],
    "pandas": [",qw,qx,qy,qz,Time (s),pos x,pos y,pos z\n",
               *rows(np.arange(COUNT), WXYZ, SECONDS, POSITIONS, between=",")],
    "sorted-names": ["camera,qw,qx,qy,qz,t,note,z,y,x\n",
                     *rows("0", WXYZ, SECONDS, "in the hall", POSITIONS[:, ::-1], between=",")],
    "tartanair": rows(POSITIONS, XYZW),
    "kitti": rows(POSES[:, :3]),
    "tanks-and-temples": [f"{i} {i} 0\n{square(POSES[i])}" for i in range(COUNT)],
    "colmap": colmap([4, 2, 5, 1, 3], ["8.png", "9.png", "10.png", "20.png", "100.png"],
                     [3, 0, 4, 2, 1]),
    "colmap-every-tenth": colmap(range(1, 6), [f"my run/{10 * i:04}.jpg" for i in range(COUNT)],
                                 range(COUNT)[::-1]),
}
WITHOUT_SECOND = {
    "scannet": [square(pose.reshape(4, 4)) for pose in lose(POSES, -np.inf)],
    "microsoft": [line.replace("nan", "-1.#INF") for line in rows(lose(POSES))],
    "nan": rows(SECONDS, lose(POSITIONS), XYZW),
    "empty-fields": ["t,x,y,z,qx,qy,qz,qw\n", *(line.replace("nan", "") for line in rows(
        SECONDS, lose(POSITIONS), lose(XYZW), between=","))],
    "open3d": [f"{i} {i} {i + 1}\n{square(POSES[i])}" for i in (0, 2, 3, 4)],
    "colmap-by-name": colmap([9, 3, 1, 7, 2], [f"{i + 30}.png" for i in range(COUNT)],
                             [4, 0, 2, 3]),
    "colmap-by-id": colmap(range(1, 6), [f"{time}.png" for time in SECONDS], [4, 0, 2, 3]),
}


@pytest.fixture
def place(launch, tmp_path):
    """place(PROPERTIES...) gives what was said, and the points for each set of properties."""
    def run_branches(*settings, rate=20, fails=False):
        said = launch(" ".join(
            f"multifilesrc location=one num-buffers={COUNT} ! video/x-array,type=F32,channels=1,"
            f"width=2,height=1,framerate={rate}/1 ! cldepthtocloud name=branch{i} fx=1 fy=1 cx=0 "
            f"cy=0 {properties} ! filesink location=points{i}"
            for i, properties in enumerate(settings)), fails=fails)
        return said.stdout + said.stderr, [
            np.fromfile(tmp_path / f"points{i}", "<f4").reshape(-1, 2, 3)
            for i in range(len(settings))]
    np.ones(2, "<f4").tofile(tmp_path / "one")
    return run_branches


def write(folder, files):
    for name, lines in files.items():
        (folder / name).write_text("".join(lines))
    return [f"trajectory={name}" for name in files]


def test_each_tools_layout(place, tmp_path):
    settings = write(tmp_path, LAYOUTS)
    write(tmp_path, {"cam0.csv": ["#timestamp [ns],filename\n",
                                  *rows(NANOSECONDS, "a.png", between=",")],
                     "small-times": rows(np.arange(COUNT) * 50),
                     **{f"frame-{i:06}%s.txt": square(POSES[i], "\t ") for i in range(COUNT)}})
    settings += [f"trajectory={name} frame-times=cam0.csv" for name in ("tum", "vins")]
    settings += ["trajectory=named-unit frame-times=small-times", "trajectory=frame-%06d%s.txt"]
    said, clouds = place(*settings)
    assert "WARNING" not in said
    for properties, points in zip(settings, clouds):
        np.testing.assert_allclose(points, POINTS, atol=1e-5, err_msg=properties)


def test_a_lost_pose_shifts_no_other(place, tmp_path):
    settings = [*write(tmp_path, WITHOUT_SECOND), "trajectory=%d.txt"]
    write(tmp_path, {f"{i}.txt": text for i, text in enumerate(WITHOUT_SECOND["scannet"])})
    said, clouds = place(*settings)
    assert said.count("Frame 1 has no pose") == len(settings)
    for properties, points in zip(settings, clouds):
        np.testing.assert_allclose(points, lose(POINTS).reshape(POINTS.shape), atol=1e-5,
                                   err_msg=properties)


def test_camera_on_a_body(place, tmp_path):
    mount = np.array([[0, 0, 1, 0.5], [1, 0, 0, 0], [0, 1, 0, -0.25], [0, 0, 0, 1]])
    [body] = write(tmp_path, {"body": rows(POSES @ np.linalg.inv(mount))})
    _, [points] = place(f"{body} camera-pose=<{','.join(map(str, mount[:3].ravel()))}>")
    np.testing.assert_allclose(points, POINTS, atol=1e-5)


def test_far_poses_are_refused_with_the_transform_that_serves(place, tmp_path):
    origin = np.array([500_000, 5_400_000, 300])
    [far] = write(tmp_path, {"utm": rows(SECONDS, POSITIONS + origin, XYZW)})
    said, _ = place(f"{far} transform=<0,-1,0,0,1,0,0,0,0,0,1,0>", fails=True)
    _, [points] = place(far + " " + re.search('transform="<.*?>"', said)[0])
    turned = (POINTS - np.round(POSITIONS[0]))[..., [1, 0, 2]] * (-1, 1, 1)
    np.testing.assert_allclose(points, turned, atol=1e-5)


@pytest.mark.parametrize("rate", [4, 0])
def test_motion_capture_needs_the_frames_times(rate, place, tmp_path):
    said, _ = place(*write(tmp_path, {"tum": LAYOUTS["tum"]}), rate=rate, fails=True)
    assert "Set frame-times" in said


def test_missing_frames_get_a_warning(place, tmp_path):
    write(tmp_path, {"tum": LAYOUTS["tum"], "times": [*rows(SECONDS), SECONDS[-1]],
                     "log": [f"{2 * i} 0 0\n{square(POSES[i])}" for i in range(COUNT)]})
    said, _ = place("trajectory=tum frame-times=times", "trajectory=log")
    assert "frame-times has 6 lines, but only 5 frames came" in said
    assert "The trajectory is for frames up to number 8" in said
