/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reader.h"

#include <math.h>

void
gst_clv_npy_reader_clear (GstClvNpyReader *reader)
{
  g_free (reader->unfinished);
  *reader = (GstClvNpyReader){ 0 };
}

void
gst_clv_npy_reader_move_to (GstClvNpyReader *reader, guint64 number)
{
  reader->position =
      number < reader->frames.count ? number * reader->frames.size : reader->data_size;
}

/* Converts the numbers that lie together both in @input and in a row of the frame. */
static void
read_run (GstClvNpyReader *reader, GstAdapter *input)
{
  const GstClvNpyType *type = &reader->frames.type;
  const GstClvLayout *layout = &reader->layout;
  const gsize row_length = (gsize) layout->width * layout->n_components;
  const gsize stride = layout->components[0].stride;
  const gsize index = reader->position % reader->frames.size / type->size;
  const gsize row = index / row_length, column = index % row_length;
  const gsize wanted =
      MIN (row_length - column, (reader->data_size - reader->position) / type->size);
  const gsize count = CLAMP (gst_adapter_available_fast (input) / type->size, 1, wanted);
  guint8 *to = reader->unfinished + row * stride + column * layout->sample_size;
  const guint8 *from = gst_adapter_map (input, count * type->size);

  if (layout->sample == GST_CLV_SAMPLE_F32 && !(type->kind == 'f' && type->size == 4))
    reader->changed_values |= !gst_clv_npy_to_floats (type, (gfloat *) to, from, count);
  else
    gst_clv_npy_copy (type, to, from, count);
  gst_adapter_unmap (input);
  gst_adapter_flush (input, count * type->size);
  reader->position += count * type->size;

  /* Rows of video are padded. */
  if (column + count == row_length)
    memset (to + count * layout->sample_size, 0, stride - row_length * layout->sample_size);
}

GstBuffer *
gst_clv_npy_reader_read (GstClvNpyReader *reader, GstAdapter *input, GError **error)
{
  const GstClvNpyFrames *frames = &reader->frames;
  const guint64 start = reader->position - reader->position % frames->size;
  const guint64 end = MIN (start + frames->size, reader->data_size);

  if (!reader->unfinished)
    reader->unfinished = g_try_malloc (reader->layout.size);
  if (!reader->unfinished) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "There is no memory for a frame of %" G_GSIZE_FORMAT " bytes. Save smaller frames.",
        reader->layout.size);
    return NULL;
  }

  while (reader->position < end) {
    if (gst_adapter_available (input) < frames->type.size)
      return NULL;
    read_run (reader, input);
  }

  /* Only a table's last frame can be short. */
  for (gsize i = (end - start) / frames->type.size; i < frames->size / frames->type.size; i++)
    ((gfloat *) reader->unfinished)[i] = NAN;
  return gst_buffer_new_wrapped (g_steal_pointer (&reader->unfinished), reader->layout.size);
}
