/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "frames.h"

#include <string.h>

#include "clvision/filter/settings.h"
#include "clvision/memory/layout.h"

#define MAX_COLOR_CHANNELS 4
#define TABLE_WIDTH 4096
#define TABLE_FRAME_NUMBERS (1 << 22)
#define MAX_INTERLEAVED_SIZE G_MAXUINT32

/* A nickname has a letter for each dimension. */
static const GEnumValue axes_values[] = {
  { GST_CLV_NPY_AXES_AUTO, "From the shape, where it leaves no doubt", "auto" },
  { GST_CLV_NPY_AXES_HW, "One frame: height, width", "hw" },
  { GST_CLV_NPY_AXES_HWC, "One frame: height, width, channels", "hwc" },
  { GST_CLV_NPY_AXES_NHW, "Frames, height, width", "nhw" },
  { GST_CLV_NPY_AXES_NHWC, "Frames, height, width, channels", "nhwc" },
  { GST_CLV_NPY_AXES_NC, "A table of any length: rows, columns", "nc" },
  { GST_CLV_NPY_AXES_CHW, "One frame: channels, height, width", "chw" },
  { GST_CLV_NPY_AXES_NCHW, "Frames, channels, height, width", "nchw" },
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

  if (n == 1 || n == 2)
    return n == 1 ? GST_CLV_NPY_AXES_NC : GST_CLV_NPY_AXES_HW;
  if ((n == 3 || n == 4) && header->shape[n - 1] <= MAX_COLOR_CHANNELS)
    return n == 3 ? GST_CLV_NPY_AXES_HWC : GST_CLV_NPY_AXES_NHWC;
  if (n == 3 && header->shape[2] > GST_CLV_NPY_MAX_CHANNELS)
    return GST_CLV_NPY_AXES_NHW;
  if (n == 4 && header->shape[3] > GST_CLV_NPY_MAX_CHANNELS &&
      header->shape[1] <= GST_CLV_NPY_MAX_CHANNELS)
    return GST_CLV_NPY_AXES_NCHW;
  return GST_CLV_NPY_AXES_AUTO;
}

static const gchar *
advise_axes (guint n_dimensions)
{
  switch (n_dimensions) {
    case 0:
      return "Save array.reshape(-1, 1), and set axes=nc to read it as a table.";
    case 1:
      return "Set axes=nc for a table of one column.";
    case 2:
      return "Set axes=hw for a picture, or axes=nc for a table.";
    case 3:
      return "Set axes=hwc if the last dimension is channels, axes=chw if the first is, or "
             "axes=nhw if the first is frames.";
    case 4:
      return "Set axes=nhwc if the last dimension is channels, or axes=nchw if the second is.";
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

/* The bytes from one index of the dimension @letter to the next; 0 if there is none such. */
static gsize
step (const GstClvNpyHeader *header, const gchar *letters, gchar letter)
{
  const gchar *place = strchr (letters, letter);
  gsize bytes = place ? header->type.size : 0;

  for (guint i = 0; place && i < header->n_dimensions; i++) {
    if (header->is_fortran ? letters + i < place : letters + i > place)
      bytes *= header->shape[i];
  }
  return bytes;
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
  frames->steps.column = frames->steps.frame;
  frames->steps.row = frames->steps.column * frames->width;
  frames->steps.frame = frames->steps.row * frames->height;
}

gboolean
gst_clv_npy_frames_init (
    GstClvNpyFrames *frames, const GstClvNpyHeader *header, GstClvNpyAxes axes, GError **error)
{
  const GstClvNpyAxes chosen = axes == GST_CLV_NPY_AXES_AUTO ? guess_axes (header) : axes;
  const gboolean is_column = chosen == GST_CLV_NPY_AXES_NC && header->n_dimensions == 1;
  const gchar *letters = is_column ? "n" : axes_values[chosen].value_nick;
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
      channels > GST_CLV_NPY_MAX_CHANNELS ||
      width * height * channels * sizeof (gfloat) > G_MAXUINT32) {
    return gst_clv_npy_refuse (error,
        "The shape %s, read as axes=%s, is past the limits: a frame has 1 to %d pixels a side, 1 "
        "to %d channels, and under 2^30 numbers. Save a part of the array, or read it another way. "
        "%s",
        shape, letters, GST_CLV_MAX_SIDE, GST_CLV_NPY_MAX_CHANNELS, advice);
  }

  *frames = (GstClvNpyFrames){ .type = header->type,
    .axes = chosen,
    .count = extent (header, letters, 'n'),
    .width = (gint) width,
    .height = (gint) height,
    .channels = (gint) channels,
    .steps = { step (header, letters, 'n'), step (header, letters, 'h'),
        step (header, letters, 'w'), step (header, letters, 'c') } };
  if (chosen == GST_CLV_NPY_AXES_NC)
    fold_table (frames, header->shape[0]);
  frames->size = channels * frames->width * frames->height * header->type.size;
  frames->are_interleaved = header->is_fortran && frames->count > 1;
  return !frames->are_interleaved || header->data_size <= MAX_INTERLEAVED_SIZE ||
      gst_clv_npy_refuse (error,
          "The array is in Fortran order, so all of it must be in memory at once, and it is past "
          "the limit of 4 GiB for that. Save numpy.ascontiguousarray(array).");
}

static const gchar *
find_video_format (const GstClvNpyFrames *frames)
{
  static const gchar *const of_bytes[] = { NULL, "GRAY8", NULL, "RGB", "RGBA" };
  /* GStreamer has no packed 16-bit format without alpha. */
  static const gchar *const of_words[] = { NULL, "GRAY16_LE", NULL, "RGBA64_LE", "RGBA64_LE" };

  if (frames->type.size > 2 || frames->channels > MAX_COLOR_CHANNELS)
    return NULL;
  return (frames->type.size == 1 ? of_bytes : of_words)[frames->channels];
}

static GstCaps *
array_caps (const GstClvNpyFrames *frames, const gchar *type)
{
  return gst_caps_new_simple ("video/x-array", "type", G_TYPE_STRING, type, "channels", G_TYPE_INT,
      frames->channels, "width", G_TYPE_INT, frames->width, "height", G_TYPE_INT, frames->height,
      NULL);
}

GstCaps *
gst_clv_npy_frames_choose_caps (
    const GstClvNpyFrames *frames, const GstCaps *allowed, gboolean wants_numbers)
{
  g_autoptr (GstCaps) floats = array_caps (frames, "F32");

  if (frames->axes == GST_CLV_NPY_AXES_NC || frames->type.kind != 'u')
    return g_steal_pointer (&floats);

  const gboolean takes_floats = gst_caps_can_intersect (floats, allowed);
  if (frames->type.size == 4) {
    g_autoptr (GstCaps) integers = array_caps (frames, "U32");
    return gst_caps_ref (
        takes_floats && !gst_caps_can_intersect (integers, allowed) ? floats : integers);
  }

  /* If downstream takes only other video formats, negotiation must fail. Floats are no substitute,
   * because they would have another scale. */
  g_autoptr (GstCaps) any_video = gst_caps_new_empty_simple ("video/x-raw");
  const gchar *format = find_video_format (frames);
  const gboolean prefers_floats = !gst_caps_can_intersect (any_video, allowed) ||
      (wants_numbers && frames->type.size == 2 && frames->channels > 1);
  if (!format || (takes_floats && prefers_floats))
    return g_steal_pointer (&floats);
  return gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format, "width", G_TYPE_INT,
      frames->width, "height", G_TYPE_INT, frames->height, "pixel-aspect-ratio", GST_TYPE_FRACTION,
      1, 1, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
}
