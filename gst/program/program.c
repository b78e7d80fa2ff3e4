/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clprogram
 * @title: clprogram
 *
 * Runs your own OpenCL C on each frame: an effect that sees R, G, B and A in any format, or a
 * kernel written for FFmpeg's program_opencl. A program is code, as trusted as the application.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clprogram location=pixelate.cl params="size=16" ! \
 *     videoconvert ! autovideosink
 * ]|
 */

#include "program.h"

#include "clvision/filter/companion.h"
#include "common/mask/detections.h"
#include "common/mask/mask.h"
#include "common/mask/regions.h"
#include "ffmpeg-form.h"
#include "history.h"
#include "hot-swap.h"
#include "negotiation.h"

GST_DEBUG_CATEGORY_STATIC (program_debug);
#define GST_CAT_DEFAULT program_debug

/* Runs where there is no program, but the frame cannot pass as it is. */
#define COPYING_EFFECT \
  "float4 effect (Frame f, int2 at) { return pixel_at (f.input, at * f.input.size / f.size); }"

typedef struct {
  gchar *location;
  gchar *source;
  gchar *params;
  gchar *kernel;
  gdouble controls[4];
  gboolean use_companion;
  gboolean resize;
  GstClvMaskSettings mask;
  /* These rise whenever a property is set, even to the same value, so that a corrected file is read
   * again. */
  guint source_revision;
  guint revision; /* Covers every property that a routine is made from. */
} Settings;

G_DECLARE_FINAL_TYPE (GstClvUserProgram, gst_clv_user_program, GST_CLV, USER_PROGRAM, GstClvFilter)

struct _GstClvUserProgram {
  GstClvFilter parent;

  GstClvSource *source;  /* The latest source, or NULL if it is unreadable. */
  GstClvSource *copying; /* Of COPYING_EFFECT. */
  guint source_revision;
  guint revision;
  GstClvHotSwap swap;
  GstClvMask *mask;
  gint wants_mask;   /* Atomic. Follows the newest settings, which no frame may have used yet. */
  gint wished_alpha; /* Atomic. Whether the effect asked for alpha at the last negotiation. */

  GstClvHistory previous;
  GstClvHistory previous_output;
  /* Converts the input into a first previous output, where their formats differ. */
  GstClvRoutine *converter;
  GstCaps *history_caps[2]; /* Of the sink pad and the source pad. */

  GstClvLayout in;
  GstClvLayout out;
  gboolean has_output_frame; /* Once set, a new program must not hold up the stream. */
  gboolean was_flushed;      /* The first frame after a seek may wait for a new program. */
  guint32 next_number;
  guint32 number;
};

G_DEFINE_TYPE (GstClvUserProgram, gst_clv_user_program, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (
    clprogram, "clprogram", GST_RANK_NONE, gst_clv_user_program_get_type ());

static gboolean
is_set (const gchar *text)
{
  return text && *text;
}

static gboolean
has_program (const Settings *settings)
{
  return is_set (settings->location) || is_set (settings->source);
}

static const gchar *
get_kernel_name (const Settings *settings)
{
  return has_program (settings) && is_set (settings->kernel) ? settings->kernel : NULL;
}

static gboolean
uses_mask (const Settings *settings)
{
  return gst_clv_mask_is_set (&settings->mask) || settings->mask.invert;
}

static void
setting_stored (GstClvFilter *filter, gpointer stored, const GParamSpec *pspec)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);
  Settings *settings = stored;
  const gboolean is_location = g_str_equal (pspec->name, "location");

  if (is_location || g_str_equal (pspec->name, "source")) {
    if (is_set (is_location ? settings->location : settings->source))
      g_clear_pointer (is_location ? &settings->source : &settings->location, g_free);
    settings->source_revision++;
  }
  if (pspec->value_type == G_TYPE_STRING || g_str_equal (pspec->name, "use-companion"))
    settings->revision++;

  /* A mask needs the input's format back. */
  g_atomic_int_set (&self->wants_mask, uses_mask (settings));
  if (uses_mask (settings) && g_atomic_int_compare_and_exchange (&self->wished_alpha, TRUE, FALSE))
    gst_pad_mark_reconfigure (GST_BASE_TRANSFORM_SRC_PAD (self));
}

static gboolean
wants_companion (gconstpointer stored)
{
  const Settings *settings = stored;

  return settings->use_companion || gst_clv_mask_wants_companion (&settings->mask);
}

static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  /* A kernel that is set while playing must not upset caps that the running effect has. */
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SRC_PAD (filter));
  const gboolean is_effect = current || !get_kernel_name (settings);
  GstCaps *mapped =
      gst_clv_program_map_caps (caps, is_effect, ((const Settings *) settings)->resize);

  /* Only a program can make the frames progressive. */
  return is_effect && (current || has_program (settings))
      ? gst_clv_program_allow_deinterlacing (mapped, direction)
      : mapped;
}

static gboolean
read_source (GstClvUserProgram *self, const Settings *settings, GError **error)
{
  if (self->source && self->source_revision == settings->source_revision)
    return TRUE;

  g_clear_pointer (&self->source, gst_clv_source_unref);
  self->source_revision = settings->source_revision;
  if (is_set (settings->location))
    self->source = gst_clv_source_new_from_file (settings->location, error);
  else if (is_set (settings->source))
    self->source = gst_clv_source_new_from_text (settings->source, error);
  else
    self->source = gst_clv_source_ref (self->copying);
  return self->source != NULL;
}

/* An unreadable program has no wishes. configure() reports the error. */
static GstClvOutputWishes
get_wishes (GstClvUserProgram *self, const Settings *settings)
{
  g_autoptr (GError) failure = NULL;

  if (self->has_output_frame)
    return self->swap.running->source->wishes;
  return read_source (self, settings, &failure) ? self->source->wishes : 0;
}

static GstCaps *
fixate_caps (GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (transform);
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);

  /* A kernel in FFmpeg's form converts nothing, and a mask keeps parts of the input. */
  if (direction == GST_PAD_SRC || get_kernel_name (settings) || uses_mask (settings))
    return gst_clv_program_fixate_caps (caps, other);

  const GstClvOutputWishes wishes = get_wishes (self, settings);
  g_atomic_int_set (&self->wished_alpha, (wishes & ~GST_CLV_OUTPUT_PROGRESSIVE) != 0);
  if (!g_atomic_int_get (&self->wants_mask))
    other = gst_clv_program_follow_wishes (caps, other, wishes, settings->use_companion);
  return gst_clv_program_fixate_output (transform->srcpad, caps, other);
}

static gboolean
check_format (GstClvFilter *filter, GstCaps *caps, GError **error)
{
  Settings *settings = gst_clv_filter_copy_caps_settings (filter);
  const gboolean needs_images = get_kernel_name (settings) != NULL;
  GstClvLayout layout;

  gst_clv_filter_free_settings (filter, settings);
  return !needs_images || !gst_clv_layout_from_caps (&layout, caps, NULL) ||
      gst_clv_ffmpeg_form_check_layout (&layout, error);
}

static void
warn_of_unused (GstClvUserProgram *self, const GstClvRoutine *routine, const GArray *given)
{
  for (guint i = 0; i < given->len; i++) {
    const gchar *name = g_array_index (given, GstClvParam, i).name;

    if (!gst_clv_params_find (routine->params, name)) {
      GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
          ("params gives %s, which %s does not use. Check its spelling; a kernel in FFmpeg's form "
           "takes no parameters.",
              name, routine->source->name),
          (NULL));
    }
  }
}

static void
warn_of_failure (GstClvUserProgram *self, const GError *error)
{
  gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_WARNING, error->domain, error->code,
      g_strconcat ("The former program goes on, since the new one fails. ", error->message, NULL),
      NULL, __FILE__, GST_FUNCTION, __LINE__);
}

static gboolean
offer_routine (
    GstClvUserProgram *self, const Settings *settings, const GArray *given, GError **error)
{
  const gboolean is_users = has_program (settings);
  GstClvRoutine *routine = read_source (self, settings, error)
      ? gst_clv_routine_new (gst_clv_filter_get_engine (&self->parent), self->source,
            get_kernel_name (settings), is_users && settings->use_companion, given, error)
      : NULL;

  if (!routine)
    return FALSE;
  GST_DEBUG_OBJECT (self, "%s has %u parameters", routine->source->name, routine->params->len);
  if (is_users)
    warn_of_unused (self, routine, given);
  gst_clv_hot_swap_offer (&self->swap, routine, !self->has_output_frame || !is_users);
  return TRUE;
}

/* Frames must not pass unchanged where a mask asks for a change, not even while a program is built.
 * So a program that replaces the copying effect starts as at a stream's start, and frames wait for
 * it. */
static gboolean
require_program (GstClvUserProgram *self, const Settings *settings, GError **error)
{
  if (!has_program (settings)) {
    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "region, roi-type or matte is set, but there is no program, so those parts would stay as "
        "they are. Set location or source, or blur them with clconvolve.");
    return FALSE;
  }
  if (self->swap.running && self->swap.running->source == self->copying) {
    gst_clv_hot_swap_clear (&self->swap);
    self->has_output_frame = FALSE;
  }
  return TRUE;
}

static void
forget_history (GstClvUserProgram *self)
{
  self->previous.is_valid = self->previous_output.is_valid = FALSE;
}

static void
forget_history_of_other_caps (GstClvUserProgram *self)
{
  GstPad *const pads[] = { self->parent.parent.sinkpad, self->parent.parent.srcpad };

  for (guint i = 0; i < G_N_ELEMENTS (pads); i++) {
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pads[i]);

    if (!caps || !self->history_caps[i] || !gst_caps_is_equal (caps, self->history_caps[i]))
      forget_history (self);
    gst_caps_replace (&self->history_caps[i], caps);
  }
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  if (gst_clv_mask_is_set (&settings->mask) && !require_program (self, settings, error))
    return FALSE;

  GstClvRoutine *running = self->swap.running;
  self->in = *in;
  self->out = *out;
  forget_history_of_other_caps (self);
  if (!gst_clv_mask_configure (&self->mask, filter, &settings->mask, in, out, error) ||
      !gst_clv_mask_build (self->mask, error))
    return FALSE;
  if (running && self->revision == settings->revision)
    return TRUE;

  g_autoptr (GArray) given = gst_clv_params_new ();
  g_autoptr (GError) failure = NULL;
  if (!gst_clv_params_parse (given, settings->params, "params", error))
    return FALSE;
  if (running)
    gst_clv_routine_set_values (running, given);
  if (!offer_routine (self, settings, given, self->has_output_frame ? &failure : error)) {
    if (!failure)
      return FALSE;
    gst_clv_hot_swap_withdraw (&self->swap);
    warn_of_failure (self, failure);
  }
  self->revision = settings->revision;
  return TRUE;
}

static gboolean
refuse_missing_companion (GError **error)
{
  g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED,
      "The frame has no companion for the program. Keep use-companion=true, and put clpair before "
      "this element, with the second stream on its companion pad.");
  return FALSE;
}

static gboolean
advance_swap (GstClvUserProgram *self, GstBuffer *buffer, GError **error)
{
  const GstClvRoutine *waiting = gst_clv_hot_swap_get_waiting (&self->swap);
  GstClvLayouts layouts = { &self->in, NULL, &self->out };
  GstClvLayout companion;

  if (!waiting)
    return TRUE;
  if (waiting->reads_companion) {
    GstSample *sample = gst_clv_companion_peek (buffer);

    if (!(sample ? gst_clv_layout_from_caps (&companion, gst_sample_get_caps (sample), error)
                 : refuse_missing_companion (error))) {
      gst_clv_hot_swap_withdraw (&self->swap);
      return FALSE;
    }
    layouts.companion = &companion;
  }
  return gst_clv_hot_swap_advance (&self->swap, &layouts, self->was_flushed, error);
}

static gboolean
moves_pixels (GstClvFilter *filter)
{
  const GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);

  return self->in.width != self->out.width || self->in.height != self->out.height;
}

static gboolean
keeps_caps (GstClvUserProgram *self)
{
  const GstClvLayout *in = &self->in, *out = &self->out;

  return !moves_pixels (&self->parent) && in->video.finfo == out->video.finfo &&
      in->n_components == out->n_components && in->n_fields == out->n_fields &&
      in->video.colorimetry.matrix == out->video.colorimetry.matrix &&
      in->video.colorimetry.range == out->video.colorimetry.range;
}

static gboolean
skips (GstClvFilter *filter, GstBuffer *buffer)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);

  return self->swap.running->source == self->copying && keeps_caps (self);
}

static gboolean
begin_frame (GstClvFilter *filter, GstBuffer *buffer, GError **error)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  g_autoptr (GError) failure = NULL;

  self->number = self->next_number++;
  if (!advance_swap (self, buffer, &failure))
    warn_of_failure (self, failure);
  self->was_flushed = FALSE;

  const GstClvRoutine *routine = self->swap.running;
  if (!routine->reads_previous)
    gst_clv_history_clear (&self->previous);
  if (!routine->reads_previous_output)
    gst_clv_history_clear (&self->previous_output);
  gst_clv_filter_set_needs_every_frame (filter,
      routine->reads_previous || routine->reads_previous_output ||
          gst_clv_regions_get_hold (&settings->mask) > 0);
  self->has_output_frame |= skips (filter, buffer);
  return TRUE;
}

static ClvFrameVariables
get_frame_variables (GstClvUserProgram *self, GstBuffer *buffer)
{
  const Settings *settings = gst_clv_filter_get_settings (&self->parent);
  const GstSegment *segment = &GST_BASE_TRANSFORM (self)->segment;
  const GstVideoInfo *video = &self->in.video;
  const gboolean is_interlaced = self->in.n_fields == 2 &&
      (video->interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED ||
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER (video);
  ClvFrameVariables variables = {
    .number = (cl_int) self->number,
    .is_interlaced = is_interlaced,
    .is_top_field_first = is_interlaced &&
        (order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
            GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_TFF)),
  };
  guint64 time = GST_BUFFER_PTS (buffer);
  gint sign = GST_CLOCK_TIME_IS_VALID (time);

  if (sign && segment->format == GST_FORMAT_TIME)
    sign = gst_segment_to_stream_time_full (segment, GST_FORMAT_TIME, time, &time);
  if (sign)
    variables.time = (cl_float) (sign * (gdouble) time / GST_SECOND);
  for (guint i = 0; i < G_N_ELEMENTS (variables.controls); i++)
    variables.controls[i] = (cl_float) settings->controls[i];
  return variables;
}

static gboolean
have_same_format (const GstClvLayout *a, const GstClvLayout *b)
{
  g_autoptr (GString) of_a = g_string_new (NULL);
  g_autoptr (GString) of_b = g_string_new (NULL);

  gst_clv_picture_define (a, "", of_a);
  gst_clv_picture_define (b, "", of_b);
  return g_string_equal (of_a, of_b);
}

/* Without an earlier frame, the input stands in. A kernel is built to read the previous output in
 * the output's format, so the input may have to be converted. */
static gboolean
add_history (GstClvUserProgram *self, GstClvInvocation *call, GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (&self->parent);

  if (self->swap.running->reads_previous_output && !self->previous_output.is_valid &&
      !have_same_format (&call->in->layout, &call->out->layout)) {
    g_autoptr (GArray) no_params = gst_clv_params_new ();

    if (!self->converter)
      self->converter = gst_clv_routine_new (engine, self->copying, NULL, FALSE, no_params, error);
    if (!self->converter ||
        !gst_clv_routine_run (
            self->converter, &(GstClvInvocation){ call->in, NULL, call->out }, error) ||
        !gst_clv_history_keep (&self->previous_output, engine, call->out, error))
      return FALSE;
  }
  call->previous = self->previous.is_valid ? &self->previous.frame : call->in;
  call->previous_output = self->previous_output.is_valid ? &self->previous_output.frame : call->in;
  return TRUE;
}

static gboolean
keep_history (GstClvUserProgram *self, const GstClvInvocation *call, GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (&self->parent);
  const GstClvRoutine *routine = self->swap.running;

  return (!routine->reads_previous ||
             gst_clv_history_keep (&self->previous, engine, call->in, error)) &&
      (!routine->reads_previous_output ||
          gst_clv_history_keep (&self->previous_output, engine, call->out, error));
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);
  GstClvRoutine *routine = self->swap.running;
  GstClvInvocation call = { in, routine->reads_companion ? companion : NULL, out,
    .variables = get_frame_variables (self, in->buffer) };

  if ((routine->reads_companion && !companion && !refuse_missing_companion (error)) ||
      !gst_clv_mask_begin_frame (self->mask, in, companion, error) ||
      !add_history (self, &call, error) || !gst_clv_routine_run (routine, &call, error) ||
      !gst_clv_mask_blend (self->mask, in, out, error) || !keep_history (self, &call, error))
    return GST_FLOW_ERROR;
  if (self->in.n_fields > self->out.n_fields) {
    GST_BUFFER_FLAG_UNSET (out->buffer,
        GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |
            GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  }
  self->has_output_frame = TRUE;
  return GST_FLOW_OK;
}

static void
release (GstClvFilter *filter)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);

  gst_clv_hot_swap_clear (&self->swap);
  g_clear_pointer (&self->converter, gst_clv_routine_free);
  gst_clv_history_clear (&self->previous);
  gst_clv_history_clear (&self->previous_output);
  for (guint i = 0; i < G_N_ELEMENTS (self->history_caps); i++)
    gst_clear_caps (&self->history_caps[i]);
  g_clear_pointer (&self->mask, gst_clv_mask_free);
  g_clear_pointer (&self->source, gst_clv_source_unref);
  self->has_output_frame = self->was_flushed = FALSE;
  self->next_number = 0;
}

static void
flush (GstClvFilter *filter)
{
  GstClvUserProgram *self = GST_CLV_USER_PROGRAM (filter);

  forget_history (self);
  self->was_flushed = TRUE;
  self->next_number = 0;
}

static void
gst_clv_user_program_finalize (GObject *object)
{
  gst_clv_source_unref (GST_CLV_USER_PROGRAM (object)->copying);
  G_OBJECT_CLASS (gst_clv_user_program_parent_class)->finalize (object);
}

static void
add_settings (GstClvFilterClass *klass)
{
  static const gchar *const controls[][3] = {
    { "a", "A", "A number for animation, which an effect reads as f.a" },
    { "b", "B", "A number for animation, which an effect reads as f.b" },
    { "c", "C", "A number for animation, which an effect reads as f.c" },
    { "d", "D", "A number for animation, which an effect reads as f.d" },
  };

#define ADD(field, pspec) \
  gst_clv_filter_class_add_setting (klass, pspec, G_STRUCT_OFFSET (Settings, field))
  ADD (location,
      g_param_spec_string ("location", "Location",
          "The file of OpenCL C, or the name of a shipped effect such as overlay.cl. Setting it "
          "reads the file again, and unsets source",
          NULL, GST_CLV_PARAM_SETTING));
  ADD (source,
      g_param_spec_string ("source", "Source", "The OpenCL C itself. Setting it unsets location",
          NULL, GST_CLV_PARAM_SETTING));
  ADD (params,
      g_param_spec_string ("params", "Parameters",
          "What an effect reads as f.params.NAME, such as \"size=16, tint=<1,0.5,0>\". New values "
          "compile nothing",
          NULL, GST_CLV_PARAM_SETTING));
  ADD (kernel,
      g_param_spec_string ("kernel", "Kernel",
          "The name of a kernel with the arguments of FFmpeg's program_opencl, to run on each "
          "plane in place of an effect",
          NULL, GST_CLV_PARAM_SETTING));
  ADD (use_companion,
      g_param_spec_boolean ("use-companion", "Use companion",
          "Take clpair's companion, as f.companion or as a kernel's fourth argument", FALSE,
          GST_CLV_PARAM_SETTING));
  ADD (resize,
      g_param_spec_boolean ("resize", "Resize",
          "Let downstream choose another size than the input's", FALSE,
          GST_CLV_PARAM_SETTING | GST_CLV_PARAM_CHANGES_CAPS));
#undef ADD
  gst_clv_mask_add_settings (klass, G_STRUCT_OFFSET (Settings, mask), FALSE);
  for (gsize i = 0; i < G_N_ELEMENTS (controls); i++) {
    gst_clv_filter_class_add_setting (klass,
        g_param_spec_double (controls[i][0], controls[i][1], controls[i][2], -G_MAXFLOAT,
            G_MAXFLOAT, 0, GST_CLV_PARAM_SETTING),
        G_STRUCT_OFFSET (Settings, controls) + i * sizeof (gdouble));
  }
}

static void
gst_clv_user_program_class_init (GstClvUserProgramClass *klass)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_PROGRAM_CAPS));
  static GstStaticPadTemplate src = GST_STATIC_PAD_TEMPLATE (
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_PROGRAM_CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (program_debug, "clprogram", 0, "Users' OpenCL programs");
  gst_element_class_set_static_metadata (element_class, "OpenCL program", "Filter/Effect/Video",
      "Runs your own OpenCL C on pictures and arrays", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  G_OBJECT_CLASS (klass)->finalize = gst_clv_user_program_finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->fixate_caps = fixate_caps;
  filter_class->settings_size = sizeof (Settings);
  filter_class->companion_caps = GST_CLV_PROGRAM_CAPS;
  filter_class->setting_stored = setting_stored;
  filter_class->wants_companion = wants_companion;
  filter_class->map_caps = map_caps;
  filter_class->check_format = check_format;
  filter_class->configure = configure;
  filter_class->moves_pixels = moves_pixels;
  filter_class->begin_frame = begin_frame;
  filter_class->skips = skips;
  filter_class->process = process;
  filter_class->flush = flush;
  filter_class->release = release;
  add_settings (filter_class);
}

static void
gst_clv_user_program_init (GstClvUserProgram *self)
{
  self->copying = gst_clv_source_new_from_text (COPYING_EFFECT, NULL);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
  gst_clv_detections_watch (GST_ELEMENT (self));
}
