/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "samples.h"

static guint
count_channels (const GstClvLayout *layout)
{
  return layout->n_components + (layout->point.color ? 3 : 0) + (layout->point.normal ? 3 : 0);
}

void
gst_clv_npy_samples_describe (const GstClvLayout *layout, GstClvNpyHeader *header)
{
  *header = (GstClvNpyHeader){
    .type = { layout->sample == GST_CLV_SAMPLE_F32 ? 'f' : 'u', layout->sample_size },
    .n_dimensions = 4,
    .shape = { 0, layout->height, layout->width, count_channels (layout) },
  };
}

void
gst_clv_npy_samples_stack_planes (GstClvLayout *layout, GstClvNpyHeader *header)
{
  header->shape[1] = layout->n_components;
  header->shape[2] = layout->height;
  header->shape[3] = layout->width;
  layout->height *= (gint) layout->n_components;
  layout->n_components = 1;
}

/* Whether the components lie side by side, in order and little-endian, with nothing else. */
static gboolean
has_plain_pixels (const GstClvLayout *layout)
{
  const GstClvComponent *components = layout->components;

  for (guint c = 0; c < MIN (layout->n_components, GST_VIDEO_MAX_COMPONENTS); c++) {
    if (components[c].offset != components[0].offset + (gsize) c * layout->sample_size)
      return FALSE;
  }
  return layout->sample != GST_CLV_SAMPLE_U16_BE && !layout->point.color &&
      (guint) components[0].step == count_channels (layout) * layout->sample_size;
}

static const guint8 *
find_row (const GstClvComponent *component, const guint8 *frame, gint y)
{
  return frame + component->offset + (gssize) y * component->stride;
}

static void
gather_pixels (const GstClvLayout *layout, const guint8 *frame, gint y, guint8 *row)
{
  const gsize size = layout->sample_size, pixel_size = layout->n_components * size;
  const guint low_byte = layout->sample == GST_CLV_SAMPLE_U16_BE;

  for (guint c = 0; c < layout->n_components; c++) {
    const GstClvComponent component = layout->components[c];
    const guint8 *from = find_row (&component, frame, y);
    guint8 *to = row + c * size;

    for (gint x = 0; x < component.width; x++, from += component.step, to += pixel_size) {
      to[0] = from[low_byte];
      if (size == 2)
        to[1] = from[1 - low_byte];
    }
  }
}

static void
gather_colored_points (const GstClvLayout *layout, const guint8 *frame, gint y, guint8 *row)
{
  const gsize vector_size = 3 * sizeof (gfloat);
  const guint8 *point = find_row (&layout->components[0], frame, y);

  for (gint x = 0; x < layout->width; x++, point += layout->components[0].step) {
    const guint8 *bgr = point + layout->point.color * sizeof (gfloat);
    const gfloat rgb[] = { bgr[2], bgr[1], bgr[0] };

    memcpy (row, point, vector_size);
    memcpy (row + vector_size, rgb, vector_size);
    row += 2 * vector_size;
    if (layout->point.normal) {
      memcpy (row, point + layout->point.normal * sizeof (gfloat), vector_size);
      row += vector_size;
    }
  }
}

GstBuffer *
gst_clv_npy_samples_gather (const GstClvLayout *layout, GstBuffer *frame, GError **error)
{
  const gsize row_size = (gsize) layout->width * count_channels (layout) * layout->sample_size;
  GstClvLayout fitted = *layout;
  GstMapInfo map;

  if (!gst_clv_layout_fit_buffer (&fitted, frame, error))
    return NULL;
  if (!gst_buffer_map (frame, &map, GST_MAP_READ)) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "Cannot map a frame for reading. Upstream must give memory that the CPU can read.");
    return NULL;
  }

  const gboolean is_plain = has_plain_pixels (&fitted);
  guint8 *samples = g_malloc_n (layout->height, row_size);
  for (gint y = 0; y < layout->height; y++) {
    guint8 *row = samples + y * row_size;

    if (is_plain)
      memcpy (row, find_row (&fitted.components[0], map.data, y), row_size);
    else if (layout->point.color)
      gather_colored_points (&fitted, map.data, y, row);
    else
      gather_pixels (&fitted, map.data, y, row);
  }
  gst_buffer_unmap (frame, &map);
  return gst_buffer_new_wrapped (samples, layout->height * row_size);
}
