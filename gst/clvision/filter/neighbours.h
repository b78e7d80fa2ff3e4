/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Facts that caps and queries do not give, which an element finds by looking at the elements around
 * it. Call these functions without the object lock of any element. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef enum {
  GST_CLV_WALK_ON,     /* Go on through this element. */
  GST_CLV_WALK_PRUNE,  /* Go no further on this branch, but try the others. */
  GST_CLV_WALK_FINISH, /* End the whole walk. */
} GstClvWalkStep;

/* @pad is the pad of @element that faces the start of the walk. */
typedef GstClvWalkStep (*GstClvVisitor) (GstElement *element, GstPad *pad, gpointer data);

/* Visits the elements upstream of a sink @pad, or downstream of a source @pad: the nearest first,
 * and one branch after the other. Bins are entered and left, but not visited. No walk passes
 * through clpair's companion pad, whose frames are not those of its output. A walk is bounded,
 * since a pipeline can hold a loop. Returns whether @visit finished it. */
gboolean gst_clv_neighbours_walk (GstPad *pad, GstClvVisitor visit, gpointer data);

/* Whether @element was made by one of the factories in @names, which spaces separate. */
gboolean gst_clv_element_is (GstElement *element, const gchar *names);

/* Whether the class in @element's metadata, such as "Codec/Encoder/Image", contains @words. */
gboolean gst_clv_element_has_class (GstElement *element, const gchar *words);

/* Whether @element hands frames on as they are: a queue, a tee, a caps filter, clpair and so on. */
gboolean gst_clv_element_is_plumbing (GstElement *element);

/* The nearest element beyond @pad that was made by one of the factories in @names, or NULL. With
 * @is_direct, only plumbing may lie between. The caller gets a reference. */
GstElement *gst_clv_neighbours_find (GstPad *pad, const gchar *names, gboolean is_direct);

/* Whether gst_clv_neighbours_find() finds an element. */
gboolean gst_clv_neighbours_include (GstPad *pad, const gchar *names, gboolean is_direct);

/* Whether upstream is sending @caps to @sinkpad, and not only trying what is possible. */
gboolean gst_clv_neighbours_are_sending (GstPad *sinkpad, GstCaps *caps);

/* Whether the frames for @sinkpad come from a video decoder, through any other elements. */
gboolean gst_clv_neighbours_include_decoder (GstPad *sinkpad);

/* The matrix by which the RGB on @sinkpad was made from YUV, if the stream named none and GStreamer
 * guessed it. Otherwise GST_VIDEO_COLOR_MATRIX_UNKNOWN. */
GstVideoColorMatrix gst_clv_neighbours_find_assumed_matrix (GstPad *sinkpad);

/* Whether an element upstream of @sinkpad has already turned the picture as its orientation tag
 * asks. @tagged is the tag's direction. videoflip before GStreamer 1.24 passes on a tag that it has
 * applied. */
gboolean gst_clv_neighbours_applied_tag (GstPad *sinkpad, GstVideoOrientationMethod tagged);

/* Whether an orientation tag on @sinkpad holds for the next frame only. jpegparse sends a tag for
 * each picture that has an orientation, but does not withdraw the tag for a picture without one. */
gboolean gst_clv_neighbours_tag_each_picture (GstPad *sinkpad);

/* Where an element puts the pixels of its input. Places are shares of a picture's width and height,
 * so a plain scale is the identity. */
typedef struct {
  gdouble rows[2][3]; /* An affine map. */
  gboolean is_warp;   /* No affine map describes the element. */
  /* The shares cut off the input before the map: left and top, then right and bottom. */
  gdouble cut[2][2];
} GstClvMotion;

#define GST_CLV_MOTION_NONE ((GstClvMotion){ { { 1, 0, 0 }, { 0, 1, 0 } }, FALSE })

/* Replaces a @point, which is x and y, by the place that it moves to. */
void gst_clv_motion_apply (const GstClvMotion *motion, gdouble point[2]);

GstClvMotion gst_clv_motion_compose (GstClvMotion second, GstClvMotion first);

/* Whether no pixel ends more than a pixel from where a plain scale to this size would put it. */
gboolean gst_clv_motion_is_plain (const GstClvMotion *motion, gint width, gint height);

/* Records the @motion of one of our elements, for gst_clv_element_get_motion(). */
void gst_clv_element_set_motion (GstElement *element, const GstClvMotion *motion);

/* The motion that @element applies to the frames of @sinkpad, judged by its current properties and
 * caps. An element that is not known to flip, crop, add borders, compose or warp counts as a plain
 * scale. */
GstClvMotion gst_clv_element_get_motion (GstElement *element, GstPad *sinkpad);

/* Looks at the elements between the nearest clpair and @sinkpad, whose frames have this size. If
 * together they do more than a plain scale, returns a reference to one that moves pixels. Otherwise
 * returns NULL. */
GstElement *gst_clv_neighbours_find_mover (GstPad *sinkpad, gint width, gint height);

G_END_DECLS
