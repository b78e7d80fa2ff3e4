/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "subjects.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "clvision/memory/layout.h"
#include "shim.h"

#define RESULT g_quark_from_static_string ("clv-result")

#define WIDE ", width=40, height=24, framerate=25/1"
#define TALL ", width=24, height=40, framerate=25/1"
#define SMALL ", width=16, height=8, framerate=25/1"
#define VIDEO(format, size) "video/x-raw, format=" format size
#define CLOUD(format, size) "application/x-pointcloud, layout=organized, format=" format size

#define COLOR_CAPS VIDEO ("RGBA", WIDE), VIDEO ("BGRA", SMALL)
#define DEPTH_CAPS VIDEO ("GRAY16_LE", WIDE), VIDEO ("GRAY16_BE", SMALL)
/* Both hold the same points, as clcloudview keeps the framing of its first cloud. */
#define CLOUD_CAPS CLOUD ("XYZRGB", WIDE), CLOUD ("XYZ", TALL)
#define TO_CLOUD "cldepthtocloud name=subject fx=30 fy=30 cx=20 cy=12"

/* A row needs a constant path, so the files that it names are unnamed ones at fixed descriptors. */
#define COLOR_CAMERA_FD 200
#define CUBE_FD 201

static void
open_text (gint wanted_fd, const gchar *text)
{
  g_autofree gchar *path = NULL;
  const gint fd = g_file_open_tmp ("clvision-XXXXXX", &path, NULL);

  g_assert_true (dprintf (fd, "%s", text) > 0);
  g_assert_true (dup2 (fd, wanted_fd) == wanted_fd);
  g_close (fd, NULL);
  g_unlink (path);
}

static void __attribute__ ((constructor)) open_files (void)
{
  open_text (COLOR_CAMERA_FD, "K: [28, 0, 19, 0, 28, 12, 0, 0, 1]\nimage_size: [40, 24]\n");
  open_text (CUBE_FD, "LUT_3D_SIZE 2\n0 0 1\n1 0 0\n0 1 0\n1 1 0\n0 0 0\n1 0 1\n0 1 1\n1 1 1\n");
}

const ClvSubject clv_subjects[] = {
  /* Of the three planes, each has a kernel of its own. */
  { "clconvolve name=subject", { VIDEO ("I420", WIDE), VIDEO ("GRAY8", SMALL) }, "amount",
      { "-1", "-0.5" } },
  { "clconvolve name=subject feather=2 region=<1,1,9,5>",
      { VIDEO ("GRAY16_LE", WIDE), VIDEO ("NV12", SMALL) }, "region", { "<0,0,8,8>", "<3,1,12,6>" },
      .outlasts_caps = TRUE },
  { "clconvertscale name=subject ! capsfilter caps=video/x-raw,format=NV12,width=20,height=14",
      { VIDEO ("I420", WIDE), VIDEO ("RGBA", SMALL) }, "crop", { "<0,0,8,8>", "<3,1,12,6>" } },
  { "clredact name=subject feather=2 region=<1,1,9,5>",
      { VIDEO ("I420", WIDE), VIDEO ("RGBA", SMALL) }, "region", { "<0,0,8,8>", "<3,1,12,6>" },
      .outlasts_caps = TRUE },
  { "clcumsum name=subject window=3", { COLOR_CAPS } },
  { "clcumsum name=subject mode=mean", { DEPTH_CAPS }, "window", { "2", "5" } },
  { "clcumsum name=subject mode=variance window=3", { COLOR_CAPS } },
  { "cldepthalign name=subject fx=30 fy=30 cx=20 cy=12 color-calibration=/dev/fd/" G_STRINGIFY (
        COLOR_CAMERA_FD),
      { DEPTH_CAPS }, "depth-offset", { "0", "0.5" } },
  { TO_CLOUD, { DEPTH_CAPS }, "decimation", { "1", "2" } },
  { TO_CLOUD " max-depth=30 ! capsfilter caps=application/x-pointcloud,layout=compact",
      { DEPTH_CAPS }, "transform",
      { "<1.0,0.0,0.0,1.0,0.0,1.0,0.0,2.0,0.0,0.0,1.0,3.0>",
          "<0.0,1.0,0.0,4.0,1.0,0.0,0.0,5.0,0.0,0.0,2.0,6.0>" } },
  { "cldewarp name=subject lens-fov=180 fov=90", { VIDEO ("NV12", WIDE), VIDEO ("GRAY8", SMALL) },
      "yaw", { "0", "40" } },
  { "cldepthfilter name=subject threshold=0.2 temporal=0.5 fill=1", { DEPTH_CAPS } },
  { "cldepthtrack name=subject fx=30 fy=30 cx=20 cy=12", { DEPTH_CAPS } },
  { "clcloudfilter name=subject voxel-size=0.2 accumulate=true interval=1 max-points=999",
      { CLOUD ("XYZRGBN", WIDE), CLOUD ("XYZ", TALL) } },
  { "clcloudfilter name=subject radius=0.1", { CLOUD_CAPS }, "min-neighbors", { "1", "3" } },
  { "clcloudplane name=subject distance=0.05 level=true keep=rest", { CLOUD_CAPS }, "distance",
      { "0.06", "0.08" } },
  { "cldepthfuse name=subject fx=30 fy=30 cx=20 cy=12 depth-scale=0.00001 voxel-size=0.05 "
    "min-frames=1 interval=1",
      { DEPTH_CAPS }, .outlasts_caps = TRUE },
  { "clcloudview name=subject ! capsfilter caps=video/x-raw,width=32", { CLOUD_CAPS }, "yaw",
      { "0", "40" } },
  { "clcovariance name=subject", { COLOR_CAPS }, "region", { "<0,0,8,8>", "<8,2,4,6>" } },
  { "cldesatestimator name=subject layout=alpha window=1", { COLOR_CAPS }, "fit-offset",
      { "true", "false" } },
  { "cldesaturate name=subject", { COLOR_CAPS }, "formula", { "bt601", "bt709" } },
  { "clprogram name=subject source=\"float4 effect (Frame f, int2 at) "
    "{ return f.params.gain * pixel_at (f.input, at + 1); }\" params=\"gain=1\"",
      { VIDEO ("I420", WIDE), VIDEO ("RGBA", SMALL) }, "params", { "gain=0.5", "gain=-1" } },
  { "clprogram name=subject source=\"float4 effect (Frame f, int2 at) { return (pixel_at (f.input, "
    "at) + "
    "pixel_at (f.previous, at) + pixel_at (f.previous_output, at)) / 3; }\"",
      { COLOR_CAPS } },
  { "cllut name=subject location=/dev/fd/" G_STRINGIFY (CUBE_FD), { COLOR_CAPS }, "strength",
      { "0.5", "0.25" } },
  { "clprogram name=subject kernel=k source=\"kernel void k (write_only image2d_t out, uint index, "
    "read_only image2d_t in) { const int2 at = { get_global_id (0), get_global_id (1) }; "
    "write_imagef (out, at, 1 - read_imagef (in, at)); }\"",
      { VIDEO ("GRAY16_LE", WIDE), VIDEO ("RGBA", SMALL) } },
  /* Frames stay on the device between these. */
  { "cldesaturate ! capsfilter caps=video/x-raw,format=GRAY8 ! clconvolve name=subject",
      { COLOR_CAPS }, "border", { "wrap", "zero" } },
  { "tee name=t ! queue ! clpair name=p match=order ! clcovariance name=subject "
    "t. ! queue ! p.companion",
      { COLOR_CAPS }, "scale", { "sample", "none" } },
  { "plyenc name=subject", { CLOUD_CAPS }, .needs_no_device = TRUE },
  { "pcdenc name=subject", { CLOUD_CAPS }, .needs_no_device = TRUE },
  { "npyenc name=subject", { COLOR_CAPS }, .needs_no_device = TRUE },
};
const gint clv_n_subjects = G_N_ELEMENTS (clv_subjects);

gboolean
clv_subject_has_threads (const ClvSubject *subject)
{
  return strstr (subject->description, "queue") != NULL;
}

gboolean
clv_subject_calls_opencl_in_push (const ClvSubject *subject)
{
  return !subject->needs_no_device && !clv_subject_has_threads (subject);
}

void
clv_run_with_each_transfer (void (*body) (const ClvSubject *), const ClvSubject *subject)
{
  const gchar *const transfers[] = { "auto", "staged" };

  for (guint i = 0; i < G_N_ELEMENTS (transfers); i++) {
    g_setenv ("GST_CLVISION_TRANSFER", transfers[i], TRUE);
    body (subject);
    fail_unless_equals_int (clv_shim_count_references (), 0);
  }
}

static void
place_points (guint8 *bytes, const GstClvLayout *layout)
{
  for (gint i = 0; i < layout->width * layout->height; i++) {
    const gfloat point[] = { (gfloat) (i % 31) / 31, (gfloat) (i % 29) / 29,
      2 + (gfloat) i / 1000 };

    memcpy (bytes + (gsize) i * layout->components[0].step, point, sizeof (point));
  }
}

GstBuffer *
clv_frame_new (const gchar *caps, guint number, guint content)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  g_autoptr (GRand) random = g_rand_new_with_seed (content);
  GstClvLayout layout;

  fail_unless (gst_clv_layout_from_caps (&layout, parsed, NULL));
  guint8 *bytes = g_malloc (layout.size);
  for (gsize i = 0; i < layout.size; i++)
    bytes[i] = g_rand_int (random);
  if (layout.kind == GST_CLV_KIND_CLOUD)
    place_points (bytes, &layout);

  GstBuffer *buffer = gst_buffer_new_wrapped (bytes, layout.size);
  GST_BUFFER_PTS (buffer) = number * CLV_FRAME_DURATION;
  GST_BUFFER_DURATION (buffer) = CLV_FRAME_DURATION;
  return buffer;
}

static GstPadProbeReturn
tag_with_result (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  g_autoptr (GstStructure) result = NULL;

  g_object_get (GST_PAD_PARENT (pad), "result", &result, NULL);
  gst_structure_remove_field (result, "running-time");
  info->data = gst_buffer_make_writable (info->data);
  gst_mini_object_set_qdata (info->data, RESULT, gst_structure_to_string (result), g_free);
  return GST_PAD_PROBE_OK;
}

void
clv_tag_with_results (GstElement *bin)
{
  g_autoptr (GstElement) element = gst_bin_get_by_name (GST_BIN (bin), "subject");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "src");

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), "result"))
    gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, tag_with_result, NULL, NULL);
}

gchar *
clv_digest (GstBuffer *buffer)
{
  const gchar *result = gst_mini_object_get_qdata (GST_MINI_OBJECT (buffer), RESULT);
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return NULL;
  g_autofree gchar *checksum = g_compute_checksum_for_data (G_CHECKSUM_MD5, map.data, map.size);
  gst_buffer_unmap (buffer, &map);
  return g_strconcat (checksum, result, NULL);
}

void
clv_expect_digest (GstBuffer *buffer, const gchar *expected)
{
  fail_unless (buffer != NULL);
  g_autofree gchar *digest = clv_digest (buffer);

  fail_unless_equals_string (digest, expected);
  gst_buffer_unref (buffer);
}

void
clv_stream_set_caps (GstHarness *harness, const gchar *caps)
{
  g_object_set_data (G_OBJECT (harness->srcpad), "caps", (gpointer) caps);
  gst_harness_set_src_caps_str (harness, caps);
}

GstHarness *
clv_stream_new (const ClvSubject *subject, guint which)
{
  GstHarness *harness = clv_harness_new (subject->description, NULL);

  gst_harness_set_live (harness, FALSE);
  clv_tag_with_results (harness->element);
  clv_stream_set_caps (harness, subject->caps[which]);
  return harness;
}

GstBuffer *
clv_stream_process (GstHarness *harness, guint number)
{
  const gchar *caps = g_object_get_data (G_OBJECT (harness->srcpad), "caps");
  GstBuffer *output = clv_harness_process (harness, clv_frame_new (caps, number, number));

  fail_unless (output != NULL, "frame %u did not come out", number);
  fail_unless_equals_uint64 (GST_BUFFER_PTS (output), number * CLV_FRAME_DURATION);
  return output;
}

void
clv_stream_expect (GstHarness *harness, guint first, gchar **expected)
{
  for (guint i = 0; expected[i]; i++)
    clv_expect_digest (clv_stream_process (harness, first + i), expected[i]);
}

gchar **
clv_undisturbed (const ClvSubject *subject, guint which, guint first, guint count)
{
  GstHarness *harness = clv_stream_new (subject, which);
  gchar **digests = g_new0 (gchar *, count + 1);

  for (guint i = 0; i < count; i++) {
    g_autoptr (GstBuffer) output = clv_stream_process (harness, first + i);

    digests[i] = clv_digest (output);
    fail_unless (digests[i] != NULL);
    /* Otherwise a stale frame would pass. A cloud without colours has nothing that changes. */
    fail_if (i > 0 && which == 0 && g_str_equal (digests[i], digests[i - 1]));
  }
  gst_harness_teardown (harness);
  return digests;
}
