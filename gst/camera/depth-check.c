/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "depth-check.h"

#include "camera.h"
#include "kernels/camera/survey.h"
#include "survey.cl.h"

/* In metres. No depth camera reaches so far, but millimetres that are taken for metres nearly
 * always do. */
#define MAX_MEDIAN 200
/* A drawn scene may have a few depths that are all round numbers. */
#define MAX_ROUND_LEVELS 16
#define WAS_8_BIT_EVENT "GstClvDepthWas8Bit"

/* An Azure Kinect calls the track IR, but some versions of matroskademux send no track's name. They
 * do send its K4A_IR_MODE. */
static gboolean
marks_infrared (const GstTagList *tags)
{
  const gchar *text = NULL;

  if (gst_tag_list_get_scope (tags) != GST_TAG_SCOPE_STREAM)
    return FALSE;
  for (guint i = 0; gst_tag_list_peek_string_index (tags, GST_TAG_EXTENDED_COMMENT, i, &text);
       i++) {
    if (g_str_has_prefix (text, "K4A_IR_MODE="))
      return TRUE;
  }
  return gst_tag_list_peek_string_index (tags, GST_TAG_TITLE, 0, &text) && g_str_equal (text, "IR");
}

void
gst_clv_depth_check_take_event (GstClvDepthCheck *check, GstEvent *event)
{
  GstTagList *tags = NULL;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    check->is_infrared = check->was_8_bit = FALSE;
    check->scale = 0;
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    gst_event_parse_tag (event, &tags);
    check->is_infrared |= marks_infrared (tags);
  } else if (gst_event_has_name (event, WAS_8_BIT_EVENT)) {
    check->was_8_bit = TRUE;
  }
}

/* Surveys @frame, unless an earlier frame with the same sample type and @scale has had depths. */
static gboolean
look (GstClvDepthCheck *check, const GstClvFrame *frame, gdouble scale, GstClvDepthSurvey *survey,
    GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (check->element);
  const GstClvComponent picture = frame->layout.components[0];
  const cl_int sample = frame->layout.sample;
  const cl_float far_limit = (cl_float) MIN (MAX_MEDIAN / scale, G_MAXFLOAT);

  if (check->scale == scale && check->sample == frame->layout.sample)
    return TRUE;
  if (!gst_clv_kernel_ensure (&check->kernel, engine, survey_cl, "", "survey_rows", error) ||
      !gst_clv_block_reserve (&check->rows, engine, sizeof *survey * picture.height, error))
    return FALSE;

  const GstClvArg args[] = { GST_CLV_READ (frame->block), GST_CLV_WRITE (check->rows),
    GST_CLV_VALUE (picture), GST_CLV_VALUE (sample), GST_CLV_VALUE (far_limit) };
  if (!gst_clv_kernel_run_over (check->kernel, 1, picture.height, args, G_N_ELEMENTS (args), error))
    return FALSE;

  const GstClvDepthSurvey *rows = gst_clv_block_map (check->rows, GST_MAP_READ, error);
  if (!rows)
    return FALSE;
  for (const GstClvDepthSurvey *row = rows; row < rows + picture.height; row++) {
    survey->n_depths += row->n_depths;
    survey->n_far += row->n_far;
    survey->has_non_256 |= row->has_non_256;
    survey->has_non_257 |= row->has_non_257;
    for (guint i = 0; i < G_N_ELEMENTS (row->levels); i++)
      survey->levels[i] |= row->levels[i];
  }
  gst_clv_block_unmap (check->rows);

  check->sample = frame->layout.sample;
  check->scale = survey->n_depths > 0 ? scale : 0;
  return TRUE;
}

/* Converters widen a byte by shifting it or by repeating it. */
static gboolean
is_8_bit (const GstClvDepthSurvey *survey, const GstClvFrame *frame)
{
  guint n_levels = 0;

  for (guint level = 0; level < 256; level++)
    n_levels += survey->levels[level / 32] >> level % 32 & 1;
  return frame->layout.sample != GST_CLV_SAMPLE_F32 && n_levels > MAX_ROUND_LEVELS &&
      !(survey->has_non_256 && survey->has_non_257);
}

gboolean
gst_clv_depth_check_run (
    GstClvDepthCheck *check, const GstClvFrame *frame, gdouble assumed_scale, GError **error)
{
  GstClvDepthSurvey survey = { 0 };

  if (check->is_infrared) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
        "This track is tagged IR: it holds an infrared picture, not depth. In an Azure Kinect's "
        "recording, use the track DEPTH, which is the one before it.");
    return FALSE;
  }
  if (assumed_scale == 0)
    return TRUE;
  if (!look (check, frame, assumed_scale, &survey, error))
    return FALSE;

  if (check->was_8_bit || is_8_bit (&survey, frame)) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE,
        "The frames were an 8-bit picture: all their values are multiples of 256 or of 257. Such a "
        "picture only shows depth. Use the camera's raw 16-bit or float depth or, if the values "
        "are distances, set depth-scale to the metres of one raw unit.");
    return FALSE;
  }
  if (survey.n_far > survey.n_depths / 2) {
    return gst_clv_refuse (error,
        "At %g m a raw unit, most depths are over %d m. Set depth-scale to the metres of one raw "
        "unit: 0.001 for millimetres, or %g if the scene is that far away.",
        assumed_scale, MAX_MEDIAN, assumed_scale);
  }
  return TRUE;
}

gboolean
gst_clv_depth_check_run_for_downstream (
    GstClvDepthCheck *check, const GstClvFrame *frame, GError **error)
{
  GstClvDepthSurvey survey = { 0 };

  if (!gst_clv_depth_check_run (check, frame, 0, error) ||
      (frame->layout.sample != GST_CLV_SAMPLE_F32 && !look (check, frame, 1, &survey, error)))
    return FALSE;
  if (is_8_bit (&survey, frame)) {
    gst_pad_push_event (GST_BASE_TRANSFORM_SRC_PAD (check->element),
        gst_event_new_custom (
            GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty (WAS_8_BIT_EVENT)));
  }
  return TRUE;
}

void
gst_clv_depth_check_clear (GstClvDepthCheck *check)
{
  g_clear_pointer (&check->kernel, gst_clv_kernel_free);
  g_clear_pointer (&check->rows, gst_clv_block_free);
  *check = (GstClvDepthCheck){ check->element };
}
