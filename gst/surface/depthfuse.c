/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cldepthfuse
 * @title: cldepthfuse
 * @see_also: cldepthtrack, clpair, plyenc
 *
 * Fuses depth frames with known poses, and the colours of an aligned companion, into one surface.
 * It gives that surface as a mesh, or as a cloud with normals, at the end of the stream or at
 * intervals. What later frames see through fades away.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 imagelistsrc location=depth.txt ! pngdec ! \
 *     cldepthtrack calibration=camera.yaml ! cldepthfuse ! plyenc ! filesink location=room.ply
 * ]|
 */

#include "depthfuse.h"

#include "camera/depth-formats.h"
#include "camera/depth-source.h"
#include "camera/pose-lookup.h"
#include "clvision/filter/companion.h"
#include "common/caps.h"
#include "common/map.h"
#include "common/mesh.h"
#include "mesher.h"

GST_DEBUG_CATEGORY_STATIC (depth_fuse_debug);
#define GST_CAT_DEFAULT depth_fuse_debug

#define DEFAULT_MAX_BLOCKS 200000

/* A compact cloud's caps state its capacity, for which downstream allocates. So the capacity starts
 * small, and the height doubles when a surface needs more. */
#define CLOUD_WIDTH 4096
#define FIRST_CLOUD_HEIGHT 128
#define COMPACT_CAPS "application/x-pointcloud, layout = (string) compact"

/* A surface's size is not known before it is found, so no pooled buffer can take it. When process()
 * returns this, transform_frame() pushes the surface in a buffer of its own. */
#define FLOW_SURFACE_IS_DUE GST_FLOW_CUSTOM_SUCCESS_1

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
    "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_DEPTH_CAPS));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (GST_CLV_MESH_CAPS "; " COMPACT_CAPS ", format = (string) { XYZ, XYZRGB, "
                                           "XYZN, XYZRGBN }, " GST_CLV_SIZE_CAPS));

typedef struct {
  GstClvDepthSettings depth;
  GstClvPoseSettings poses;
  gdouble voxel_size;
  gdouble truncation;
  guint min_frames;
  guint interval;
  guint max_blocks;
} Settings;

G_DECLARE_FINAL_TYPE (GstClvDepthFuse, gst_clv_depth_fuse, GST_CLV, DEPTH_FUSE, GstClvFilter)

struct _GstClvDepthFuse {
  GstClvFilter parent;

  gint cloud_height; /* Atomic. */

  GstClvDepthSource source;
  GstClvPoseLookup poses;
  GstClvVolume *volume;
  GstClvMesher *mesher;
  GstClvMap map;
  gboolean warned_of_no_color;

  /* The surface that is being pushed. */
  GstClvLayout surface;
  guint64 n_vertices;
};

G_DEFINE_TYPE (GstClvDepthFuse, gst_clv_depth_fuse, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE_WITH_CODE (cldepthfuse, "cldepthfuse", GST_RANK_NONE,
    gst_clv_depth_fuse_get_type (), gst_clv_transform_meta_register ());

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS (gst_clv_depth_fuse_parent_class)

static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  g_autofree gchar *surfaces =
      g_strdup_printf (GST_CLV_MESH_CAPS "; " COMPACT_CAPS ", width = %d, height = %d", CLOUD_WIDTH,
          g_atomic_int_get (&GST_CLV_DEPTH_FUSE (filter)->cloud_height));

  return gst_clv_caps_carry (caps, direction == GST_PAD_SINK ? surfaces : GST_CLV_DEPTH_CAPS,
      GST_CLV_FIELDS ("framerate"));
}

/* Prefers a mesh, then colours if a companion comes, then normals. */
static GstCaps *
fixate_caps (GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  const gboolean colored = gst_clv_companion_query_coming (transform->sinkpad);
  const gchar *formats =
      colored ? "{ XYZRGBN, XYZRGB, XYZN, XYZ }" : "{ XYZN, XYZ, XYZRGBN, XYZRGB }";
  g_autofree gchar *text = g_strdup_printf (
      "application/x-mesh, format = %s; " COMPACT_CAPS ", format = %s", formats, formats);
  g_autoptr (GstCaps) wishes = gst_caps_from_string (text);
  g_autoptr (GstCaps) allowed = other;

  return gst_caps_fixate (gst_caps_intersect_full (wishes, allowed, GST_CAPS_INTERSECT_FIRST));
}

static void
empty_volume (GstClvFilter *filter)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (filter);

  if (self->volume)
    gst_clv_volume_reset (self->volume, self->volume->voxel_size);
  self->map.n_unsent_frames = 0;
}

static gboolean
grow_cloud_caps (GstClvDepthFuse *self, const GstCaps *caps)
{
  g_autoptr (GstCaps) larger = gst_caps_copy (caps);
  const gint height = 1 << g_bit_storage ((self->n_vertices - 1) / CLOUD_WIDTH);

  g_atomic_int_set (&self->cloud_height, height);
  gst_caps_set_simple (larger, "height", G_TYPE_INT, height, NULL);
  return gst_base_transform_update_src_caps (GST_BASE_TRANSFORM (self), larger);
}

/* Finds the surface, and sets the size of its layout, which is that of the source pad's caps. */
static gboolean
find_surface (GstClvDepthFuse *self, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);
  const gsize vertex_size = self->surface.components[0].step;
  const gboolean is_mesh = self->surface.kind == GST_CLV_KIND_MESH;
  guint64 n_triangles = 0;

  if (!gst_clv_mesher_find (
          self->mesher, self->volume, settings->min_frames, &self->n_vertices, &n_triangles, error))
    return FALSE;
  GST_LOG_OBJECT (self,
      "%u blocks, %" G_GUINT64_FORMAT " vertices, %" G_GUINT64_FORMAT " triangles",
      self->volume->n_bricks, self->n_vertices, n_triangles);

  if (self->n_vertices > (guint64) CLOUD_WIDTH * GST_CLV_MAX_SIDE) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "The surface has %" G_GUINT64_FORMAT " vertices, but a buffer holds 67 million. Raise "
        "voxel-size or min-frames.",
        self->n_vertices);
    return FALSE;
  }
  self->surface.size = is_mesh ? gst_clv_mesh_size (self->n_vertices, vertex_size, n_triangles)
                               : self->n_vertices * vertex_size;
  return TRUE;
}

static gboolean
write_surface (GstClvFilter *filter, GstClvFrame *out, GError **error)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (filter);

  out->layout.size = self->surface.size;
  return gst_clv_mesher_write (self->mesher, self->volume, &self->surface, out->block, error);
}

static GstFlowReturn
push_surface (GstClvFilter *filter)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (filter);
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (self);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (srcpad);
  g_autoptr (GError) error = NULL;

  if (gst_clv_engine_has_failed (engine))
    return GST_FLOW_ERROR;
  if (!caps || !gst_clv_layout_from_caps (&self->surface, caps, NULL))
    return GST_PAD_IS_FLUSHING (srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  if (!find_surface (self, &error)) {
    gst_clv_engine_fail (engine, error);
    return GST_FLOW_ERROR;
  }
  if (self->surface.compact && self->n_vertices > (guint64) CLOUD_WIDTH * self->surface.height &&
      !grow_cloud_caps (self, caps))
    return GST_PAD_IS_FLUSHING (srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;

  /* With some room to spare, the memory of one surface serves the next ones too. */
  const gsize step = MAX (((gsize) 1 << g_bit_storage (self->surface.size)) / 4, 1 << 16);
  const gsize room = MIN ((self->surface.size / step + 1) * step, engine->info->max_allocation);
  return gst_clv_filter_push_frame (
      filter, MAX (room, self->surface.size), self->map.time, self->map.duration, write_surface);
}

static void
save_surface_before (GstClvDepthFuse *self, const GError *error)
{
  const gboolean is_full =
      g_error_matches (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT);

  if (self->mesher)
    gst_clv_map_save_before (&self->map, error, is_full);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  GstClvEngine *engine = gst_clv_filter_get_engine (filter);

  if (!gst_clv_depth_source_update (&self->source, &settings->depth, in, error) ||
      !gst_clv_pose_lookup_update (&self->poses, &settings->poses, error)) {
    save_surface_before (self, *error);
    return FALSE;
  }

  if (!self->volume)
    self->volume = gst_clv_volume_new (engine);
  if (settings->voxel_size != self->volume->voxel_size) {
    gst_clv_map_push_unsent (&self->map);
    gst_clv_volume_reset (self->volume, settings->voxel_size);
  }
  if (!self->mesher)
    self->mesher = gst_clv_mesher_new (engine, error);
  return self->mesher != NULL;
}

static gboolean
check_color (
    GstClvDepthFuse *self, const GstClvLayout *depth, const GstClvFrame *color, GError **error)
{
  if (!color && !self->warned_of_no_color) {
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("A depth frame has no colour frame. Put clpair before this element, with the colour "
         "stream on its companion pad."),
        (NULL));
    self->warned_of_no_color = TRUE;
  }
  return !color ||
      gst_clv_same_aspect_ratio (
          depth->width, depth->height, color->layout.width, color->layout.height) ||
      gst_clv_refuse (error,
          "The colour frames are %dx%d and the depth frames %dx%d, so they cannot be aligned. For "
          "colour from another camera, put cldepthalign before clpair.",
          color->layout.width, color->layout.height, depth->width, depth->height);
}

static gboolean
fuse_frame (GstClvDepthFuse *self, const GstClvFrame *in, const GstClvFrame *companion,
    gboolean wants_color, GError **error)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);
  GstClvFusion job = {
    .depth = in,
    .color = wants_color ? companion : NULL,
    .camera = &self->source.rig.camera,
    .rules = &self->source.rules,
    .truncation = settings->truncation,
    .max_bricks = settings->max_blocks,
  };
  gboolean is_lost = FALSE;

  return gst_clv_depth_source_admit (&self->source, &settings->depth, in, error) &&
      (!wants_color || check_color (self, &in->layout, companion, error)) &&
      gst_clv_pose_lookup_find (&self->poses, in->buffer, &job.pose, &is_lost, error) &&
      (is_lost || gst_clv_volume_add (self->volume, &job, error));
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  gst_clv_map_begin_frame (&self->map, in->buffer);
  if (!fuse_frame (self, in, companion, out->layout.point.color != 0, error)) {
    save_surface_before (self, *error);
    return GST_FLOW_ERROR;
  }
  return gst_clv_map_finish_frame (&self->map, settings->interval) ? FLOW_SURFACE_IS_DUE
                                                                   : GST_CLV_FLOW_HELD_BACK;
}

static GstFlowReturn
transform_frame (GstBaseTransform *transform, GstBuffer *input, GstBuffer *unused)
{
  GstFlowReturn flow = PARENT_CLASS->transform (transform, input, unused);

  if (flow == FLOW_SURFACE_IS_DUE)
    flow = push_surface (GST_CLV_FILTER (transform));
  return flow == GST_FLOW_OK ? GST_BASE_TRANSFORM_FLOW_DROPPED : flow;
}

static gboolean
sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (transform);

  gst_clv_depth_source_take_event (&self->source, event);
  gst_clv_pose_lookup_take_event (&self->poses, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS && self->map.n_unsent_frames > 0) {
    gst_clv_map_push_unsent (&self->map);
    if (self->n_vertices == 0 && self->volume->n_bricks > 0) {
      GST_ELEMENT_WARNING (self, STREAM, FAILED,
          ("The frames have depths, but too few of them agree on any surface. Check the poses and "
           "depth-scale, lower min-frames, or raise voxel-size."),
          (NULL));
    }
  }
  return PARENT_CLASS->sink_event (transform, event);
}

static void
reset (GstClvDepthFuse *self)
{
  g_atomic_int_set (&self->map.wants_reset, TRUE);
}

static void
release (GstClvFilter *filter)
{
  GstClvDepthFuse *self = GST_CLV_DEPTH_FUSE (filter);

  g_clear_pointer (&self->volume, gst_clv_volume_free);
  g_clear_pointer (&self->mesher, gst_clv_mesher_free);
  gst_clv_depth_source_clear (&self->source);
  gst_clv_pose_lookup_clear (&self->poses);
  g_atomic_int_set (&self->cloud_height, FIRST_CLOUD_HEIGHT);
  self->map.n_unsent_frames = 0;
  self->warned_of_no_color = FALSE;
}

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (Settings, field))
#define FLAGS GST_CLV_PARAM_SETTING

static void
add_settings (GstClvFilterClass *klass)
{
  gst_clv_depth_source_add_settings (klass);
  gst_clv_depth_source_add_range_settings (klass);
  gst_clv_depth_source_add_disparity_settings (klass);
  gst_clv_pose_settings_install (klass, G_STRUCT_OFFSET (Settings, poses));
  ADD (voxel_size,
      g_param_spec_double ("voxel-size", "Voxel size",
          "The side of a voxel, in metres; a change starts a new map", 1e-6, 1e6, 0.01, FLAGS));
  ADD (truncation,
      g_param_spec_double ("truncation", "Truncation",
          "How far a depth may be from a surface and still count as that surface, in voxels", 1,
          1000, 4, FLAGS));
  ADD (min_frames,
      g_param_spec_uint ("min-frames", "Minimum frames",
          "A surface counts once so many frames have seen it, or all of them in a shorter stream",
          1, G_MAXUINT16, 3, FLAGS));
  ADD (interval,
      g_param_spec_uint ("interval", "Interval",
          "Push the surface every Nth frame (0 = only at the end of the stream)", 0, G_MAXINT, 0,
          FLAGS));
  ADD (max_blocks,
      g_param_spec_uint ("max-blocks", "Maximum blocks",
          "The most blocks of 8x8x8 voxels. If a frame needs more, the surface so far is pushed "
          "and an error is posted",
          1, GST_CLV_MAX_BRICKS, DEFAULT_MAX_BLOCKS, FLAGS));
}

static void
gst_clv_depth_fuse_class_init (GstClvDepthFuseClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (depth_fuse_debug, "cldepthfuse", 0, "Depth fusion");
  gst_element_class_set_static_metadata (element_class, "OpenCL depth fusion",
      "Filter/Converter/Video/Mesh/Hardware",
      "Fuses depth frames and their colours into one surface, as a mesh or a cloud",
      GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  transform_class->fixate_caps = fixate_caps;
  transform_class->transform = transform_frame;
  transform_class->sink_event = sink_event;

  filter_class->companion_caps = GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS);
  filter_class->format_advice = GST_CLV_DEPTH_FORMAT_ADVICE;
  filter_class->settings_size = sizeof (Settings);
  filter_class->map_caps = map_caps;
  filter_class->configure = configure;
  filter_class->process = process;
  filter_class->flush = empty_volume;
  filter_class->release = release;
  add_settings (filter_class);

  /**
   * GstClvDepthFuse::reset:
   *
   * Empties the map before the next frame. May be emitted from any thread.
   */
  g_signal_new_class_handler ("reset", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (reset), NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
gst_clv_depth_fuse_init (GstClvDepthFuse *self)
{
  gst_clv_depth_source_init (&self->source, &self->parent);
  self->poses.element = GST_BASE_TRANSFORM (self);
  self->map = (GstClvMap){ &self->parent, empty_volume, push_surface };
  self->cloud_height = FIRST_CLOUD_HEIGHT;
}
