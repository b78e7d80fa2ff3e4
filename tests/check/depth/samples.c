/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "samples.h"

#define KALIBR_CAM0 \
  "cam0:\n" \
  "  camera_model: pinhole\n" \
  "  distortion_coeffs: [0.125, -0.25, 0.001, -0.002]\n" \
  "  distortion_model: radtan\n" \
  "  intrinsics: [610.5, 605.25, 322.75, 236.5]\n" \
  "  resolution: [640, 480]\n"

const gchar ROS_YAML[] = "image_width: 640\n"
                         "image_height: 480\n"
                         "camera_name: front\n"
                         "camera_matrix:\n"
                         "  rows: 3\n"
                         "  cols: 3\n"
                         "  data: [610.5, 0.0, 322.75, 0.0, 605.25, 236.5, 0.0, 0.0, 1.0]\n"
                         "distortion_model: plumb_bob\n"
                         "distortion_coefficients:\n"
                         "  rows: 1\n"
                         "  cols: 5\n"
                         "  data: [0.125, -0.25, 0.001, -0.002, 0.0]\n"
                         "projection_matrix:\n"
                         "  rows: 3\n"
                         "  cols: 4\n"
                         "  data: [400, 0, 330, -20, 0, 400, 250, 0, 0, 0, 1, 0]\n";

const gchar ROS_MESSAGE[] = "header:\n"
                            "  frame_id: \"front_optical\"\n"
                            "height: 480\n"
                            "width: 640\n"
                            "distortion_model: \"plumb_bob\"\n"
                            "D: [0.125, -0.25, 0.001, -0.002, 0.0]\n"
                            "K: [610.5, 0.0, 322.75, 0.0, 605.25, 236.5, 0.0, 0.0, 1.0]\n"
                            "binning_x: 0\n"
                            "roi:\n"
                            "  height: 0\n"
                            "  width: 0\n"
                            "---\n";

const gchar KALIBR_PAIR[] = KALIBR_CAM0 "cam1:\n"
                                        "  camera_model: pinhole\n"
                                        "  distortion_coeffs: [0.01, 0.02, -0.01, 0.0]\n"
                                        "  distortion_model: equidistant\n"
                                        "  intrinsics: [300.0, 301.0, 320.0, 240.0]\n"
                                        "  resolution: [640, 480]\n";

const gchar OPENCV_STEREO[] = "%YAML:1.0\n"
                              "---\n"
                              "M1: !!opencv-matrix\n"
                              "   data: [ 610.5, 0.0, 322.75, 0.0, 605.25, 236.5, 0.0, 0.0, 1.0 ]\n"
                              "D1: !!opencv-matrix\n"
                              "   data: [ 0.125, -0.25, 0.001, -0.002 ]\n"
                              "M2: !!opencv-matrix\n"
                              "   data: [ 300., 0., 320., 0., 301., 240., 0., 0., 1. ]\n"
                              "D2: !!opencv-matrix\n"
                              "   data: [ 0.01, 0.02, -0.01, 0. ]\n"
                              "R: !!opencv-matrix\n"
                              "   data: [ 0., -1., 0., 1., 0., 0., 0., 0., 1. ]\n"
                              "T: !!opencv-matrix\n"
                              "   data: [ -5.0e-02, 0., 1.0e-03 ]\n";

const Sample SAMPLES[] = {
  { "ROS YAML", ROS_YAML, TRUE, TRUE },
  { "ROS 1 echo", ROS_MESSAGE, TRUE, TRUE },
  { "ROS 2 echo, cut at both ends",
      "- 0.0\n"
      "- 1.0\n"
      "binning_x: 0\n"
      "---\n"
      "header:\n"
      "  frame_id: front\n"
      "height: 480\n"
      "width: 640\n"
      "d:\n- 0.125\n- -0.25\n- 0.001\n- -0.002\n"
      "k:\n- 610.5\n- 0.0\n- 322.75\n- 0.0\n- 605.25\n- 236.5\n- 0.0\n- 0.0\n- 1.0\n"
      "---\nheader:\n  frame_id: front\nheight: 480\nwidth: 640\nk:\n- 610.5\n",
      TRUE, TRUE },
  { "ROS JSON",
      "{\"width\":640,\"height\":480,\"d\":[0.125, -0.25, 0.001, -0.002],\n"
      "\"k\":[610.5, 0.0, 322.75, 0.0, 605.25, 236.5, 0.0, 0.0, 1.0]}\n",
      TRUE, TRUE },
  { "OpenCV YAML",
      "%YAML:1.0\n"
      "cameraMatrix: !!opencv-matrix\n"
      "   rows: 3\n"
      "   cols: 3\n"
      "   dt: d\n"
      "   data: [ 6.105e+02, 0., 3.2275e+02, 0.,\n"
      "       6.0525e+02, 2.365e+02, 0., 0., 1. ]\n"
      "distCoeffs: !!opencv-matrix\n"
      "   data: [ 1.25e-01, -2.5e-01, 1.0e-03, -2.0e-03 ]\n"
      "board_width: 9\n",
      FALSE, TRUE },
  { "OpenCV XML",
      "<?xml version=\"1.0\"?>\n"
      "<opencv_storage>\n"
      "<!-- <K>1 0 0 0 1 0 0 0 1</K> -->\n"
      "<imageSize>640 480</imageSize>\n"
      "<K type_id=\"opencv-matrix\">\n"
      "  <rows>3</rows><cols>3</cols><dt>d</dt>\n"
      "  <data>\n"
      "    610.5 0. 322.75 0. 605.25\n"
      "    236.5 0. 0. 1.</data></K>\n"
      "<D><_>0.125</_><_>-0.25</_><_>0.001</_><_>-0.002</_></D>\n"
      "</opencv_storage>\n",
      TRUE, TRUE },
  { "OpenCV JSON",
      "{\n"
      "    // From http://localhost/\"a\"\n"
      "    \"image_width\": 640, \"image_height\": 480, /* pixels */\n"
      "    \"note\": \"not // a comment\",\n"
      "    \"camera_matrix\": { \"type_id\": \"opencv-matrix\",\n"
      "        \"data\": [ 610.5, 0.0, 322.75, 0.0, 605.25, 236.5, 0.0, 0.0, 1.0 ] },\n"
      "    \"distortion_coefficients\": { \"data\": [ 0.125, -0.25, 0.001, -0.002 ] }\n"
      "}\n",
      TRUE, TRUE },
  { "NumPy lists",
      "shared: &lens [[0.125, -0.25, 0.001, -0.002]]\n"
      "mtx: [[610.5, 0, 322.75], [0, 605.25, 236.5], [0, 0, 1]]\n"
      "new_camera_matrix: [[500, 0, 320], [0, 500, 240], [0, 0, 1]]\n"
      "dist: *lens\n",
      FALSE, TRUE },
  { "Open3D",
      "{\n"
      "\t\"height\" : 480,\n"
      "\t\"intrinsic_matrix\" : \n"
      "\t[ 610.5, 0, 0, 0, 605.25, 0, 322.75, 236.5, 1 ],\n"
      "\t\"width\" : 640\n"
      "}\n",
      TRUE, FALSE },
  { "Open3D parameters",
      "{ \"extrinsic\": [ 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 ],\n"
      "\"intrinsic\": { \"height\": 480, \"width\": 640,\n"
      "\"intrinsic_matrix\": [ 610.5, 0, 0, 0, 605.25, 0, 322.75, 236.5, 1 ] } }\n",
      TRUE, FALSE },
  { "Kalibr", KALIBR_CAM0, TRUE, TRUE },
  { "plain 3x3", "610.5 0 322.75\n0 605.25 236.5\n0 0 1\n", FALSE, FALSE },
  { "plain CSV", "\"+6.105E2\",0,322.75 # fx: 610.5\n\n0,605.25,236.5\n.0,-0,1.", FALSE, FALSE },
  { "plain 4x4", "610.5 0 322.75 0\n0 605.25 236.5 0\n0 0 1 0\n0 0 0 1\n", FALSE, FALSE },
  { NULL },
};
