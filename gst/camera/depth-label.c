/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "depth-label.h"

#include "camera.h"
#include "clvision/filter/neighbours.h"

#define EVENT_NAME "GstClvDepthLabel"
#define SENDERS "cldepthalign cldepthtrack"

static GstClvDepthLabel *
label_ref (GstClvDepthLabel *label)
{
  return g_atomic_rc_box_acquire (label);
}

GType gst_clv_depth_label_get_type (void);
G_DEFINE_BOXED_TYPE (GstClvDepthLabel, gst_clv_depth_label, label_ref, gst_clv_depth_label_unref)

GstClvDepthLabel *
gst_clv_depth_label_new (const GstClvCamera *camera, const GstClvLayout *layout)
{
  GstClvDepthLabel *label = g_atomic_rc_box_new0 (GstClvDepthLabel);

  label->camera = *camera;
  label->uncropped_width = label->width = layout->width;
  label->height = layout->height;
  label->is_float = layout->sample == GST_CLV_SAMPLE_F32;
  return label;
}

static void
label_clear (gpointer label)
{
  gst_clv_camera_file_clear (&((GstClvDepthLabel *) label)->file);
}

void
gst_clv_depth_label_unref (GstClvDepthLabel *label)
{
  g_atomic_rc_box_release_full (label, label_clear);
}

void
gst_clv_depth_label_send (GstClvDepthLabel *label, GstPad *srcpad)
{
  gst_pad_push_event (srcpad,
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
          gst_structure_new (EVENT_NAME, "label", gst_clv_depth_label_get_type (), label, NULL)));
}

GstClvDepthLabel *
gst_clv_depth_label_parse (GstEvent *event)
{
  GstClvDepthLabel *label = NULL;

  if (gst_event_has_name (event, EVENT_NAME))
    gst_structure_get (
        gst_event_get_structure (event), "label", gst_clv_depth_label_get_type (), &label, NULL);
  return label;
}

typedef struct {
  const GstClvLayout *layout;
  GstElement *mover;
} Search;

static GstClvWalkStep
find_mover (GstElement *element, GstPad *srcpad, gpointer data)
{
  Search *search = data;

  if (gst_clv_element_is (element, SENDERS))
    return GST_CLV_WALK_FINISH;

  g_autoptr (GstPad) sinkpad = gst_pad_get_single_internal_link (srcpad);
  if (sinkpad) {
    const GstClvMotion motion = gst_clv_element_get_motion (element, sinkpad);

    if (!gst_clv_motion_is_plain (&motion, search->layout->width, search->layout->height))
      gst_object_replace ((GstObject **) &search->mover, GST_OBJECT (element));
  }
  return GST_CLV_WALK_ON;
}

gboolean
gst_clv_depth_label_check_way (GstPad *sinkpad, const GstClvLayout *layout, GError **error)
{
  Search search = { layout, NULL };

  gst_clv_neighbours_walk (sinkpad, find_mover, &search);

  g_autoptr (GstElement) mover = search.mover;
  g_autofree gchar *name = mover ? gst_element_get_name (mover) : NULL;
  return !mover ||
      gst_clv_refuse (error,
          "The camera of the depth element upstream does not fit these frames, because %s crops, "
          "turns or borders them. Put that before the first depth element, or set this element's "
          "own camera and depth-scale.",
          name);
}
