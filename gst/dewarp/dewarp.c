/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldewarp
 * @title: cldewarp
 *
 * Gives the picture that an ideal camera in the same place would take: undistorted, rectified, or
 * turned to any part of a fisheye's picture.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cldewarp lens-fov=180 fov=90 yaw=30 ! videoconvert ! autovideosink
 * ]|
 */

#include "dewarp.h"

#include <math.h>

#include "clvision/filter/neighbours.h"
#include "clvision/memory/layout.h"
#include "common/caps.h"
#include "common/output-caps.h"
#include "detections.h"
#include "settings.h"
#include "warper.h"

#define PAR "pixel-aspect-ratio"

#define GST_TYPE_CLV_DEWARP (gst_clv_dewarp_get_type ())
G_DECLARE_FINAL_TYPE (GstClvDewarp, gst_clv_dewarp, GST_CLV, DEWARP, GstClvFilter)

struct _GstClvDewarp {
  GstClvFilter parent;

  GstClvRig rig;
  GstClvView view; /* It is written under the object lock, for navigation events to read. */
  GArray *limits;
  GstClvWarper warper;
};

G_DEFINE_TYPE (GstClvDewarp, gst_clv_dewarp, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cldewarp, "cldewarp", GST_RANK_NONE, GST_TYPE_CLV_DEWARP);

static GstCaps *
gst_clv_dewarp_map_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  GstCaps *resized = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (resized); i++)
    gst_structure_remove_fields (gst_caps_get_structure (resized, i), "width", "height", PAR, NULL);
  return gst_caps_merge (gst_caps_copy (caps), resized);
}

/* A side that is free follows the input's shape. Encoders want it in whole chroma samples. */
static void
fixate_size (GstStructure *out, const GstStructure *in, const GstClvLayout *layout)
{
  static const gchar *const sides[] = { "width", "height" };
  const GstVideoInfo *video = &layout->video;
  g_autoptr (GstStructure) allowed = gst_structure_copy (out);

  if (gst_structure_has_field (out, PAR))
    gst_structure_fixate_field_nearest_fraction (out, PAR, video->par_n, video->par_d);
  else if (gst_structure_has_field (in, PAR))
    gst_structure_set_value (out, PAR, gst_structure_get_value (in, PAR));

  const gdouble width =
      video->width * gst_clv_get_pixel_aspect (in) / gst_clv_get_pixel_aspect (out);
  gst_clv_caps_fixate_size (out, (gint) CLAMP (round (width), 1, GST_CLV_MAX_SIDE), video->height);
  for (guint axis = 0; axis < 2; axis++) {
    const gint unit = 1 << (axis ? video->finfo->h_sub : video->finfo->w_sub)[1];
    gint length = 0;

    gst_structure_get_int (out, sides[axis], &length);
    if (length != (axis ? video->height : video->width))
      length = GST_ROUND_UP_N (length, unit);
    gst_structure_fixate_field_nearest_int (allowed, sides[axis], length);
    gst_structure_set_value (out, sides[axis], gst_structure_get_value (allowed, sides[axis]));
  }
}

static GstCaps *
gst_clv_dewarp_fixate_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstClvLayout in;

  if (gst_caps_is_empty (other))
    return other;
  if (direction != GST_PAD_SINK || !gst_clv_layout_from_caps (&in, caps, NULL))
    return gst_caps_fixate (other);

  const GstClvReaders readers = gst_clv_readers_find (transform->srcpad);
  g_autoptr (GstCaps) choices = gst_clv_output_caps_narrow (&readers, other);
  g_autoptr (GstCaps) same = gst_caps_intersect_full (choices, caps, GST_CAPS_INTERSECT_FIRST);
  GstCaps *chosen = gst_caps_copy_nth (gst_caps_is_empty (same) ? choices : same, 0);

  fixate_size (gst_caps_get_structure (chosen, 0), gst_caps_get_structure (caps, 0), &in);
  return gst_clv_output_caps_choose_colors (transform->srcpad, caps, gst_caps_fixate (chosen));
}

static gboolean
gst_clv_dewarp_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  gst_clv_rig_take_event (&GST_CLV_DEWARP (transform)->rig, event);
  return GST_BASE_TRANSFORM_CLASS (gst_clv_dewarp_parent_class)->sink_event (transform, event);
}

/* Upstream gets a pointer's position in its own pixels. */
static gboolean
gst_clv_dewarp_src_event (GstBaseTransform *transform, GstEvent *event)
{
  gdouble x, y;

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION &&
      gst_navigation_event_get_coordinates (event, &x, &y)) {
    const GstClvView *view = &GST_CLV_DEWARP (transform)->view;
    gdouble point[] = { x - 0.5, y - 0.5 };

    GST_OBJECT_LOCK (transform);
    const gboolean is_seen = view->out_size[0] > 0 && gst_clv_view_to_input (view, point);
    GST_OBJECT_UNLOCK (transform);

    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (
        event, is_seen ? point[0] + 0.5 : -1, is_seen ? point[1] + 0.5 : -1);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_clv_dewarp_parent_class)->src_event (transform, event);
}

static gboolean
update_view (GstClvDewarp *self, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvView view = self->view;

  if (!gst_clv_dewarp_update_view (
          &view, &self->rig, gst_clv_filter_get_settings (GST_CLV_FILTER (self)), in, out, error))
    return FALSE;

  self->rig.is_stale = FALSE;
  g_clear_pointer (&self->limits, g_array_unref);
  GST_OBJECT_LOCK (self);
  self->view = view;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
gst_clv_dewarp_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDewarp *self = GST_CLV_DEWARP (filter);
  const GstClvDewarpSettings *settings = gst_clv_filter_get_settings (filter);

  return update_view (self, in, out, error) &&
      gst_clv_warper_prepare (
          &self->warper, gst_clv_filter_get_engine (filter), in, out, settings->method, error);
}

static gboolean
gst_clv_dewarp_moves_pixels (GstClvFilter *filter)
{
  return TRUE;
}

static GstFlowReturn
gst_clv_dewarp_process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDewarp *self = GST_CLV_DEWARP (filter);

  if ((self->rig.is_stale && !update_view (self, &in->layout, &out->layout, error)) ||
      !gst_clv_warper_run (
          &self->warper, gst_clv_filter_get_engine (filter), &self->view, in, out, error))
    return GST_FLOW_ERROR;

  gst_clv_dewarp_move_detections (
      GST_ELEMENT (self), &self->view, &self->limits, in->buffer, out->buffer);
  return GST_FLOW_OK;
}

static void
gst_clv_dewarp_release (GstClvFilter *filter)
{
  GstClvDewarp *self = GST_CLV_DEWARP (filter);

  gst_clv_warper_clear (&self->warper);
  gst_clv_rig_clear (&self->rig);
  g_clear_pointer (&self->limits, g_array_unref);
}

static void
gst_clv_dewarp_class_init (GstClvDewarpClass *klass)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      GST_STATIC_CAPS (GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS)));
  static GstStaticPadTemplate src = GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
      GST_STATIC_CAPS (GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS)));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "OpenCL lens correction",
      "Filter/Effect/Video", "Undistorts and rectifies cameras, and steers a view in a fisheye",
      GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  transform_class->fixate_caps = gst_clv_dewarp_fixate_caps;
  transform_class->sink_event = gst_clv_dewarp_sink_event;
  transform_class->src_event = gst_clv_dewarp_src_event;
  filter_class->map_caps = gst_clv_dewarp_map_caps;
  filter_class->configure = gst_clv_dewarp_configure;
  filter_class->moves_pixels = gst_clv_dewarp_moves_pixels;
  filter_class->process = gst_clv_dewarp_process;
  filter_class->release = gst_clv_dewarp_release;
  gst_clv_dewarp_add_settings (filter_class);
}

static void
gst_clv_dewarp_init (GstClvDewarp *self)
{
  GstClvMotion motion = GST_CLV_MOTION_NONE;

  motion.is_warp = TRUE;
  gst_clv_element_set_motion (GST_ELEMENT (self), &motion);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
  self->rig.element = GST_ELEMENT (self);
}
