/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-imagelistsrc
 * @title: imagelistsrc
 * @see_also: multifilesrc, clpair
 *
 * Sends the files that a list names, as TUM's depth.txt and EuRoC's data.csv do, each in one
 * buffer. Buffers have times from 0, and the list's own as a #GstReferenceTimestampMeta.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 imagelistsrc location=rgb.txt ! pngdec ! videoconvert ! autovideosink
 * ]|
 */

#include "imagelistsrc.h"

#include <gst/base/gstpushsrc.h>
#include <gst/base/gsttypefindhelper.h>
#include <string.h>

#include "camera/trajectory.h"
#include "clvision/filter/filter.h"
#include "common/recording-time.h"
#include "image-list.h"

GST_DEBUG_CATEGORY_STATIC (image_list_src_debug);
#define GST_CAT_DEFAULT image_list_src_debug

#define PROP_LOCATION 1

static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

G_DECLARE_FINAL_TYPE (
    GstClvImageListSrc, gst_clv_image_list_src, GST_CLV, IMAGE_LIST_SRC, GstPushSrc)

struct _GstClvImageListSrc {
  GstPushSrc parent;

  gchar *location; /* Under the object lock. */

  gchar *list_name;
  GArray *images;
  GstCaps *reference;
  gint frames, seconds; /* The frame rate. */
  gint64 next;
  const gchar *extension; /* Of the files that the caps describe, or NULL before the first. */
};

G_DEFINE_TYPE (GstClvImageListSrc, gst_clv_image_list_src, GST_TYPE_PUSH_SRC)
GST_ELEMENT_REGISTER_DEFINE (
    imagelistsrc, "imagelistsrc", GST_RANK_NONE, gst_clv_image_list_src_get_type ());

static const GstClvListedImage *
image_at (const GstClvImageListSrc *self, gint64 index)
{
  return &g_array_index (self->images, GstClvListedImage, index);
}

static GstClockTime
start_of (const GstClvImageListSrc *self, gint64 index)
{
  return image_at (self, index)->time - image_at (self, 0)->time;
}

/* The last image lasts as long as the one before it. */
static GstClockTime
duration_of (const GstClvImageListSrc *self, gint64 index)
{
  const gint64 later = MIN (index + 1, self->images->len - 1);

  return later > 0 ? start_of (self, later) - start_of (self, later - 1) : GST_CLOCK_TIME_NONE;
}

/* Elements compute a frame's number from its time and the frame rate. So a list gets a rate only if
 * all its times lie close to that rate's grid. */
static void
find_frame_rate (GstClvImageListSrc *self)
{
  const guint last = self->images->len - 1;
  const GstClockTime step = last > 0 ? (start_of (self, last) + last / 2) / last : 0;

  if (step > 0)
    gst_video_guess_framerate (step, &self->frames, &self->seconds);

  gboolean is_regular = step > 0 && self->frames > 0;
  for (guint i = 1; is_regular && i <= last; i++) {
    const GstClockTime due = gst_util_uint64_scale (i, self->seconds * GST_SECOND, self->frames);

    is_regular = ABS (GST_CLOCK_DIFF (due, start_of (self, i))) <= (GstClockTimeDiff) step / 4;
  }
  if (!is_regular) {
    self->frames = 0;
    self->seconds = 1;
  }
}

static gboolean
stop (GstBaseSrc *source)
{
  GstClvImageListSrc *self = GST_CLV_IMAGE_LIST_SRC (source);

  g_clear_pointer (&self->list_name, g_free);
  g_clear_pointer (&self->images, g_array_unref);
  gst_clear_caps (&self->reference);
  self->extension = NULL;
  return TRUE;
}

static gboolean
start (GstBaseSrc *source)
{
  GstClvImageListSrc *self = GST_CLV_IMAGE_LIST_SRC (source);
  g_autofree gchar *location = NULL;
  g_autoptr (GError) error = NULL;

  g_object_get (self, "location", &location, NULL);
  if (!location || !*location) {
    GST_ELEMENT_ERROR (self, RESOURCE, NOT_FOUND,
        ("Set location to a list with a time and a path on each line."), (NULL));
    return FALSE;
  }

  self->list_name = g_filename_display_name (location);
  self->images = gst_clv_image_list_load (location, &error);
  if (!self->images) {
    gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_ERROR, error->domain, error->code,
        g_strdup_printf ("Cannot use the list %s: %s.", self->list_name, error->message), NULL,
        __FILE__, GST_FUNCTION, __LINE__);
    stop (source);
    return FALSE;
  }

  const guint last = self->images->len - 1;
  self->reference = gst_caps_new_empty_simple (
      gst_clv_is_since_1970 ((gdouble) image_at (self, 0)->time / GST_SECOND)
          ? GST_CLV_UNIX_REFERENCE
          : GST_CLV_RECORDING_REFERENCE);
  self->next = 0;
  find_frame_rate (self);
  GST_INFO_OBJECT (self, "%u files at %d/%d a second", last + 1, self->frames, self->seconds);

  GST_OBJECT_LOCK (self);
  source->segment.duration =
      last > 0 ? start_of (self, last) + duration_of (self, last) : GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
is_seekable (GstBaseSrc *source)
{
  return TRUE;
}

static gint64
count_images_before (const GstClvImageListSrc *self, GstClockTime time)
{
  gint64 low = 0, high = self->images->len;

  while (low < high) {
    const gint64 middle = (low + high) / 2;

    if (start_of (self, middle) < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gboolean
ends_by (const GstClvImageListSrc *self, gint64 index, GstClockTime time)
{
  return start_of (self, index) < time &&
      duration_of (self, index) <= time - start_of (self, index);
}

static gboolean
do_seek (GstBaseSrc *source, GstSegment *segment)
{
  GstClvImageListSrc *self = GST_CLV_IMAGE_LIST_SRC (source);

  segment->time = segment->start;
  self->next = count_images_before (self, segment->position);
  if (segment->rate < 0 || (self->next > 0 && !ends_by (self, self->next - 1, segment->position)))
    self->next--;
  return TRUE;
}

/* create() sets the caps, since only a file's contents tell them. */
static gboolean
negotiate (GstBaseSrc *source)
{
  return TRUE;
}

/* Files of no known type, such as raw frames, take their caps from a filter downstream. */
static gboolean
update_caps (GstClvImageListSrc *self, const GstClvListedImage *image, GstBuffer *file)
{
  const gchar *dot = strrchr (image->path, '.');
  const gchar *extension = dot && !strchr (dot, '/') ? dot + 1 : "";
  GstTypeFindProbability probability = GST_TYPE_FIND_NONE;

  if (g_strcmp0 (extension, self->extension) == 0)
    return TRUE;
  self->extension = extension;

  g_autoptr (GstCaps) found = gst_type_find_helper_for_buffer_with_extension (
      GST_OBJECT (self), file, extension, &probability);
  if (probability < GST_TYPE_FIND_LIKELY)
    return TRUE;

  const gchar *type = gst_structure_get_name (gst_caps_get_structure (found, 0));
  g_autoptr (GstCaps) caps = gst_caps_new_simple (type, "parsed", G_TYPE_BOOLEAN, TRUE, "framerate",
      GST_TYPE_FRACTION, self->frames, self->seconds, NULL);
  GstPad *pad = GST_BASE_SRC_PAD (self);

  if (!gst_pad_is_linked (pad) || gst_pad_peer_query_accept_caps (pad, caps) ||
      GST_PAD_IS_FLUSHING (pad)) {
    gst_base_src_set_caps (GST_BASE_SRC (self), caps);
    return TRUE;
  }
  GST_ELEMENT_ERROR (self, STREAM, WRONG_TYPE,
      ("Cannot use the list %s: line %u: the next element does not take %s at %d/%d frames a "
       "second. Link that type's decoder, or decodebin.",
          self->list_name, image->line, type, self->frames, self->seconds),
      (NULL));
  return FALSE;
}

static GstFlowReturn
create (GstPushSrc *source, GstBuffer **buffer)
{
  GstClvImageListSrc *self = GST_CLV_IMAGE_LIST_SRC (source);
  const GstSegment *segment = &GST_BASE_SRC (self)->segment;
  const gint64 index = self->next;

  if (index < 0 || index >= self->images->len || ends_by (self, index, segment->start) ||
      (start_of (self, index) >= segment->stop && start_of (self, index) > segment->start))
    return GST_FLOW_EOS;

  const GstClvListedImage *image = image_at (self, index);
  g_autoptr (GError) error = NULL;
  g_autofree gchar *bytes = NULL;
  gsize size = 0;

  if (!g_file_get_contents (image->path, &bytes, &size, &error) || size == 0) {
    GST_ELEMENT_ERROR (self, RESOURCE, READ,
        ("Cannot use the list %s: line %u: %s. Restore the file, or take the line out.",
            self->list_name, image->line, error ? error->message : "its file is empty"),
        (NULL));
    return GST_FLOW_ERROR;
  }

  g_autoptr (GstBuffer) file = gst_buffer_new_wrapped (g_steal_pointer (&bytes), size);
  if (!update_caps (self, image, file))
    return GST_FLOW_ERROR;

  GST_BUFFER_PTS (file) = start_of (self, index);
  GST_BUFFER_DURATION (file) = duration_of (self, index);
  GST_BUFFER_OFFSET (file) = index;
  GST_BUFFER_OFFSET_END (file) = index + 1;
  gst_buffer_add_reference_timestamp_meta (
      file, self->reference, image->time, GST_BUFFER_DURATION (file));
  self->next += segment->rate < 0 ? -1 : 1;
  *buffer = g_steal_pointer (&file);
  return GST_FLOW_OK;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClvImageListSrc *self = GST_CLV_IMAGE_LIST_SRC (object);

  GST_OBJECT_LOCK (self);
  g_free (self->location);
  self->location = g_value_dup_string (value);
  GST_OBJECT_UNLOCK (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstClvImageListSrc *self = GST_CLV_IMAGE_LIST_SRC (object);

  GST_OBJECT_LOCK (self);
  g_value_set_string (value, self->location);
  GST_OBJECT_UNLOCK (self);
}

static void
finalize (GObject *object)
{
  g_free (GST_CLV_IMAGE_LIST_SRC (object)->location);
  G_OBJECT_CLASS (gst_clv_image_list_src_parent_class)->finalize (object);
}

static void
gst_clv_image_list_src_class_init (GstClvImageListSrcClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *source_class = GST_BASE_SRC_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (image_list_src_debug, "imagelistsrc", 0, "Source of listed files");
  gst_element_class_set_static_metadata (element_class, "Image list source", "Source/File/Video",
      "Sends the files that a list of times and paths names", GST_CLV_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &src_template);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  source_class->start = start;
  source_class->stop = stop;
  source_class->is_seekable = is_seekable;
  source_class->do_seek = do_seek;
  source_class->negotiate = negotiate;
  GST_PUSH_SRC_CLASS (klass)->create = create;

  g_object_class_install_property (object_class, PROP_LOCATION,
      g_param_spec_string ("location", "Location",
          "A text file with a time and a path on each line, such as TUM's depth.txt", NULL,
          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
}

static void
gst_clv_image_list_src_init (GstClvImageListSrc *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}
