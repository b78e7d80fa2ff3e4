/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "frames.h"

#include <string.h>

#include "clvision/filter/settings.h"
#include "clvision/memory/layout.h"

#define MAX_CHANNELS 64
#define MAX_COLOR_CHANNELS 4
#define TABLE_WIDTH 4096
#define TABLE_FRAME_NUMBERS (1 << 22)

/* A nickname has a letter for each dimension. */
static const GEnumValue axes_values[] = {
  { GST_CLV_NPY_AXES_AUTO, "From the shape, where it leaves no doubt", "auto" },
  { GST_CLV_NPY_AXES_HW, "One frame: height, width", "hw" },
  { GST_CLV_NPY_AXES_HWC, "One frame: height, width, channels", "hwc" },
  { GST_CLV_NPY_AXES_NHW, "Frames, height, width", "nhw" },
  { GST_CLV_NPY_AXES_NHWC, "Frames, height, width, channels", "nhwc" },
  { GST_CLV_NPY_AXES_NC, "A table of any length: rows, columns", "nc" },
  { 0, NULL, NULL },
};

GType
gst_clv_npy_axes_get_type (void)
{
  return gst_clv_register_enum ("GstClvNpyAxes", axes_values);
}

/* Returns AUTO where the shape leaves doubt. */
static GstClvNpyAxes
guess_axes (const GstClvNpyHeader *header)
{
  const guint n = header->n_dimensions;

  if (n == 2)
    return GST_CLV_NPY_AXES_HW;
  if ((n == 3 || n == 4) && header->shape[n - 1] <= MAX_COLOR_CHANNELS)
    return n == 3 ? GST_CLV_NPY_AXES_HWC : GST_CLV_NPY_AXES_NHWC;
  return n == 3 && header->shape[2] > MAX_CHANNELS ? GST_CLV_NPY_AXES_NHW : GST_CLV_NPY_AXES_AUTO;
}

static const gchar *
advise_axes (guint n_dimensions)
{
  switch (n_dimensions) {
    case 0:
    case 1:
      return "Save array.reshape(-1, 1), and set axes=nc to read it as a table.";
    case 2:
      return "Set axes=hw for a picture, or axes=nc for a table.";
    case 3:
      return "Set axes=hwc if the last dimension is channels, or axes=nhw if the first is frames.";
    case 4:
      return "Set axes=nhwc. If channels come second, first save "
             "numpy.ascontiguousarray(numpy.moveaxis(array, 1, -1)).";
    default:
      return "Save array.reshape(-1, height, width, channels), and set axes=nhwc.";
  }
}

static guint64
extent (const GstClvNpyHeader *header, const gchar *letters, gchar letter)
{
  const gchar *place = strchr (letters, letter);

  return place ? header->shape[place - letters] : 1;
}

static guint64
divide_up (guint64 count, guint64 divisor)
{
  return (count + divisor - 1) / divisor;
}

static void
fold_table (GstClvNpyFrames *frames, guint64 rows)
{
  const guint64 tallest = TABLE_FRAME_NUMBERS / TABLE_WIDTH / frames->channels;

  frames->width = (gint) CLAMP (rows, 1, TABLE_WIDTH);
  frames->height = (gint) CLAMP (divide_up (rows, frames->width), 1, tallest);
  frames->count = divide_up (rows, (guint64) frames->width * frames->height);
}

gboolean
gst_clv_npy_frames_init (
    GstClvNpyFrames *frames, const GstClvNpyHeader *header, GstClvNpyAxes axes, GError **error)
{
  const GstClvNpyAxes chosen = axes == GST_CLV_NPY_AXES_AUTO ? guess_axes (header) : axes;
  const gchar *letters = axes_values[chosen].value_nick;
  const gchar *advice = advise_axes (header->n_dimensions);
  g_autofree gchar *shape = gst_clv_npy_header_print_shape (header);

  if (chosen == GST_CLV_NPY_AXES_AUTO) {
    return gst_clv_npy_refuse (
        error, "Cannot tell what the dimensions of the shape %s are. %s", shape, advice);
  }
  if (strlen (letters) != header->n_dimensions)
    return gst_clv_npy_refuse (
        error, "axes=%s does not fit the shape %s. %s", letters, shape, advice);

  const guint64 width = extent (header, letters, 'w'), height = extent (header, letters, 'h');
  const guint64 channels = extent (header, letters, 'c');
  if (MIN (width, height) < 1 || MAX (width, height) > GST_CLV_MAX_SIDE || channels < 1 ||
      channels > MAX_CHANNELS || width * height * channels * sizeof (gfloat) > G_MAXUINT32) {
    return gst_clv_npy_refuse (error,
        "The shape %s, read as axes=%s, is past the limits: a frame has 1 to %d pixels a side, 1 "
        "to %d channels, and under 2^30 numbers. Save a part of the array, or read it another way. "
        "%s",
        shape, letters, GST_CLV_MAX_SIDE, MAX_CHANNELS, advice);
  }

  *frames = (GstClvNpyFrames){ .type = header->type,
    .is_table = chosen == GST_CLV_NPY_AXES_NC,
    .count = extent (header, letters, 'n'),
    .width = (gint) width,
    .height = (gint) height,
    .channels = (gint) channels };
  if (frames->is_table)
    fold_table (frames, header->shape[0]);
  frames->size = channels * frames->width * frames->height * header->type.size;
  return TRUE;
}

static const gchar *
find_video_format (const GstClvNpyFrames *frames)
{
  static const gchar *const of_bytes[] = { NULL, "GRAY8", NULL, "RGB", "RGBA" };

  if (frames->type.size == 1 && frames->channels <= MAX_COLOR_CHANNELS)
    return of_bytes[frames->channels];
  return frames->type.size == 2 && frames->channels == 1 ? "GRAY16_LE" : NULL;
}

static GstCaps *
array_caps (const GstClvNpyFrames *frames, const gchar *type)
{
  return gst_caps_new_simple ("video/x-array", "type", G_TYPE_STRING, type, "channels", G_TYPE_INT,
      frames->channels, "width", G_TYPE_INT, frames->width, "height", G_TYPE_INT, frames->height,
      NULL);
}

GstCaps *
gst_clv_npy_frames_choose_caps (const GstClvNpyFrames *frames, const GstCaps *allowed)
{
  g_autoptr (GstCaps) floats = array_caps (frames, "F32");

  if (frames->is_table || frames->type.kind != 'u')
    return g_steal_pointer (&floats);

  const gboolean takes_floats = gst_caps_can_intersect (floats, allowed);
  if (frames->type.size == 4) {
    g_autoptr (GstCaps) integers = array_caps (frames, "U32");
    return gst_caps_ref (
        takes_floats && !gst_caps_can_intersect (integers, allowed) ? floats : integers);
  }

  /* An element that takes only other video must refuse ours: as floats it has another scale. */
  g_autoptr (GstCaps) any_video = gst_caps_new_empty_simple ("video/x-raw");
  const gchar *format = find_video_format (frames);
  if (!format || (takes_floats && !gst_caps_can_intersect (any_video, allowed)))
    return g_steal_pointer (&floats);
  return gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format, "width", G_TYPE_INT,
      frames->width, "height", G_TYPE_INT, frames->height, "pixel-aspect-ratio", GST_TYPE_FRACTION,
      1, 1, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
}
