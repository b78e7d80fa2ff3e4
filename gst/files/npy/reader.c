/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reader.h"

#include <math.h>

void
gst_clv_npy_reader_clear (GstClvNpyReader *reader)
{
  g_free (reader->held);
  *reader = (GstClvNpyReader){ 0 };
}

void
gst_clv_npy_reader_move_to (GstClvNpyReader *reader, guint64 number)
{
  reader->next = MIN (number, reader->frames.count);
  reader->position = MIN (reader->next * reader->frames.size, reader->data_size);
}

static guint8 *
allocate (gsize size, GError **error)
{
  guint8 *bytes = g_try_malloc (size);

  if (!bytes) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "There is no memory for %" G_GSIZE_FORMAT " bytes of the array. Save smaller frames.",
        size);
  }
  return bytes;
}

static gboolean
needs_conversion (const GstClvNpyReader *reader)
{
  const GstClvNpyType *type = &reader->frames.type;

  return reader->layout.sample == GST_CLV_SAMPLE_F32 && !(type->kind == 'f' && type->size == 4);
}

static gboolean
has_plain_rows (const GstClvNpyReader *reader)
{
  const GstClvNpyFrames *frames = &reader->frames;

  return (guint) frames->channels == reader->layout.n_components &&
      (frames->channels == 1 || frames->steps.channel == frames->type.size) &&
      frames->steps.column == (gsize) frames->channels * frames->type.size;
}

/* Makes a frame of the first @n_pixels pixels at @numbers. Only a table's last frame has room for
 * more, which become NaN. */
static void
convert_frame (GstClvNpyReader *reader, const guint8 *numbers, gsize n_pixels, guint8 *frame)
{
  const GstClvNpyFrames *frames = &reader->frames;
  const GstClvLayout *layout = &reader->layout;
  const gsize size = frames->type.size, channels = layout->n_components;
  const gsize stride = layout->components[0].stride, length = frames->width * channels;
  g_autofree guint8 *gathered = has_plain_rows (reader) ? NULL : g_malloc_n (length, size);

  /* An alpha channel that the array lacks is opaque. */
  if (gathered)
    memset (gathered, 0xff, length * size);
  for (gsize y = 0; y < (gsize) frames->height; y++, frame += stride) {
    const gsize width = MIN (n_pixels, (gsize) frames->width), count = width * channels;
    const guint8 *row = width > 0 ? numbers + y * frames->steps.row : numbers;

    for (gsize x = 0; gathered && x < width; x++) {
      for (gsize c = 0; c < (gsize) frames->channels; c++) {
        memcpy (gathered + (x * channels + c) * size,
            row + x * frames->steps.column + c * frames->steps.channel, size);
      }
    }
    row = gathered ? gathered : row;
    if (needs_conversion (reader))
      reader->changed_values |=
          !gst_clv_npy_to_floats (&frames->type, (gfloat *) frame, row, count);
    else
      gst_clv_npy_copy (&frames->type, frame, row, count);

    for (gsize i = count; i < length; i++)
      ((gfloat *) frame)[i] = NAN;
    memset (frame + length * layout->sample_size, 0, stride - length * layout->sample_size);
    n_pixels -= width;
  }
}

GstBuffer *
gst_clv_npy_reader_read (
    GstClvNpyReader *reader, GstAdapter *input, GstClvNpyRounding *rounding, GError **error)
{
  const GstClvNpyFrames *frames = &reader->frames;
  const guint64 start = reader->next * frames->size;
  const gsize size = MIN (frames->size, reader->data_size - start);
  const guint64 held_start = frames->are_interleaved ? 0 : start;
  const guint64 held_end = frames->are_interleaved ? reader->data_size : start + size;
  const gsize count = MIN (gst_adapter_available (input), held_end - reader->position);

  if (!reader->held)
    reader->held = allocate (frames->are_interleaved ? reader->data_size : frames->size, error);
  if (reader->held && count > 0) {
    gst_adapter_copy (input, reader->held + (reader->position - held_start), 0, count);
    gst_adapter_flush (input, count);
    reader->position += count;
  }
  if (reader->position < held_end)
    return NULL;

  const guint8 *numbers =
      reader->held + (frames->are_interleaved ? reader->next * frames->steps.frame : 0);
  const gsize n_pixels = size / frames->type.size / frames->channels;
  const gboolean is_frame_already = !frames->are_interleaved && has_plain_rows (reader) &&
      !needs_conversion (reader) && !frames->type.is_swapped && size == reader->layout.size &&
      frames->steps.row == (gsize) reader->layout.components[0].stride;
  guint8 *frame =
      is_frame_already ? g_steal_pointer (&reader->held) : allocate (reader->layout.size, error);

  if (!frame)
    return NULL;
  if (!is_frame_already)
    convert_frame (reader, numbers, n_pixels, frame);
  if (needs_conversion (reader))
    gst_clv_npy_rounding_add (rounding, frames, numbers, n_pixels);
  reader->next++;
  return gst_buffer_new_wrapped (frame, reader->layout.size);
}
