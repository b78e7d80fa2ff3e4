/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The tests of meshes that need no device: the table of marching cubes, and plyenc. */

#include "scan.h"
#include "surface/cube-cases.h"

#define SIDE 12
#define MESH_CAPS "application/x-mesh, format=XYZRGB, framerate=0/1"

/* Random signs inside a positive border hold every case beside many others. */
GST_START_TEST (test_any_signs_give_a_closed_surface)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (__i__);
  g_autoptr (GArray) corners = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean is_negative[SIDE * SIDE * SIDE] = { FALSE };
  guint offsets[8];

  for (guint c = 0; c < 8; c++)
    offsets[c] = (c & 1) + SIDE * (c >> 1 & 1) + SIDE * SIDE * (c >> 2);
  for (guint i = 0; i < G_N_ELEMENTS (is_negative); i++) {
    is_negative[i] = g_rand_int_range (random, 0, 10) < 4 + __i__ % 4 && i % SIDE % (SIDE - 1) &&
        i / SIDE % SIDE % (SIDE - 1) && i / SIDE / SIDE % (SIDE - 1);
  }

  for (guint i = 0; i + offsets[7] < G_N_ELEMENTS (is_negative); i++) {
    guint negatives = 0;

    for (guint c = 0; c < 8; c++)
      negatives |= is_negative[i + offsets[c]] << c;

    const GstClvCubeCase cube = gst_clv_cube_case_new (negatives);
    fail_unless ((cube.n_triangles == 0) == (negatives % 255 == 0) && cube.n_triangles <= 5);
    for (guint k = 0; k < 3U * cube.n_triangles; k++) {
      const guint axis = cube.edges[k] / 8, start = i + offsets[cube.edges[k] % 8];
      const guint32 vertex = 3 * start + axis;

      g_assert_true (is_negative[start] != is_negative[start + offsets[1 << axis]]);
      g_array_append_val (corners, vertex);
    }
  }
  fail_unless_equals_int (count_open_edges ((const guint32 *) corners->data, corners->len / 3), 0);
}
GST_END_TEST;

static const guint32 triangle[] = { 3, 1, 1, 2, 3, 0xff030201, 4, 5, 6, 0xff060504, 7, 8, 9,
  0xff090807, 2, 0, 1 };

GST_START_TEST (test_plyenc_writes_faces)
{
  static const gchar expected[] =
      "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
      "property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
      "\1\0\0\0\2\0\0\0\3\0\0\0\3\2\1\4\0\0\0\5\0\0\0\6\0\0\0\6\5\4"
      "\7\0\0\0\10\0\0\0\11\0\0\0\11\10\7\3\2\0\0\0\0\0\0\0\1\0\0\0";
  GstHarness *harness = clv_harness_new ("plyenc", MESH_CAPS);
  GstBuffer *file =
      clv_harness_process (harness, gst_buffer_new_memdup (triangle, sizeof triangle));

  gst_check_buffer_data (file, expected, sizeof expected - 1);
  gst_buffer_unref (file);
  gst_harness_teardown (harness);
}
GST_END_TEST;

GST_START_TEST (test_plyenc_refuses_a_cut_mesh)
{
  GstHarness *harness = clv_harness_new ("plyenc", MESH_CAPS);
  const gsize size = __i__ ? sizeof triangle - 4 : 4;

  fail_unless_equals_int (
      gst_harness_push (harness, gst_buffer_new_memdup (triangle, size)), GST_FLOW_ERROR);
  clv_harness_expect_error (harness, "send a whole mesh");
  gst_harness_teardown (harness);
}
GST_END_TEST;

static Suite *
mesh_suite (void)
{
  Suite *suite = suite_create ("mesh");
  TCase *test_case = clv_test_case_new (suite, "mesh");

  tcase_add_loop_test (test_case, test_any_signs_give_a_closed_surface, 0, 8);
  tcase_add_test (test_case, test_plyenc_writes_faces);
  tcase_add_loop_test (test_case, test_plyenc_refuses_a_cut_mesh, 0, 2);
  return suite;
}

GST_CHECK_MAIN (mesh)
