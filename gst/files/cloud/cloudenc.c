/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "cloudenc.h"

#include <string.h>

#include "clvision/filter/adapter.h"
#include "clvision/filter/pads.h"
#include "common/barrier.h"

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));

typedef struct {
  GstClvLayout layout;
  gboolean has_written; /* Since the sink last started an empty file. */
} GstClvCloudEncPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClvCloudEnc, gst_clv_cloud_enc, GST_TYPE_BASE_TRANSFORM)

GstBuffer *
gst_clv_cloud_file_new (const gchar *header, gsize body_size, guint8 **body)
{
  const gsize size = strlen (header) + body_size;
  gchar *file = g_malloc (size + 1);

  *body = (guint8 *) g_stpcpy (file, header);
  return gst_buffer_new_wrapped (file, size);
}

static GstClvCloudEncPrivate *
private_of (GstBaseTransform *transform)
{
  return gst_clv_cloud_enc_get_instance_private (GST_CLV_CLOUD_ENC (transform));
}

static GstCaps *
transform_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) other = gst_pad_get_pad_template_caps (
      direction == GST_PAD_SINK ? transform->srcpad : transform->sinkpad);

  if (gst_caps_is_empty (caps))
    return gst_caps_new_empty ();
  return filter ? gst_caps_intersect_full (filter, other, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer (&other);
}

static gboolean
set_caps (GstBaseTransform *transform, GstCaps *in, GstCaps *out)
{
  return gst_clv_layout_from_caps (&private_of (transform)->layout, in, NULL);
}

/* Only a sink that writes all buffers into one file can seek in bytes. */
static gboolean
has_filled_the_only_file (GstBaseTransform *transform)
{
  return private_of (transform)->has_written && gst_clv_pads_peer_seeks_bytes (transform->srcpad);
}

static gboolean
handle_query (GstBaseTransform *transform, GstPadDirection direction, GstQuery *query)
{
  return gst_clv_pads_answer_scheduling (query) ||
      GST_BASE_TRANSFORM_CLASS (gst_clv_cloud_enc_parent_class)
          ->query (transform, direction, query);
}

static gboolean
start (GstBaseTransform *transform)
{
  private_of (transform)->has_written = FALSE;
  return TRUE;
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  /* A flush makes filesink empty its file. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    private_of (transform)->has_written = FALSE;
  return GST_BASE_TRANSFORM_CLASS (gst_clv_cloud_enc_parent_class)->sink_event (transform, event);
}

static GstFlowReturn
generate_output (GstBaseTransform *transform, GstBuffer **file)
{
  GstClvCloudEnc *self = GST_CLV_CLOUD_ENC (transform);
  g_autoptr (GstBuffer) cloud = g_steal_pointer (&transform->queued_buf);
  GstClvLayout layout = private_of (transform)->layout;
  g_autoptr (GError) error = NULL;
  GstMapInfo map;

  *file = NULL;
  if (!cloud || gst_clv_pads_forward_gap (transform->srcpad, cloud))
    return GST_FLOW_OK;

  if (has_filled_the_only_file (transform)) {
    gst_clv_wait_for_queues (transform->srcpad);
    GST_ELEMENT_ERROR (self, STREAM, ENCODE,
        ("A second %s came, but a file holds only one, and keeps the first. Use multifilesink "
         "for a file each, or %s for one map of them all.",
            layout.kind == GST_CLV_KIND_MESH ? "mesh" : "cloud",
            layout.kind == GST_CLV_KIND_MESH ? "interval=0" : "clcloudfilter accumulate=true"),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (layout.kind == GST_CLV_KIND_MESH) {
    layout.size = gst_buffer_get_size (cloud);
  } else if (!gst_clv_layout_fit_buffer (&layout, cloud, &error)) {
    GST_ELEMENT_ERROR (self, STREAM, FORMAT, ("%s", error->message), (NULL));
    return GST_FLOW_ERROR;
  }
  if (!gst_buffer_map (cloud, &map, GST_MAP_READ)) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ, ("Cannot map the cloud's memory."), (NULL));
    return GST_FLOW_ERROR;
  }
  *file = GST_CLV_CLOUD_ENC_GET_CLASS (self)->encode (self, &layout, map.data);
  gst_buffer_unmap (cloud, &map);
  if (!*file)
    return GST_FLOW_ERROR;

  private_of (transform)->has_written = TRUE;
  GST_BASE_TRANSFORM_GET_CLASS (self)->copy_metadata (transform, cloud, *file);
  return GST_FLOW_OK;
}

static void
gst_clv_cloud_enc_class_init (GstClvCloudEncClass *klass)
{
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass), &sink_template);
  transform_class->transform_caps = transform_caps;
  transform_class->set_caps = set_caps;
  transform_class->start = start;
  transform_class->sink_event = sink_event;
  transform_class->query = handle_query;
  transform_class->generate_output = generate_output;
  gst_type_mark_as_plugin_api (GST_TYPE_CLV_CLOUD_ENC, 0);
}

static void
gst_clv_cloud_enc_init (GstClvCloudEnc *self)
{
  gst_clv_pad_adapt_input (GST_BASE_TRANSFORM_SINK_PAD (self), NULL);
}
