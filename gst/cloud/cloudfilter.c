/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clcloudfilter
 * @title: clcloudfilter
 * @see_also: cldepthtocloud, clpair, plyenc
 *
 * Moves a point cloud, adds a second one, cuts them to a box, drops stray points and thins the rest
 * on a voxel grid. With accumulate, the grid lasts across frames and becomes a map, which stays on
 * the device.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=depth.png ! pngdec ! cldepthtocloud calibration=camera.yaml ! \
 *     clcloudfilter box="<-1,-1,0,1,1,3>" voxel-size=0.01 ! plyenc ! filesink location=cloud.ply
 * ]|
 */

#include <math.h>

#include "clvision/filter/companion.h"
#include "clvision/filter/filter.h"
#include "common/caps.h"
#include "common/compactor.h"
#include "common/map.h"
#include "elements.h"
#include "outliers.h"
#include "selection.h"
#include "voxels.h"

GST_DEBUG_CATEGORY_STATIC (cloud_filter_debug);
#define GST_CAT_DEFAULT cloud_filter_debug

#define MAX_VOXEL_SIZE 1e9
#define MAX_POINTS (GST_CLV_MAX_SIDE * GST_CLV_MAX_SIDE)
#define DEFAULT_MAX_POINTS 4000000
#define SLICE_POINTS (1U << 21)

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE (
    "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_ANY_CLOUD_CAPS));

typedef struct {
  GArray *transform;
  gboolean use_companion;
  GArray *box;
  gdouble radius;
  guint min_neighbors;
  gdouble voxel_size;
  guint min_points;
  gboolean accumulate;
  guint interval;
  guint max_points;
} Settings;

G_DECLARE_FINAL_TYPE (GstClvCloudFilter, gst_clv_cloud_filter, GST_CLV, CLOUD_FILTER, GstClvFilter)

struct _GstClvCloudFilter {
  GstClvFilter parent;

  gint companion_capacity; /* Atomic. The largest of this stream. */

  GstClvTransform transform;
  GstClvCropBox box;
  GstClvLayout out;

  GstClvKernel *select;
  GstClvBlock *selected;
  GstClvOutlierFilter *outliers;
  GstClvCompactor compactor;
  guint selected_room, compactor_room;
  GstClvVoxels *voxels; /* Without accumulate, the grid is emptied for each frame. */
  GstClvMap map;
  gdouble map_voxel_size; /* 0 if there is no map. */
  gboolean warned_of_companion;
  gboolean has_started;
};

G_DEFINE_TYPE (GstClvCloudFilter, gst_clv_cloud_filter, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE_WITH_CODE (clcloudfilter, "clcloudfilter", GST_RANK_NONE,
    gst_clv_cloud_filter_get_type (), gst_clv_transform_meta_register ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_clv_cloud_filter_parent_class)

static gboolean
always_compacts (const Settings *settings)
{
  return settings->voxel_size > 0 || settings->use_companion;
}

/* 0 unless the caps have one size. */
static gint
capacity_of (const GstStructure *caps)
{
  gint width = 0, height = 0;

  gst_structure_get (caps, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
  return (gint) CLAMP ((gint64) width * height, 0, MAX_POINTS);
}

/* Changes the size in the compact @caps from the input's to one that holds any output. A companion
 * is taken to be as large as the cloud, until a larger one is seen. */
static void
set_capacity (GstClvCloudFilter *self, GstStructure *caps, const Settings *settings)
{
  const gint given = capacity_of (caps);
  const gint companion = MAX (g_atomic_int_get (&self->companion_capacity), given);
  gint capacity = MIN (given + companion, MAX_POINTS);

  if (settings->accumulate)
    capacity = (gint) settings->max_points;
  else if (!settings->use_companion)
    return;
  else if (given == 0) {
    gst_structure_remove_fields (caps, "width", "height", NULL);
    return;
  }

  const gint width = (gint) ceil (sqrt (capacity));
  gst_structure_set (caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT,
      (gint) gst_clv_divide_up (capacity, width), NULL);
}

static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  if (!always_compacts (settings))
    return gst_caps_ref (caps);
  if (direction == GST_PAD_SRC) {
    g_autoptr (GstCaps) compact =
        gst_clv_caps_narrow (caps, "application/x-pointcloud, layout=compact");

    return gst_clv_caps_carry (
        compact, GST_CLV_ANY_CLOUD_CAPS, GST_CLV_FIELDS ("format", "framerate"));
  }

  GstCaps *result = gst_clv_caps_carry (caps, "application/x-pointcloud, layout=compact",
      GST_CLV_FIELDS ("format", "width", "height", "framerate"));
  for (guint i = 0; i < gst_caps_get_size (result); i++)
    set_capacity (GST_CLV_CLOUD_FILTER (filter), gst_caps_get_structure (result, i), settings);
  return result;
}

static gboolean
wants_companion (gconstpointer settings)
{
  return ((const Settings *) settings)->use_companion;
}

static gsize
size_of_points (const GstClvCloudFilter *self, guint count)
{
  return (gsize) count * self->out.components[0].step;
}

/* The block to write @count points and holes to, before compact(). */
static GstClvBlock *
prepare_to_compact (GstClvCloudFilter *self, guint count, GError **error)
{
  GstClvLayout room = self->out;

  self->compactor_room = gst_clv_points_grow_room (self->compactor_room, count);
  room.size = size_of_points (self, self->compactor_room);
  return gst_clv_compactor_configure (
             &self->compactor, gst_clv_filter_get_engine (&self->parent), &room, error)
      ? self->compactor.organized
      : NULL;
}

static gboolean
compact (GstClvCloudFilter *self, guint count, GstClvFrame *out, GError **error)
{
  out->layout.width = (gint) count;
  out->layout.height = 1;
  out->layout.size = 0;
  return count == 0 || gst_clv_compactor_run (&self->compactor, out, error);
}

static gboolean
write_cells (GstClvFilter *filter, GstClvFrame *out, GError **error)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const guint count = gst_clv_voxels_count (self->voxels);

  GST_LOG_OBJECT (self, "%u cells", count);
  if (settings->min_points <= 1) {
    out->layout.size = size_of_points (self, count);
    return gst_clv_voxels_write (self->voxels, out->block, 1, error);
  }

  GstClvBlock *holed = prepare_to_compact (self, count, error);
  return holed && gst_clv_voxels_write (self->voxels, holed, settings->min_points, error) &&
      compact (self, count, out, error);
}

static GstFlowReturn
push_map (GstClvFilter *filter)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);

  return gst_clv_filter_push_frame (filter,
      size_of_points (self, gst_clv_voxels_count (self->voxels)), self->map.time,
      self->map.duration, write_cells);
}

static void
empty_map (GstClvFilter *filter)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);

  gst_clv_voxels_reset (self->voxels, self->map_voxel_size);
}

/* The next frame starts a new map. */
static void
forget_map (GstClvFilter *filter)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);

  self->map_voxel_size = 0;
  self->map.n_unsent_frames = 0;
}

static void
save_map_before (GstClvCloudFilter *self, const GError *error)
{
  if (self->map_voxel_size > 0)
    gst_clv_map_save_before (&self->map, error, TRUE);
}

static gboolean
continues_map (const GstClvCloudFilter *self, const Settings *settings)
{
  return settings->accumulate && settings->voxel_size == self->map_voxel_size;
}

/* Pushes the map if it has unsent frames, and forgets it. Called before cells come that cannot join
 * the map. */
static void
end_map (GstClvCloudFilter *self)
{
  gst_clv_map_push_unsent (&self->map);
  forget_map (&self->parent);
}

/* A map that does not fit the new caps is pushed here, while downstream still has the old ones. */
static gboolean
set_caps (GstBaseTransform *transform, GstCaps *in_caps, GstCaps *out_caps)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (transform);
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);
  GstClvLayout out;

  if (self->map_voxel_size > 0 && gst_clv_layout_from_caps (&out, out_caps, NULL) &&
      (!continues_map (self, settings) || out.point.name != self->out.point.name ||
          out.size < size_of_points (self, gst_clv_voxels_count (self->voxels))))
    end_map (self);
  return PARENT_CLASS->set_caps (transform, in_caps, out_caps);
}

static gboolean
read_settings (GstClvCloudFilter *self, const Settings *settings, GError **error)
{
  if (settings->accumulate && settings->voxel_size == 0) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "accumulate needs cells to keep. Set voxel-size, in metres.");
    return FALSE;
  }
  /* Only the first settings are checked. While playing, the two properties are set one after the
   * other, and a radius of 0 turns the step off. */
  if (!self->has_started && settings->min_neighbors > 1 && settings->radius == 0) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "min-neighbors needs a distance to count them within. Set radius, in metres.");
    return FALSE;
  }
  self->has_started = TRUE;
  return gst_clv_crop_box_from_numbers (&self->box, settings->box, error) &&
      gst_clv_transform_from_numbers (&self->transform, (const gdouble *) settings->transform->data,
          settings->transform->len, "transform", error);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  if (!read_settings (self, settings, error)) {
    save_map_before (self, *error);
    return FALSE;
  }
  if (!continues_map (self, settings))
    end_map (self);

  if (out->point.name != self->out.point.name)
    g_clear_pointer (&self->voxels, gst_clv_voxels_free);
  self->out = *out;
  if (settings->voxel_size > 0 && !self->voxels)
    self->voxels = gst_clv_voxels_new (gst_clv_filter_get_engine (filter), &out->point, error);
  return settings->voxel_size == 0 || self->voxels;
}

static gboolean
drops_outliers (const Settings *settings)
{
  return settings->radius > 0 && settings->min_neighbors > 0;
}

static gboolean
needs_selection (const Settings *settings, GstBuffer *buffer)
{
  return settings->transform->len > 0 || settings->box->len > 0 || settings->use_companion ||
      drops_outliers (settings) || gst_clv_transform_meta_is_pending (buffer);
}

static gboolean
skips (GstClvFilter *filter, GstBuffer *buffer)
{
  const Settings *settings = gst_clv_filter_get_settings (filter);

  return settings->voxel_size == 0 && !needs_selection (settings, buffer);
}

static gboolean
drop_outliers (GstClvCloudFilter *self, GstClvBlock *cloud, guint count, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);

  if (!drops_outliers (settings))
    return TRUE;
  if (!self->outliers)
    self->outliers = gst_clv_outlier_filter_new (gst_clv_filter_get_engine (&self->parent), error);
  return self->outliers &&
      gst_clv_outlier_filter_run (self->outliers, cloud,
          gst_clv_points_new (&self->out.point, count), settings->radius, settings->min_neighbors,
          error);
}

/* Writes the points of @in to @cloud, and after them those of @companion, which may be NULL. */
static gboolean
select_points (GstClvCloudFilter *self, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvBlock *cloud, GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (&self->parent);
  GstClvTransform transform = self->transform, companion_transform = GST_CLV_TRANSFORM_IDENTITY;
  GstClvPoints to = gst_clv_points_new (&self->out.point, 0);

  if (!gst_clv_transform_from_meta (&transform, in->buffer, error) ||
      !gst_clv_select_points (&self->select, engine, in, &transform, &self->box, cloud, to, error))
    return FALSE;

  to.offset = in->layout.size;
  return !companion ||
      (gst_clv_transform_from_meta (&companion_transform, companion->buffer, error) &&
          gst_clv_select_points (&self->select, engine, companion, &companion_transform, &self->box,
              cloud, to, error));
}

/* The grid needs scratch memory for each point that it is given at once, so a large cloud goes in
 * slices. A map must take all of a frame or none. */
static gboolean
add_points (GstClvCloudFilter *self, GstClvBlock *cloud, GstClvPoints points, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);
  GstClvPoints slice = points;

  if (settings->accumulate)
    return gst_clv_voxels_add (self->voxels, cloud, points, settings->max_points, error);
  for (guint first = 0; first < points.count; first += SLICE_POINTS) {
    slice.offset = points.offset + size_of_points (self, first);
    slice.count = MIN (points.count - first, SLICE_POINTS);
    if (!gst_clv_voxels_add (self->voxels, cloud, slice, G_MAXINT, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
add_to_cells (GstClvCloudFilter *self, const GstClvFrame *in, const GstClvFrame *companion,
    guint count, GError **error)
{
  if (!needs_selection (gst_clv_filter_get_settings (&self->parent), in->buffer))
    return add_points (self, in->block, gst_clv_points_of (&in->layout), error);

  self->selected_room = gst_clv_points_grow_room (self->selected_room, count);
  return gst_clv_block_reserve (&self->selected, gst_clv_filter_get_engine (&self->parent),
             size_of_points (self, self->selected_room), error) &&
      select_points (self, in, companion, self->selected, error) &&
      drop_outliers (self, self->selected, count, error) &&
      add_points (self, self->selected, gst_clv_points_new (&self->out.point, count), error);
}

static GstFlowReturn
add_to_map (GstClvCloudFilter *self, const GstClvFrame *in, const GstClvFrame *companion,
    guint count, GstClvFrame *out, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);

  if (self->map_voxel_size == 0)
    gst_clv_voxels_reset (self->voxels, settings->voxel_size);
  self->map_voxel_size = settings->voxel_size;
  gst_clv_map_begin_frame (&self->map, in->buffer);
  if (!add_to_cells (self, in, companion, count, error)) {
    save_map_before (self, *error);
    return GST_FLOW_ERROR;
  }
  if (!gst_clv_map_finish_frame (&self->map, settings->interval))
    return GST_CLV_FLOW_HELD_BACK;
  return gst_clv_flow (write_cells (&self->parent, out, error));
}

static void
check_companion (GstClvCloudFilter *self, const GstClvFrame *companion)
{
  const gchar *fault = NULL;

  if (!companion) {
    fault = "use-companion is set, but a cloud has no companion. Put clpair before this element, "
            "with the second cloud on its companion pad.";
  } else if (self->out.point.color && !companion->layout.point.color) {
    fault = "The cloud has colours and its companion has none, so those points count as black. "
            "Give both the same format.";
  }
  if (fault && !self->warned_of_companion) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED, ("%s", fault), (NULL));
    self->warned_of_companion = TRUE;
  }
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const guint count = gst_clv_points_of (&in->layout).count +
      (companion ? gst_clv_points_of (&companion->layout).count : 0);

  if (settings->use_companion)
    check_companion (self, companion);
  if (settings->accumulate)
    return add_to_map (self, in, companion, count, out, error);
  if (size_of_points (self, count) > out->layout.size) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "The cloud and its companion have %u points, more than one cloud can hold. Thin them "
        "before they are paired.",
        count);
    return GST_FLOW_ERROR;
  }
  if (settings->voxel_size > 0) {
    gst_clv_voxels_reset (self->voxels, settings->voxel_size);
    return gst_clv_flow (
        add_to_cells (self, in, companion, count, error) && write_cells (filter, out, error));
  }

  GstClvBlock *cloud = out->layout.compact ? prepare_to_compact (self, count, error) : out->block;
  return gst_clv_flow (cloud && select_points (self, in, companion, cloud, error) &&
      drop_outliers (self, cloud, count, error) &&
      (!out->layout.compact || compact (self, count, out, error)));
}

/* A companion's size is in no caps, so the output's caps grow when a larger one comes. */
static GstFlowReturn
submit_input_buffer (GstBaseTransform *transform, gboolean is_discont, GstBuffer *buffer)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (transform);
  GstSample *companion = gst_clv_companion_peek (buffer);
  const gint capacity =
      companion ? capacity_of (gst_caps_get_structure (gst_sample_get_caps (companion), 0)) : 0;

  if (capacity > g_atomic_int_get (&self->companion_capacity)) {
    g_atomic_int_set (&self->companion_capacity, capacity);
    gst_base_transform_reconfigure_src (transform);
  }
  return PARENT_CLASS->submit_input_buffer (transform, is_discont, buffer);
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_clv_map_push_unsent (&self->map);
  return PARENT_CLASS->sink_event (transform, event);
}

static void
reset (GstClvCloudFilter *self)
{
  g_atomic_int_set (&self->map.wants_reset, TRUE);
}

static void
release (GstClvFilter *filter)
{
  GstClvCloudFilter *self = GST_CLV_CLOUD_FILTER (filter);

  g_clear_pointer (&self->select, gst_clv_kernel_free);
  g_clear_pointer (&self->selected, gst_clv_block_free);
  g_clear_pointer (&self->outliers, gst_clv_outlier_filter_free);
  g_clear_pointer (&self->voxels, gst_clv_voxels_free);
  gst_clv_compactor_clear (&self->compactor);
  g_atomic_int_set (&self->companion_capacity, 0);
  self->selected_room = self->compactor_room = 0;
  forget_map (&self->parent);
  self->warned_of_companion = self->has_started = FALSE;
}

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (Settings, field))
#define FLAGS GST_CLV_PARAM_SETTING
#define CAPS_FLAGS (GST_CLV_PARAM_SETTING | GST_CLV_PARAM_CHANGES_CAPS)

static void
add_settings (GstClvFilterClass *klass)
{
  ADD (transform,
      gst_clv_param_spec_doubles ("transform", "Transform",
          "[M | b] for the cloud, but not its companion, as 12 or 16 numbers, row by row (empty = "
          "identity); a " GST_CLV_TRANSFORM_META " that has not been applied yet wins"));
  ADD (use_companion,
      g_param_spec_boolean ("use-companion", "Use companion",
          "Add the points of the cloud that clpair brings", FALSE, CAPS_FLAGS));
  ADD (box,
      gst_clv_param_spec_doubles ("box", "Box",
          "Keep the points within <xmin,ymin,zmin,xmax,ymax,zmax>, after the transform (empty = "
          "all)"));
  ADD (radius,
      g_param_spec_double ("radius", "Radius",
          "After box, drop each point that has fewer than min-neighbors others within this "
          "distance, in metres (0 = off)",
          0, MAX_VOXEL_SIZE, 0, FLAGS));
  ADD (min_neighbors,
      g_param_spec_uint ("min-neighbors", "Minimum neighbours",
          "How many other points a point needs within radius", 0, MAX_POINTS, 1, FLAGS));
  ADD (voxel_size,
      g_param_spec_double ("voxel-size", "Voxel size",
          "Give the mean of the points in each cube with this side, in metres (0 = off)", 0,
          MAX_VOXEL_SIZE, 0, CAPS_FLAGS));
  ADD (min_points,
      g_param_spec_uint ("min-points", "Minimum points", "Leave out cells with fewer points", 0,
          MAX_POINTS, 1, FLAGS));
  ADD (accumulate,
      g_param_spec_boolean ("accumulate", "Accumulate",
          "Keep the cells across frames, as a map, until reset or a flush", FALSE, CAPS_FLAGS));
  ADD (interval,
      g_param_spec_uint ("interval", "Interval",
          "Push the map every Nth frame (0 = only at the end of the stream)", 0, G_MAXINT, 0,
          FLAGS));
  ADD (max_points,
      g_param_spec_uint ("max-points", "Maximum points",
          "The most cells of a map. If a frame needs more, the map so far is pushed and an error "
          "is posted",
          1, MAX_POINTS, DEFAULT_MAX_POINTS, CAPS_FLAGS));
}

static void
gst_clv_cloud_filter_class_init (GstClvCloudFilterClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (cloud_filter_debug, "clcloudfilter", 0, "Point cloud filter");
  gst_element_class_set_static_metadata (element_class, "OpenCL point cloud filter",
      "Filter/Effect/PointCloud/Hardware",
      "Moves, merges, crops and thins point clouds, and gathers them into a map", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  transform_class->set_caps = set_caps;
  transform_class->submit_input_buffer = submit_input_buffer;
  transform_class->sink_event = sink_event;

  filter_class->companion_caps = GST_CLV_ANY_CLOUD_CAPS;
  filter_class->settings_size = sizeof (Settings);
  filter_class->wants_companion = wants_companion;
  filter_class->map_caps = map_caps;
  filter_class->configure = configure;
  filter_class->skips = skips;
  filter_class->process = process;
  filter_class->flush = forget_map;
  filter_class->release = release;
  add_settings (filter_class);

  /**
   * GstClvCloudFilter::reset:
   *
   * Empties the map before the next frame. May be emitted from any thread.
   */
  g_signal_new_class_handler ("reset", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (reset), NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
gst_clv_cloud_filter_init (GstClvCloudFilter *self)
{
  self->map.element = &self->parent;
  self->map.empty = empty_map;
  self->map.push = push_map;
}
