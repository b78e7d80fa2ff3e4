/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "neighbours.h"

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

/* A pad holds its caps event before it pushes it. Queues and ghost pads ask downstream before they
 * take the event. */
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

/* A decoder puts its guess in its caps, so the stream that it reads has the last word. */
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
    /* clconvertscale resets the tags that it applies, so this one is newer. */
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
