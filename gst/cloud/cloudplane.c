/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clcloudplane
 * @title: clcloudplane
 * @see_also: cldepthtocloud, clcloudfilter
 *
 * Finds the plane that holds most points of each cloud, and posts it as the element message
 * `clcloudplane`. It can keep only that plane or only the rest, and move the cloud so that the
 * plane is z = 0.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! \
 *     clcloudplane normal="<0,-1,0>" level=true keep=rest ! plyenc ! filesink location=things.ply
 * ]|
 */

#include <math.h>

#include "clvision/filter/filter.h"
#include "common/compactor.h"
#include "elements.h"
#include "plane-finder.h"
#include "selection.h"

GST_DEBUG_CATEGORY_STATIC (cloud_plane_debug);
#define GST_CAT_DEFAULT cloud_plane_debug

#define ANY_ANGLE (-2)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));

typedef enum {
  KEEP_ALL,
  KEEP_PLANE,
  KEEP_REST,
} Keep;

typedef struct {
  gdouble distance;
  gdouble min_share;
  GArray *normal;
  gdouble max_angle;
  Keep keep;
  gboolean level;
} Settings;

G_DECLARE_FINAL_TYPE (GstClvCloudPlane, gst_clv_cloud_plane, GST_CLV, CLOUD_PLANE, GstClvFilter)

struct _GstClvCloudPlane {
  GstClvFilter parent;

  GstClvPlaneQuery query;
  GstClvPlaneFinder *finder;
  GstClvCompactor compactor;
  GstClvKernel *select;
  GstClvBlock *moved;

  gboolean has_plane;
  GstClvSlab slab; /* The last plane that was found. */
};

G_DEFINE_TYPE (GstClvCloudPlane, gst_clv_cloud_plane, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE_WITH_CODE (clcloudplane, "clcloudplane", GST_RANK_NONE,
    gst_clv_cloud_plane_get_type (), gst_clv_transform_meta_register ());

static gboolean
read_query (GstClvPlaneQuery *query, const Settings *settings, GError **error)
{
  const gdouble *normal = (const gdouble *) settings->normal->data;
  const gdouble length =
      settings->normal->len == 3 ? hypot (hypot (normal[0], normal[1]), normal[2]) : 0;

  *query = (GstClvPlaneQuery){ { (cl_float) settings->distance, .min_cosine = ANY_ANGLE },
    settings->min_share };
  if (settings->normal->len == 0)
    return TRUE;
  if (length == 0) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "normal is no direction. Give 3 numbers that are not all 0, such as <0,-1,0> for a "
        "camera's floor.");
    return FALSE;
  }

  for (guint k = 0; k < 3; k++)
    query->trials.axis[k] = (cl_float) (normal[k] / length);
  /* Floats round the cosine of two equal directions by this much. */
  query->trials.min_cosine = (cl_float) (cos (settings->max_angle * G_PI / 180) - 2 * FLT_EPSILON);
  return TRUE;
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvCloudPlane *self = GST_CLV_CLOUD_PLANE (filter);
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);

  if (!read_query (&self->query, gst_clv_filter_get_settings (filter), error))
    return FALSE;
  if (!self->finder)
    self->finder = gst_clv_plane_finder_new (engine, (gsize) in->width * in->height, error);
  return self->finder &&
      (!out->compact || gst_clv_compactor_configure (&self->compactor, engine, out, error));
}

/* A transform meta that is still to be applied comes first, as in clcloudfilter. */
static GstClvBlock *
place_points (GstClvCloudPlane *self, const GstClvFrame *in, const GstClvLayout *room,
    GstClvPoints *points, GError **error)
{
  static const GstClvCropBox everywhere = { { -G_MAXFLOAT, -G_MAXFLOAT, -G_MAXFLOAT },
    { G_MAXFLOAT, G_MAXFLOAT, G_MAXFLOAT } };
  GstClvEngine *engine = gst_clv_filter_get_engine (&self->parent);
  GstClvTransform transform;

  *points = gst_clv_points_of (&in->layout);
  if (!gst_clv_transform_meta_is_pending (in->buffer))
    return in->block;

  points->offset = 0;
  return gst_clv_transform_from_meta (&transform, in->buffer, error) &&
          gst_clv_block_reserve (&self->moved, engine, room->size, error) &&
          gst_clv_select_points (
              &self->select, engine, in, &transform, &everywhere, self->moved, *points, error)
      ? self->moved
      : NULL;
}

static void
post_fit (GstClvCloudPlane *self, const GstClvPlaneFit *fit, GstBuffer *buffer)
{
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  const GstClockTime time = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time (segment, GST_FORMAT_TIME, GST_BUFFER_PTS (buffer))
      : GST_CLOCK_TIME_NONE;
  const GstClvTransform levelling =
      self->has_plane ? gst_clv_slab_get_levelling (&self->slab) : GST_CLV_TRANSFORM_IDENTITY;
  const gdouble no_plane[4] = { 0 };
  GstStructure *result = gst_structure_new ("clcloudplane", "found", G_TYPE_BOOLEAN,
      fit->inliers > 0, "inliers", G_TYPE_UINT64, fit->inliers, "rms", G_TYPE_DOUBLE,
      fit->inliers > 0 ? fit->rms : 0, "running-time", G_TYPE_UINT64, time, NULL);

  gst_clv_structure_set_doubles (
      result, "plane", self->has_plane ? levelling.rows[2] : no_plane, 4);
  gst_clv_structure_set_doubles (result, "transform", (const gdouble *) levelling.rows, 12);
  GST_LOG_OBJECT (self, "%" GST_PTR_FORMAT, result);
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_element (GST_OBJECT (self), result));
}

static GstClvPlaneSplit
plan_split (const GstClvCloudPlane *self, const Settings *settings)
{
  if (self->has_plane) {
    GstClvPlaneSplit split = { self->slab, settings->keep != KEEP_REST,
      settings->keep != KEEP_PLANE, settings->level };

    split.slab.distance = self->query.trials.distance;
    return split;
  }

  const gboolean keeps = settings->keep != KEEP_PLANE && !settings->level;
  return (GstClvPlaneSplit){ .keeps_plane = keeps, .keeps_rest = keeps };
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvCloudPlane *self = GST_CLV_CLOUD_PLANE (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  GstClvPoints points;
  GstClvPlaneFit fit;
  GstClvBlock *cloud = place_points (self, in, &out->layout, &points, error);

  if (!cloud || !gst_clv_plane_finder_find (self->finder, cloud, points, &self->query, &fit, error))
    return GST_FLOW_ERROR;
  if (fit.inliers > 0) {
    self->slab = fit.slab;
    self->has_plane = TRUE;
  }
  post_fit (self, &fit, in->buffer);

  const GstClvPlaneSplit split = plan_split (self, settings);
  if (!out->layout.compact)
    return gst_clv_flow (
        gst_clv_plane_finder_split (self->finder, cloud, points, &split, out->block, error));

  out->layout = in->layout;
  return gst_clv_flow (points.count == 0 ||
      (gst_clv_plane_finder_split (
           self->finder, cloud, points, &split, self->compactor.organized, error) &&
          gst_clv_compactor_run (&self->compactor, out, error)));
}

static void
flush (GstClvFilter *filter)
{
  GST_CLV_CLOUD_PLANE (filter)->has_plane = FALSE;
}

static void
release (GstClvFilter *filter)
{
  GstClvCloudPlane *self = GST_CLV_CLOUD_PLANE (filter);

  g_clear_pointer (&self->finder, gst_clv_plane_finder_free);
  g_clear_pointer (&self->select, gst_clv_kernel_free);
  g_clear_pointer (&self->moved, gst_clv_block_free);
  gst_clv_compactor_clear (&self->compactor);
  self->has_plane = FALSE;
}

static GType
keep_get_type (void)
{
  static const GEnumValue values[] = {
    { KEEP_ALL, "All points", "all" },
    { KEEP_PLANE, "The plane's points", "plane" },
    { KEEP_REST, "The points that are not the plane's", "rest" },
    { 0, NULL, NULL },
  };

  return gst_clv_register_enum ("GstClvPlaneKeep", values);
}

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (Settings, field))
#define FLAGS GST_CLV_PARAM_SETTING

static void
add_settings (GstClvFilterClass *klass)
{
  ADD (distance,
      g_param_spec_double ("distance", "Distance",
          "How near to the plane a point must be to count, in metres", 0, 1e9, 0.02, FLAGS));
  ADD (min_share,
      g_param_spec_double ("min-share", "Minimum share",
          "The share of the valid points that a plane must hold", 0, 1, 0.1, FLAGS));
  ADD (normal,
      gst_clv_param_spec_doubles ("normal", "Normal",
          "Take only planes that face the origin in about this direction; <0,-1,0> finds a "
          "camera's floor or table (empty = any)"));
  ADD (max_angle,
      g_param_spec_double ("max-angle", "Maximum angle",
          "How far a plane's normal may be from normal, in degrees", 0, 180, 45, FLAGS));
  ADD (keep,
      g_param_spec_enum (
          "keep", "Keep", "The points to pass on", keep_get_type (), KEEP_ALL, FLAGS));
  ADD (level,
      g_param_spec_boolean ("level", "Level",
          "Move the cloud so that the plane is z = 0, with the origin above (0, 0) and its forward "
          "direction along x",
          FALSE, FLAGS));
}

static void
gst_clv_cloud_plane_class_init (GstClvCloudPlaneClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (cloud_plane_debug, "clcloudplane", 0, "Plane finder");
  gst_element_class_set_static_metadata (element_class, "OpenCL plane finder",
      "Filter/Analyzer/PointCloud/Hardware",
      "Finds the floor or another plane in point clouds, and levels or splits them by it",
      GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  filter_class->settings_size = sizeof (Settings);
  filter_class->configure = configure;
  filter_class->process = process;
  filter_class->flush = flush;
  filter_class->release = release;
  add_settings (filter_class);
}

static void
gst_clv_cloud_plane_init (GstClvCloudPlane *self)
{
}
