/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "neighbours.h"

#include <gst/video/gstvideoaggregator.h>
#include <math.h>

#define MOTION_QUARK g_quark_from_static_string ("GstClvMotion")
/* How many pads one walk looks at, on all branches together. */
#define MAX_STEPS 1024

typedef GstClvWalkStep (*PadVisitor) (GstPad *pad, gpointer data);

static gboolean
is_companion_pad (GstPad *pad)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);

  return element && g_str_equal (GST_PAD_NAME (pad), "companion") &&
      gst_clv_element_is (element, "clpair");
}

/* Puts the pads on the other side of @pad's element at the head of @pending, in their order. */
static void
add_links (GstPad *pad, GQueue *pending)
{
  g_autoptr (GstIterator) links = gst_pad_iterate_internal_links (pad);
  g_auto (GValue) link = G_VALUE_INIT;
  GstIteratorResult result;
  gint n_added = 0;

  while (links && (result = gst_iterator_next (links, &link)) != GST_ITERATOR_DONE &&
      result != GST_ITERATOR_ERROR) {
    if (result == GST_ITERATOR_RESYNC) {
      for (; n_added > 0; n_added--)
        gst_object_unref (g_queue_pop_head (pending));
      gst_iterator_resync (links);
    } else if (!is_companion_pad (g_value_get_object (&link))) {
      g_queue_push_nth (pending, g_value_dup_object (&link), n_added++);
    }
  }
}

/* As gst_clv_neighbours_walk(), but visits the pads of bins too. */
static gboolean
walk_pads (GstPad *start, PadVisitor visit, gpointer data)
{
  GQueue pending = G_QUEUE_INIT;
  GstClvWalkStep step = GST_CLV_WALK_ON;

  g_queue_push_head (&pending, gst_object_ref (start));
  for (guint i = 0; i < MAX_STEPS && pending.length > 0 && step != GST_CLV_WALK_FINISH; i++) {
    g_autoptr (GstPad) pad = g_queue_pop_head (&pending);
    g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

    step = peer ? visit (peer, data) : GST_CLV_WALK_PRUNE;
    if (step == GST_CLV_WALK_ON && !is_companion_pad (peer))
      add_links (peer, &pending);
  }
  g_queue_clear_full (&pending, gst_object_unref);
  return step == GST_CLV_WALK_FINISH;
}

typedef struct {
  GstClvVisitor visit;
  gpointer data;
} ElementWalk;

static GstClvWalkStep
visit_element (GstPad *pad, gpointer data)
{
  const ElementWalk *walk = data;
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);

  return element && !GST_IS_PROXY_PAD (pad) ? walk->visit (element, pad, walk->data)
                                            : GST_CLV_WALK_ON;
}

gboolean
gst_clv_neighbours_walk (GstPad *pad, GstClvVisitor visit, gpointer data)
{
  return walk_pads (pad, visit_element, &(ElementWalk){ visit, data });
}

gboolean
gst_clv_element_is (GstElement *element, const gchar *names)
{
  GstElementFactory *factory = gst_element_get_factory (element);
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  return factory && g_strv_contains ((const gchar *const *) list, GST_OBJECT_NAME (factory));
}

gboolean
gst_clv_element_has_class (GstElement *element, const gchar *words)
{
  const gchar *klass = gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return klass && strstr (klass, words);
}

gboolean
gst_clv_element_is_plumbing (GstElement *element)
{
  return gst_clv_element_has_class (element, "Generic") ||
      gst_clv_element_is (element, "valve clpair");
}

typedef struct {
  const gchar *names;
  gboolean is_direct;
  GstElement *found;
} Search;

static GstClvWalkStep
match_name (GstElement *element, GstPad *pad, gpointer data)
{
  Search *search = data;

  if (gst_clv_element_is (element, search->names)) {
    search->found = gst_object_ref (element);
    return GST_CLV_WALK_FINISH;
  }
  return search->is_direct && !gst_clv_element_is_plumbing (element) ? GST_CLV_WALK_PRUNE
                                                                     : GST_CLV_WALK_ON;
}

GstElement *
gst_clv_neighbours_find (GstPad *pad, const gchar *names, gboolean is_direct)
{
  Search search = { names, is_direct, NULL };

  gst_clv_neighbours_walk (pad, match_name, &search);
  return search.found;
}

gboolean
gst_clv_neighbours_include (GstPad *pad, const gchar *names, gboolean is_direct)
{
  g_autoptr (GstElement) found = gst_clv_neighbours_find (pad, names, is_direct);

  return found != NULL;
}

/* A source pad stores its caps event before pushing it, so its current caps are the ones being
 * sent. The walk goes on past queues and ghost pads, which ask downstream before they store the
 * event. */
static GstClvWalkStep
match_current_caps (GstPad *srcpad, gpointer caps)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (srcpad);

  if (current && gst_caps_is_equal (current, caps))
    return GST_CLV_WALK_FINISH;
  return GST_IS_PROXY_PAD (srcpad) || GST_PAD_IS_PROXY_CAPS (srcpad) ? GST_CLV_WALK_ON
                                                                     : GST_CLV_WALK_PRUNE;
}

gboolean
gst_clv_neighbours_are_sending (GstPad *sinkpad, GstCaps *caps)
{
  return walk_pads (sinkpad, match_current_caps, caps);
}

static GstClvWalkStep
match_decoder (GstElement *element, GstPad *pad, gpointer data)
{
  return GST_IS_VIDEO_DECODER (element) ? GST_CLV_WALK_FINISH : GST_CLV_WALK_ON;
}

gboolean
gst_clv_neighbours_include_decoder (GstPad *sinkpad)
{
  return gst_clv_neighbours_walk (sinkpad, match_decoder, NULL);
}

typedef struct {
  GstVideoColorMatrix matrix;
  gboolean is_named;
} MatrixSearch;

static gboolean
names_matrix (const GstStructure *structure)
{
  const gchar *name = gst_structure_get_string (structure, "colorimetry");
  GstVideoColorimetry colorimetry;

  /* JPEG has one matrix only. */
  return gst_structure_has_name (structure, "image/jpeg") ||
      (name && gst_video_colorimetry_from_string (&colorimetry, name) &&
          colorimetry.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN);
}

/* A decoder puts a guessed matrix in its caps. So the caps of the coded stream decide whether the
 * matrix was named. */
static GstClvWalkStep
note_matrix (GstPad *srcpad, gpointer data)
{
  MatrixSearch *search = data;
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (srcpad);
  GstVideoInfo info;

  if (!caps)
    return GST_CLV_WALK_FINISH;

  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  search->is_named = names_matrix (structure);
  if (!gst_structure_has_name (structure, "video/x-raw"))
    return GST_CLV_WALK_FINISH;
  if (gst_video_info_from_caps (&info, caps) && GST_VIDEO_INFO_IS_YUV (&info))
    search->matrix = info.colorimetry.matrix;
  return GST_CLV_WALK_ON;
}

GstVideoColorMatrix
gst_clv_neighbours_find_assumed_matrix (GstPad *sinkpad)
{
  MatrixSearch search = { GST_VIDEO_COLOR_MATRIX_UNKNOWN, FALSE };

  walk_pads (sinkpad, note_matrix, &search);
  return search.is_named ? GST_VIDEO_COLOR_MATRIX_UNKNOWN : search.matrix;
}

static GstVideoOrientationMethod
get_direction (GstElement *element)
{
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;

  if (GST_IS_VIDEO_DIRECTION (element))
    g_object_get (element, "video-direction", &direction, NULL);
  return direction;
}

static GstClvWalkStep
match_turn (GstElement *element, GstPad *pad, gpointer tagged)
{
  const GstVideoOrientationMethod direction = get_direction (element);
  gboolean applies = TRUE;

  if (GST_IS_VIDEO_DECODER (element) || gst_clv_element_is (element, "taginject"))
    return GST_CLV_WALK_PRUNE;
  if (direction == GST_VIDEO_ORIENTATION_AUTO) {
    /* clconvertscale resets each tag that it applies, so a tag that arrives here has not been
     * applied by it. */
    applies = !gst_clv_element_is (element, "clconvertscale");
  } else if (direction == GST_VIDEO_ORIENTATION_IDENTITY ||
      direction == GST_VIDEO_ORIENTATION_HORIZ || direction == GST_VIDEO_ORIENTATION_VERT) {
    applies = direction == *(GstVideoOrientationMethod *) tagged;
  }
  return applies ? GST_CLV_WALK_FINISH : GST_CLV_WALK_ON;
}

gboolean
gst_clv_neighbours_applied_tag (GstPad *sinkpad, GstVideoOrientationMethod tagged)
{
  return gst_clv_neighbours_walk (sinkpad, match_turn, &tagged);
}

/* The direction in the tags that have come to @sinkpad, or `auto` if they name none. */
static GstVideoOrientationMethod
get_tagged_direction (GstPad *sinkpad)
{
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_AUTO;

  for (guint i = 0;; i++) {
    g_autoptr (GstEvent) event = gst_pad_get_sticky_event (sinkpad, GST_EVENT_TAG, i);
    GstTagList *tags;

    if (!event)
      return direction;
    gst_event_parse_tag (event, &tags);
    if (gst_video_orientation_from_tag (tags, &direction) &&
        gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_STREAM)
      return direction;
  }
}

/* The walk ends at an element that may add its own tags, or repeat a picture as imagefreeze
 * does. */
static GstClvWalkStep
match_tagging_parser (GstElement *element, GstPad *srcpad, gpointer unused)
{
  if (gst_clv_element_is (element, "jpegparse")) {
    g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (element, "sink");

    return get_tagged_direction (sinkpad) == GST_VIDEO_ORIENTATION_AUTO ? GST_CLV_WALK_FINISH
                                                                        : GST_CLV_WALK_PRUNE;
  }
  if (gst_clv_element_is (element, "taginject videorate"))
    return GST_CLV_WALK_PRUNE;
  return GST_IS_BASE_TRANSFORM (element) || GST_IS_VIDEO_DECODER (element) ||
          gst_clv_element_is_plumbing (element)
      ? GST_CLV_WALK_ON
      : GST_CLV_WALK_PRUNE;
}

gboolean
gst_clv_neighbours_tag_each_picture (GstPad *sinkpad)
{
  return gst_clv_neighbours_walk (sinkpad, match_tagging_parser, NULL);
}

void
gst_clv_motion_apply (const GstClvMotion *motion, gdouble point[2])
{
  const gdouble x = point[0], y = point[1];

  for (guint axis = 0; axis < 2; axis++)
    point[axis] = motion->rows[axis][0] * x + motion->rows[axis][1] * y + motion->rows[axis][2];
}

gboolean
gst_clv_motion_is_plain (const GstClvMotion *motion, gint width, gint height)
{
  /* A scaler adds a border of one pixel to a size that was rounded. */
  const gdouble tolerance = 1.01;

  for (guint corner = 0; corner < 4; corner++) {
    const gdouble x = corner & 1, y = corner >> 1;
    gdouble point[] = { x, y };

    gst_clv_motion_apply (motion, point);
    if (fabs (point[0] - x) * width > tolerance || fabs (point[1] - y) * height > tolerance)
      return FALSE;
  }
  return !motion->is_warp;
}

GstClvMotion
gst_clv_motion_compose (GstClvMotion second, GstClvMotion first)
{
  GstClvMotion both = { .is_warp = first.is_warp || second.is_warp };

  for (guint row = 0; row < 2; row++) {
    for (guint column = 0; column < 3; column++) {
      both.rows[row][column] = second.rows[row][0] * first.rows[0][column] +
          second.rows[row][1] * first.rows[1][column] + (column == 2 ? second.rows[row][2] : 0);
    }
  }
  return both;
}

typedef struct {
  gint width;
  gint height;
  gdouble pixel_aspect;
} Size;

static gboolean
get_size (GstPad *pad, Size *size)
{
  g_autoptr (GstCaps) caps = pad ? gst_pad_get_current_caps (pad) : NULL;
  const GstStructure *fields = caps ? gst_caps_get_structure (caps, 0) : NULL;
  gint ratio[] = { 1, 1 };

  if (!fields || !gst_structure_get_int (fields, "width", &size->width) ||
      !gst_structure_get_int (fields, "height", &size->height))
    return FALSE;
  gst_structure_get_fraction (fields, "pixel-aspect-ratio", &ratio[0], &ratio[1]);
  size->pixel_aspect = ratio[0] > 0 ? (gdouble) ratio[0] / ratio[1] : 1;
  return size->width > 0 && size->height > 0;
}

/* The whole input goes to the rectangle @to of the output, which it may exceed. */
static GstClvMotion
place (GstVideoRectangle to, const Size *out)
{
  return (GstClvMotion){ { { (gdouble) to.w / out->width, 0, (gdouble) to.x / out->width },
                             { 0, (gdouble) to.h / out->height, (gdouble) to.y / out->height } },
    FALSE };
}

/* The middle part of @frame that has the display aspect ratio of @in. */
static GstVideoRectangle
fit_between_borders (const Size *in, const Size *out, GstVideoRectangle frame)
{
  const gdouble aspect = in->width * in->pixel_aspect / in->height / out->pixel_aspect;
  const gint width = MIN ((gint) (frame.h * aspect + 1e-6), frame.w);
  const gint height = MIN ((gint) (frame.w / aspect + 1e-6), frame.h);

  return (GstVideoRectangle){ frame.x + (frame.w - width) / 2, frame.y + (frame.h - height) / 2,
    width, height };
}

static gboolean
has_property (gpointer object, const gchar *name, GType type)
{
  const GParamSpec *pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);

  return pspec && g_type_is_a (pspec->value_type, type);
}

static GstClvMotion
get_turn (GstElement *element, GstPad *sinkpad)
{
  static const GstClvMotion turns[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = { { { 1, 0, 0 }, { 0, 1, 0 } } },
    [GST_VIDEO_ORIENTATION_90R] = { { { 0, -1, 1 }, { 1, 0, 0 } } },
    [GST_VIDEO_ORIENTATION_180] = { { { -1, 0, 1 }, { 0, -1, 1 } } },
    [GST_VIDEO_ORIENTATION_90L] = { { { 0, 1, 0 }, { -1, 0, 1 } } },
    [GST_VIDEO_ORIENTATION_HORIZ] = { { { -1, 0, 1 }, { 0, 1, 0 } } },
    [GST_VIDEO_ORIENTATION_VERT] = { { { 1, 0, 0 }, { 0, -1, 1 } } },
    [GST_VIDEO_ORIENTATION_UL_LR] = { { { 0, 1, 0 }, { 1, 0, 0 } } },
    [GST_VIDEO_ORIENTATION_UR_LL] = { { { 0, -1, 1 }, { -1, 0, 1 } } },
  };
  GstVideoOrientationMethod direction = get_direction (element);

  if (direction == GST_VIDEO_ORIENTATION_AUTO)
    direction = get_tagged_direction (sinkpad);
  return turns[direction < G_N_ELEMENTS (turns) ? direction : GST_VIDEO_ORIENTATION_IDENTITY];
}

/* A negative margin makes videocrop cut as much as the output's size needs, and makes videobox add
 * a border. */
static GstClvMotion
get_crop (GstElement *element, const Size *in, const Size *out)
{
  const gint cut[] = { in->width - out->width, in->height - out->height };
  gint before[2], after[2];

  g_object_get (element, "left", &before[0], "right", &after[0], "top", &before[1], "bottom",
      &after[1], NULL);
  for (guint axis = 0; axis < 2 && gst_clv_element_is (element, "videocrop"); axis++) {
    if (before[axis] < 0)
      before[axis] = after[axis] < 0 ? cut[axis] / 2 : cut[axis] - after[axis];
  }
  return place ((GstVideoRectangle){ -before[0], -before[1], in->width, in->height }, out);
}

static GstClvMotion
get_composition (GstPad *sinkpad, const Size *in, const Size *out)
{
  GstVideoRectangle to;
  gint keeps_aspect = 0;

  g_object_get (sinkpad, "xpos", &to.x, "ypos", &to.y, "width", &to.w, "height", &to.h, NULL);
  if (to.w <= 0)
    to.w = (gint) lround (in->width * in->pixel_aspect / out->pixel_aspect);
  if (to.h <= 0)
    to.h = in->height;
  if (has_property (sinkpad, "sizing-policy", G_TYPE_ENUM))
    g_object_get (sinkpad, "sizing-policy", &keeps_aspect, NULL);
  return place (keeps_aspect ? fit_between_borders (in, out, to) : to, out);
}

void
gst_clv_element_set_motion (GstElement *element, const GstClvMotion *motion)
{
  g_object_set_qdata_full (
      G_OBJECT (element), MOTION_QUARK, g_memdup2 (motion, sizeof *motion), g_free);
}

static gpointer
copy_motion (gpointer motion, gpointer unused)
{
  return g_memdup2 (motion, sizeof (GstClvMotion));
}

GstClvMotion
gst_clv_element_get_motion (GstElement *element, GstPad *sinkpad)
{
  g_autofree GstClvMotion *own =
      g_object_dup_qdata (G_OBJECT (element), MOTION_QUARK, copy_motion, NULL);
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (element, "src");
  const GType warp_type = g_type_from_name ("GstGeometricTransform");
  gboolean adds_borders = FALSE;
  Size in, out;

  if (own)
    return *own;
  if (!get_size (sinkpad, &in) || !get_size (srcpad, &out))
    return GST_CLV_MOTION_NONE;
  if (warp_type && G_TYPE_CHECK_INSTANCE_TYPE (element, warp_type))
    return (GstClvMotion){ { { 1, 0, 0 }, { 0, 1, 0 } }, TRUE };
  if (gst_clv_element_is (element, "videocrop videobox"))
    return get_crop (element, &in, &out);
  if (GST_IS_VIDEO_AGGREGATOR (element) && has_property (sinkpad, "xpos", G_TYPE_INT))
    return get_composition (sinkpad, &in, &out);
  if (GST_IS_VIDEO_DIRECTION (element))
    return get_turn (element, sinkpad);

  if (has_property (element, "add-borders", G_TYPE_BOOLEAN))
    g_object_get (element, "add-borders", &adds_borders, NULL);
  const GstVideoRectangle whole = { 0, 0, out.width, out.height };
  return place (adds_borders ? fit_between_borders (&in, &out, whole) : whole, &out);
}

typedef struct {
  GstClvMotion motion; /* From the element that was visited last to the start of the walk. */
  GstElement *mover;
  gint width;
  gint height;
} MotionSearch;

static GstClvWalkStep
add_motion (GstElement *element, GstPad *srcpad, gpointer data)
{
  MotionSearch *search = data;
  g_autoptr (GstPad) sinkpad = gst_pad_get_single_internal_link (srcpad);

  if (gst_clv_element_is (element, "clpair"))
    return GST_CLV_WALK_FINISH;

  /* No one map describes a composition of several inputs. */
  GstClvMotion motion = GST_CLV_MOTION_NONE;
  motion.is_warp = GST_IS_VIDEO_AGGREGATOR (element);
  if (sinkpad)
    motion = gst_clv_element_get_motion (element, sinkpad);
  search->motion = gst_clv_motion_compose (search->motion, motion);
  if (!gst_clv_motion_is_plain (&motion, search->width, search->height))
    gst_object_replace ((GstObject **) &search->mover, GST_OBJECT (element));
  return GST_CLV_WALK_ON;
}

GstElement *
gst_clv_neighbours_find_mover (GstPad *sinkpad, gint width, gint height)
{
  MotionSearch search = { GST_CLV_MOTION_NONE, NULL, width, height };

  if (!gst_clv_neighbours_walk (sinkpad, add_motion, &search) ||
      gst_clv_motion_is_plain (&search.motion, width, height))
    gst_clear_object (&search.mover);
  return search.mover;
}
