/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "decoding.h"

#include "clvision/memory/layout.h"

#define ONE "\x00\x00\x80\x3f"
#define TWO "\x00\x00\x00\x40"
#define NOT_A_NUMBER "\x00\x00\xc0\xff"
#define LEFT_OUT \
  "warning: A cloud has only coordinates, colours and normals. Not read from the file: "

const Sample samples[] = {
  { "plydec",
      BYTES ("ply\nformat ascii 1.0\ncomment by hand\nelement vertex 3\nproperty uchar blue\n"
             "property double z\nproperty list uchar int seen\nproperty float nz\n"
             "property float ny\nproperty float nx\nproperty uchar red\nproperty int x\n"
             "property float y\nproperty uchar green\nelement face 1\n"
             "property list uchar int vertex_indices\nend_header\n"
             "3 0.5 2 7 8 0 2 0 1 -4 1e1 2\n0 nan 0 0 0 1 0 0 0 0\n255 1 0 nan 0 0 0 2 3 16\n"
             "3 0 1 2\n"),
      "XYZRGBN compact (-4 10 0.5 ff010203 0 1 0) (2 3 1 ff0010ff 0 0 0) " LEFT_OUT
      "seen, each face." },
  /* The data starts with a line feed, and the vertices are not the first element. */
  { "plydec",
      BYTES ("ply\nformat binary_big_endian 1.0\nelement camera 1\nproperty list uchar uchar id\n"
             "element vertex 1\nproperty short x\nproperty double y\nproperty uint z\n"
             "property ushort red\nproperty ushort green\nproperty ushort blue\nend_header\n"
             "\nabcdefghij"
             "\xff\xfe\x3f\xf8\0\0\0\0\0\0\0\1\0\0\xff\xff\x80\x80\x00\xff"),
      "XYZRGB compact (-2 1.5 65536 ffff8001) " },
  { "plydec",
      BYTES ("ply\r\nformat binary_little_endian 1.0\r\nelement vertex 2\r\nproperty float x\r\n"
             "property float y\r\nproperty float z\r\nelement face 1\r\n"
             "property list int uchar vertex_index\r\nend_header\r\n" ONE TWO ONE TWO TWO ONE
             "\3\0\0\0\0\1\1"),
      "XYZ compact (1 2 1) (2 2 1) " LEFT_OUT "each face." },
  { "pcddec",
      BYTES ("# .PCD v0.7\nVERSION 0.7\nFIELDS rgb histogram x y z\nSIZE 4 4 4 4 4\n"
             "TYPE F F F F F\nCOUNT 1 2 1 1 1\nWIDTH 1\nHEIGHT 2\nVIEWPOINT 0 0 0 1 0 0 0\n"
             "POINTS 2\nDATA ascii\n9.25571649e-41 8 9 1 2 3\n4.2108e+06 8 9 1 inf 3\n"),
      "XYZRGB organized (1 2 3 ff010203) (nan nan nan ff8080e0) " LEFT_OUT "histogram." },
  { "pcddec",
      BYTES ("VERSION .7\nFIELDS x y z _ rgba\nSIZE 4 4 1 1 4\nTYPE F F I U U\nCOUNT 1 1 1 3 1\n"
             "WIDTH 2\nHEIGHT 1\nPOINTS 2\nDATA binary\n" NOT_A_NUMBER ONE "\1...\0\0\0\0" ONE TWO
             "\xfd...\3\2\1\0"),
      "XYZRGB compact (1 2 -3 ff010203) " },
  /* x is 1 four times, by a long copy that overlaps itself. The second y repeats a short way. */
  { "pcddec",
      BYTES ("# .PCD v0.7\n" PCD_XYZ "WIDTH 2\nHEIGHT 2\nPOINTS 4\nDATA binary_compressed\n"
             "\x17\0\0\0\x30\0\0\0"
             "\3" ONE "\xe0\3\3"
             "\3" TWO "\x40\3"
             "\3" ONE "\xe0\x0b\x17"),
      "XYZ organized (1 2 1) (1 2 1) (1 1 2) (1 1 2) " },
};
const guint n_samples = G_N_ELEMENTS (samples);

static GstPadProbeReturn
describe_cloud (GstPad *pad, GstPadProbeInfo *info, gpointer text)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  GstClvLayout layout;
  GstMapInfo map;

  if (!gst_clv_layout_from_caps (&layout, caps, NULL) ||
      !gst_clv_layout_fit_buffer (&layout, info->data, NULL))
    fail ("a cloud does not fit %s", gst_caps_to_string (caps));

  gst_buffer_map (info->data, &map, GST_MAP_READ);
  g_string_append_printf (
      text, "%s %s ", layout.point.name, layout.compact ? "compact" : "organized");
  for (gsize i = 0; i < map.size / 4; i++) {
    const guint word = i % layout.point.words;

    g_string_append (text, word ? " " : "(");
    if (word && word == layout.point.color)
      g_string_append_printf (text, "%08x", GST_READ_UINT32_LE (map.data + 4 * i));
    else
      g_string_append_printf (text, "%g", GST_READ_FLOAT_LE (map.data + 4 * i));
    g_string_append (text, word + 1 == layout.point.words ? ") " : "");
  }
  gst_buffer_unmap (info->data, &map);
  return GST_PAD_PROBE_DROP;
}

GstHarness *
decoder_new (const gchar *description)
{
  return clv_harness_new (description,
      g_str_has_prefix (description, "ply") ? "application/x-ply" : "application/x-pcd");
}

gchar *
decode (GstHarness *harness, const gchar *bytes, gsize size, gsize piece_size)
{
  GString *text = g_string_new (NULL);
  const gulong probe =
      gst_pad_add_probe (harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, describe_cloud, text, NULL);
  GstFlowReturn flow = GST_FLOW_OK;
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_harness_push_event (harness, gst_event_new_segment (&segment));
  for (gsize at = 0; at < size && flow == GST_FLOW_OK; at += piece_size)
    flow =
        gst_harness_push (harness, gst_buffer_new_memdup (bytes + at, MIN (piece_size, size - at)));
  gst_harness_push_event (harness, gst_event_new_eos ());

  for (GstMessage *message;
       (message = clv_harness_pop_message (harness, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING));) {
    const gboolean is_error = GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR;
    g_autoptr (GError) error = NULL;

    (is_error ? gst_message_parse_error : gst_message_parse_warning) (message, &error, NULL);
    g_string_append_printf (text, "%s: %s", is_error ? "error" : "warning", error->message);
    gst_message_unref (message);
  }
  if (flow != GST_FLOW_OK && !strstr (text->str, "error: "))
    fail ("%s without an error", gst_flow_get_name (flow));

  gst_pad_remove_probe (harness->sinkpad, probe);
  gst_harness_push_event (harness, gst_event_new_flush_start ());
  gst_harness_push_event (harness, gst_event_new_flush_stop (TRUE));
  for (GstEvent *event; (event = gst_harness_try_pull_event (harness));)
    gst_event_unref (event);
  return g_string_free (text, FALSE);
}
