/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-clconvertscale
 * @title: clconvertscale
 *
 * Crops, turns, scales and converts pictures and arrays in one pass, to what downstream asks for.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc num-buffers=1 ! clconvertscale method=lanczos ! \
 *     video/x-raw,height=120 ! pngenc ! filesink location=small.png
 * ]|
 */

#include "convertscale.h"

#include "clvision/filter/adapter.h"
#include "clvision/filter/filter.h"
#include "clvision/filter/neighbours.h"
#include "common/caps.h"
#include "common/output-caps.h"
#include "metas.h"
#include "negotiation.h"
#include "scaler.h"

GST_DEBUG_CATEGORY (gst_clv_convert_scale_debug);
#define GST_CAT_DEFAULT gst_clv_convert_scale_debug

#define METHOD_AUTO (GST_CLV_SCALE_LANCZOS + 1)

typedef struct {
  gint method; /* A GstClvScaleMethod, or METHOD_AUTO. */
  GArray *crop;
  GstVideoOrientationMethod direction;
  gboolean adds_borders;
  gdouble min;
  gdouble max;
  GArray *means;
  GArray *stds;
  guint border_color;
  GstClvToneMapping tone_mapping;
  gdouble peak;
} Settings;

#define GST_TYPE_CLV_CONVERT_SCALE (gst_clv_convert_scale_get_type ())
G_DECLARE_FINAL_TYPE (
    GstClvConvertScale, gst_clv_convert_scale, GST_CLV, CONVERT_SCALE, GstClvFilter)

struct _GstClvConvertScale {
  GstClvFilter parent;

  /* What the orientation tags say, by GstTagScope; `auto` where there is none. */
  GstVideoOrientationMethod tagged[2];
  gint n_tagged_frames;     /* How many more frames the stream's tag holds for; -1 for all. */
  gdouble pixel_aspects[2]; /* Of the input and the output; 0 before the first frame. */
  GstClvGeometry shown;     /* A copy for navigation events, under the object lock. */

  GstClvConversion conversion;
  GstClvScaler *scaler;
  gint prepared_fields; /* The n_fields that the scaler is prepared for, or 0. */
};

G_DEFINE_TYPE_WITH_CODE (GstClvConvertScale, gst_clv_convert_scale, GST_TYPE_CLV_FILTER,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (
    clconvertscale, "clconvertscale", GST_RANK_NONE, GST_TYPE_CLV_CONVERT_SCALE);

static const Settings *
get_settings (GstClvConvertScale *self)
{
  return gst_clv_filter_get_settings (GST_CLV_FILTER (self));
}

static GstClvOrientation
get_orientation (GstClvConvertScale *self)
{
  GstVideoOrientationMethod direction = get_settings (self)->direction;

  for (guint scope = 0; scope < 2 && direction == GST_VIDEO_ORIENTATION_AUTO; scope++)
    direction = self->tagged[scope];
  return gst_clv_orientation_from_direction (direction);
}

static GstCaps *
gst_clv_convert_scale_map_caps (
    GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer data)
{
  const Settings *settings = data;

  /* Upstream is offered downstream's size first, which saves scaling. The output's size is chosen
   * when the caps are fixated. */
  return gst_clv_scale_caps_transform (caps,
      direction == GST_PAD_SRC && settings->crop->len == 0 &&
          !gst_clv_orientation_from_direction (settings->direction).transposes);
}

/* Takes @caps, and narrows them to arrays of @count channels if they have any. So three values of
 * `mean` choose three channels. */
static GstCaps *
prefer_channels (GstCaps *caps, guint count)
{
  g_autoptr (GstCaps) all = caps;
  g_autofree gchar *filter = g_strdup_printf ("video/x-raw; video/x-array, channels=%u", count);
  g_autoptr (GstCaps) fitting = count > 1 ? gst_clv_caps_narrow (all, filter) : NULL;

  return fitting && !gst_caps_is_empty (fitting) ? g_steal_pointer (&fitting)
                                                 : g_steal_pointer (&all);
}

static GstCaps *
gst_clv_convert_scale_fixate_caps (
    GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstClvConvertScale *self = GST_CLV_CONVERT_SCALE (transform);
  const Settings *settings = get_settings (self);
  GstClvGeometry geometry = { .orientation = get_orientation (self) };
  GstClvLayout in;

  if (gst_caps_is_empty (other))
    return other;
  if (direction != GST_PAD_SINK || !gst_clv_layout_from_caps (&in, caps, NULL))
    return gst_caps_fixate (other);

  /* A wrong crop gets its error at the first frame. */
  gst_clv_crop_from_numbers (geometry.crop, settings->crop, in.width, in.height, NULL);
  other = prefer_channels (other, MAX (settings->means->len, settings->stds->len));

  GstCaps *chosen = gst_clv_scale_caps_fixate (transform->srcpad, caps, &geometry,
      settings->tone_mapping != GST_CLV_TONE_MAPPING_NONE, other);
  if (settings->crop->len > 0)
    gst_clv_scale_caps_keep_pixel_aspect (chosen, transform->srcpad, other);
  GST_DEBUG_OBJECT (self, "%" GST_PTR_FORMAT " becomes %" GST_PTR_FORMAT, caps, chosen);
  gst_caps_unref (other);
  return chosen;
}

/* Completes the geometry with the orientation and the borders. Its crop is set already. */
static void
place_picture (GstClvConvertScale *self)
{
  const GstClvConversion *conversion = &self->conversion;
  GstClvGeometry *geometry = &self->conversion.geometry;

  geometry->orientation = get_orientation (self);
  geometry->picture[0] = (GstClvRange){ 0, conversion->out.width };
  geometry->picture[1] = (GstClvRange){ 0, conversion->out.height };
  if (get_settings (self)->adds_borders) {
    const gdouble aspect = gst_clv_geometry_get_aspect (geometry, self->pixel_aspects[0]);

    gst_clv_geometry_add_borders (geometry, aspect / self->pixel_aspects[1],
        conversion->in.n_fields, get_settings (self)->crop->len > 0);
  }
  self->prepared_fields = 0;

  GST_OBJECT_LOCK (self);
  self->shown = *geometry;
  GST_OBJECT_UNLOCK (self);

  const GstClvMotion motion = gst_clv_conversion_get_motion (conversion);
  gst_clv_element_set_motion (GST_ELEMENT (self), &motion);
}

static void
set_tagged (GstClvConvertScale *self, GstTagScope scope, GstVideoOrientationMethod direction)
{
  if (self->tagged[scope] == direction)
    return;

  self->tagged[scope] = direction;
  if (get_settings (self)->direction != GST_VIDEO_ORIENTATION_AUTO)
    return;

  gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
  /* If the caps stay as they are, configure() is not called again. */
  if (self->pixel_aspects[0] > 0)
    place_picture (self);
}

/* Takes @event, and returns the event to send on. Its orientation tag is cleared if `auto` turns
 * the picture, so that nobody turns it again. */
static GstEvent *
follow_tags (GstClvConvertScale *self, GstEvent *event)
{
  GstVideoOrientationMethod direction, setting;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);

  const GstTagScope scope = gst_tag_list_get_scope (tags);
  if (!gst_video_orientation_from_tag (tags, &direction)) {
    /* A stream's tags replace its earlier ones, as for each picture of a series. */
    if (scope == GST_TAG_SCOPE_STREAM)
      set_tagged (self, scope, GST_VIDEO_ORIENTATION_AUTO);
    return event;
  }

  if (gst_clv_neighbours_applied_tag (GST_BASE_TRANSFORM_SINK_PAD (self), direction))
    direction = GST_VIDEO_ORIENTATION_IDENTITY;
  set_tagged (self, scope, direction);
  if (scope == GST_TAG_SCOPE_STREAM) {
    self->n_tagged_frames =
        gst_clv_neighbours_tag_each_picture (GST_BASE_TRANSFORM_SINK_PAD (self)) ? 1 : -1;
  }
  g_object_get (self, "video-direction", &setting, NULL);
  if (setting != GST_VIDEO_ORIENTATION_AUTO)
    return event;

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  gst_event_unref (event);
  return gst_event_new_tag (tags);
}

static gboolean
gst_clv_convert_scale_sink_event (GstBaseTransform *transform, GstEvent *event)
{
  GstClvConvertScale *self = GST_CLV_CONVERT_SCALE (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG) {
    event = follow_tags (self, event);
  } else if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START) {
    set_tagged (self, GST_TAG_SCOPE_STREAM, GST_VIDEO_ORIENTATION_AUTO);
    set_tagged (self, GST_TAG_SCOPE_GLOBAL, GST_VIDEO_ORIENTATION_AUTO);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_clv_convert_scale_parent_class)
      ->sink_event (transform, event);
}

static GstFlowReturn
gst_clv_convert_scale_submit_input_buffer (
    GstBaseTransform *transform, gboolean is_discont, GstBuffer *buffer)
{
  GstClvConvertScale *self = GST_CLV_CONVERT_SCALE (transform);

  if (self->n_tagged_frames == 0)
    set_tagged (self, GST_TAG_SCOPE_STREAM, GST_VIDEO_ORIENTATION_AUTO);
  self->n_tagged_frames -= self->n_tagged_frames > 0;
  return GST_BASE_TRANSFORM_CLASS (gst_clv_convert_scale_parent_class)
      ->submit_input_buffer (transform, is_discont, buffer);
}

/* Upstream gets a pointer's position in its own pixels. */
static gboolean
gst_clv_convert_scale_src_event (GstBaseTransform *transform, GstEvent *event)
{
  gdouble point[2];

  GST_OBJECT_LOCK (transform);
  const GstClvGeometry geometry = GST_CLV_CONVERT_SCALE (transform)->shown;
  GST_OBJECT_UNLOCK (transform);

  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION && geometry.crop[0].length > 0 &&
      gst_navigation_event_get_coordinates (event, &point[0], &point[1])) {
    gst_clv_geometry_move_point_back (&geometry, point);
    event = gst_event_make_writable (event);
    gst_navigation_event_set_coordinates (event, point[0], point[1]);
  }
  return GST_BASE_TRANSFORM_CLASS (gst_clv_convert_scale_parent_class)
      ->src_event (transform, event);
}

static gboolean
check_settings (const Settings *settings, GError **error)
{
  if (settings->direction == GST_VIDEO_ORIENTATION_CUSTOM) {
    g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "video-direction=custom names no direction. Choose a flip, a turn, identity or auto.");
    return FALSE;
  }
  if ((gfloat) settings->min == (gfloat) settings->max) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "min and max are both %g. Set them to the numbers that stand for black and for white.",
        settings->min);
    return FALSE;
  }
  for (guint i = 0; i < settings->stds->len; i++) {
    if ((gfloat) g_array_index (settings->stds, gdouble, i) == 0) {
      g_set_error_literal (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
          "std has a 0, and nothing can be divided by that. Give the standard deviations that the "
          "network was trained with, or <1> for none.");
      return FALSE;
    }
  }
  return TRUE;
}

static gdouble
get_pixel_aspect (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return caps ? gst_clv_get_pixel_aspect (gst_caps_get_structure (caps, 0)) : 1;
}

/* Fills @values from the @numbers of the property @name, which only an output array takes. */
static gboolean
spread_over_channels (const GArray *numbers, const gchar *name, gdouble usual,
    const GstClvLayout *out, gdouble values[4], GError **error)
{
  const guint count = out->kind == GST_CLV_KIND_ARRAY ? numbers->len : 0;

  if (count > 1 && count != out->n_components) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
        "%s has %u numbers, but the array has %u channels. Give one number, or one for each "
        "channel.",
        name, count, out->n_components);
    return FALSE;
  }
  for (guint c = 0; c < 4; c++)
    values[c] = count ? g_array_index (numbers, gdouble, MIN (c, count - 1)) : usual;
  return TRUE;
}

/* A filter would mix near and far depths, and holes, into points where nothing is. */
static GstClvScaleMethod
choose_method (GstClvConvertScale *self)
{
  const gint method = get_settings (self)->method;

  if (method != METHOD_AUTO)
    return (GstClvScaleMethod) method;
  return gst_clv_readers_find (GST_BASE_TRANSFORM_SRC_PAD (self)).takes_depth
      ? GST_CLV_SCALE_NEAREST
      : GST_CLV_SCALE_BICUBIC;
}

static gboolean
gst_clv_convert_scale_configure (
    GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvConvertScale *self = GST_CLV_CONVERT_SCALE (filter);
  const Settings *settings = get_settings (self);
  GstClvConversion *conversion = &self->conversion;
  GstClvColorSettings colors = { settings->min, settings->max, .border = settings->border_color };

  *conversion = (GstClvConversion){ *in, *out, .method = choose_method (self) };
  if (!check_settings (settings, error) ||
      !spread_over_channels (settings->means, "mean", 0, out, colors.means, error) ||
      !spread_over_channels (settings->stds, "std", 1, out, colors.stds, error) ||
      !gst_clv_crop_from_numbers (
          conversion->geometry.crop, settings->crop, in->width, in->height, error))
    return FALSE;

  g_autoptr (GstCaps) in_caps = gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (self));
  conversion->light =
      gst_clv_light_change_new (in, in_caps, out, settings->tone_mapping, settings->peak);
  conversion->colors = gst_clv_color_map_new (in, out, &colors, conversion->light.is_needed);
  self->pixel_aspects[0] = get_pixel_aspect (GST_BASE_TRANSFORM_SINK_PAD (self));
  self->pixel_aspects[1] = get_pixel_aspect (GST_BASE_TRANSFORM_SRC_PAD (self));
  place_picture (self);
  return TRUE;
}

static gboolean
gst_clv_convert_scale_moves_pixels (GstClvFilter *filter)
{
  return gst_clv_conversion_moves_pixels (&GST_CLV_CONVERT_SCALE (filter)->conversion);
}

static gboolean
gst_clv_convert_scale_skips (GstClvFilter *filter, GstBuffer *buffer)
{
  return gst_clv_conversion_changes_nothing (&GST_CLV_CONVERT_SCALE (filter)->conversion);
}

static gboolean
gst_clv_convert_scale_transform_meta (
    GstBaseTransform *transform, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  const GstClvConversion *conversion = &GST_CLV_CONVERT_SCALE (transform)->conversion;

  /* HDR's metas describe light that the output no longer has. */
  if (conversion->light.is_needed && strstr (g_type_name (meta->info->api), "HDR"))
    return FALSE;
  if (gst_clv_conversion_moves_pixels (conversion) &&
      gst_clv_move_meta (conversion, output, meta, input))
    return FALSE;
  return GST_BASE_TRANSFORM_CLASS (gst_clv_convert_scale_parent_class)
      ->transform_meta (transform, output, meta, input);
}

/* The scaler is prepared for a frame and not in configure(), since frames that pass through need no
 * kernel, and mixed video has both progressive and interlaced frames. */
static gboolean
prepare (GstClvConvertScale *self, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvConversion conversion = self->conversion;

  if (in->n_fields == 2 && conversion.geometry.orientation.transposes) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Cannot give interlaced video a quarter turn: its fields would become columns. Put "
        "deinterlace before this element, or change video-direction.");
    return FALSE;
  }
  if (!self->scaler)
    self->scaler = gst_clv_scaler_new (gst_clv_filter_get_engine (GST_CLV_FILTER (self)));

  conversion.in = *in;
  conversion.out = *out;
  if (!gst_clv_scaler_prepare (self->scaler, &conversion, error))
    return FALSE;
  self->prepared_fields = in->n_fields;
  return TRUE;
}

static GstFlowReturn
gst_clv_convert_scale_process (GstClvFilter *filter, const GstClvFrame *in,
    const GstClvFrame *companion, GstClvFrame *out, GError **error)
{
  GstClvConvertScale *self = GST_CLV_CONVERT_SCALE (filter);
  const gboolean is_prepared = self->prepared_fields == in->layout.n_fields &&
      gst_clv_scaler_takes (self->scaler, &in->layout, &out->layout);

  if (!is_prepared && !prepare (self, &in->layout, &out->layout, error))
    return GST_FLOW_ERROR;
  return gst_clv_flow (gst_clv_scaler_run (self->scaler, in, out, error));
}

static void
gst_clv_convert_scale_release (GstClvFilter *filter)
{
  GstClvConvertScale *self = GST_CLV_CONVERT_SCALE (filter);

  g_clear_pointer (&self->scaler, gst_clv_scaler_free);
  self->tagged[GST_TAG_SCOPE_STREAM] = self->tagged[GST_TAG_SCOPE_GLOBAL] =
      GST_VIDEO_ORIENTATION_AUTO;
}

static void
add_settings (GstClvFilterClass *klass)
{
  static const GEnumValue methods[] = {
    { GST_CLV_SCALE_NEAREST, "The nearest sample", "nearest" },
    { GST_CLV_SCALE_BILINEAR, "A triangle", "bilinear" },
    { GST_CLV_SCALE_BICUBIC, "The Catmull-Rom cubic", "bicubic" },
    { GST_CLV_SCALE_LANCZOS, "Lanczos with three lobes", "lanczos" },
    { METHOD_AUTO, "Nearest for a depth element downstream, and otherwise bicubic", "auto" },
    { 0 },
  };
  GParamSpec *crop = gst_clv_param_spec_doubles (
      "crop", "Crop", "<x,y,width,height> of the input, taken first; empty for all of it");

  crop->flags |= GST_CLV_PARAM_CHANGES_CAPS;
  gst_clv_filter_class_add_setting (klass, crop, G_STRUCT_OFFSET (Settings, crop));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("method", "Method", "The filter; all but nearest widen when shrinking",
          gst_clv_register_enum ("GstClvScaleMethod", methods), METHOD_AUTO, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, method));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("video-direction", "Video direction",
          "A flip or turn, after the crop; auto follows the orientation tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO,
          GST_CLV_PARAM_SETTING | GST_CLV_PARAM_CHANGES_CAPS),
      G_STRUCT_OFFSET (Settings, direction));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_boolean ("add-borders", "Add borders",
          "Add borders where they are needed to keep the display's aspect ratio", TRUE,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, adds_borders));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("min", "Minimum", "The number in an array that stands for black",
          -G_MAXFLOAT, G_MAXFLOAT, 0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, min));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("max", "Maximum", "The number in an array that stands for white",
          -G_MAXFLOAT, G_MAXFLOAT, 1, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, max));
}

static void
add_color_settings (GstClvFilterClass *klass)
{
  static const GEnumValue mappings[] = {
    { GST_CLV_TONE_MAPPING_BT2390, "Compress bright light by the curve of ITU-R BT.2390",
        "bt2390" },
    { GST_CLV_TONE_MAPPING_CLIP, "Dim what is too bright to the output's brightest", "clip" },
    { GST_CLV_TONE_MAPPING_NONE, "Leave primaries and transfer as they are", "none" },
    { 0 },
  };

  gst_clv_filter_class_add_setting (klass,
      g_param_spec_enum ("tone-mapping", "Tone mapping",
          "How HDR is fitted into the output's range",
          gst_clv_register_enum ("GstClvToneMapping", mappings), GST_CLV_TONE_MAPPING_BT2390,
          GST_CLV_PARAM_SETTING | GST_CLV_PARAM_CHANGES_CAPS),
      G_STRUCT_OFFSET (Settings, tone_mapping));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_double ("peak", "Peak",
          "The brightest light of HDR input in cd/m2; 0 takes it from the caps, or else 1000", 0,
          GST_CLV_PQ_PEAK, 0, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, peak));
  gst_clv_filter_class_add_setting (klass,
      g_param_spec_uint ("border-color", "Border color", "The colour of borders, as ARGB", 0,
          G_MAXUINT32, 0xff000000, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, border_color));
  gst_clv_filter_class_add_setting (klass,
      gst_clv_param_spec_doubles (
          "mean", "Mean", "Taken from an output array: one number, or one for each channel"),
      G_STRUCT_OFFSET (Settings, means));
  gst_clv_filter_class_add_setting (klass,
      gst_clv_param_spec_doubles ("std", "Standard deviation",
          "Divides an output array after the mean: one number, or one for each channel"),
      G_STRUCT_OFFSET (Settings, stds));
}

static void
gst_clv_convert_scale_class_init (GstClvConvertScaleClass *klass)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CLV_SCALE_CAPS ("{ F32, U32 }")));
  static GstStaticPadTemplate src = GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
      GST_STATIC_CAPS (GST_CLV_SCALE_CAPS ("{ F32, F32_PLANAR }")));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_clv_convert_scale_debug, "clconvertscale", 0, "OpenCL conversion and scaling");
  gst_element_class_set_static_metadata (element_class, "OpenCL converter and scaler",
      "Filter/Converter/Video/Scaler/Colorspace",
      "Crops, turns, scales and converts pictures and arrays", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  transform_class->fixate_caps = gst_clv_convert_scale_fixate_caps;
  transform_class->sink_event = gst_clv_convert_scale_sink_event;
  transform_class->submit_input_buffer = gst_clv_convert_scale_submit_input_buffer;
  transform_class->src_event = gst_clv_convert_scale_src_event;
  transform_class->transform_meta = gst_clv_convert_scale_transform_meta;
  filter_class->settings_size = sizeof (Settings);
  filter_class->map_caps = gst_clv_convert_scale_map_caps;
  filter_class->configure = gst_clv_convert_scale_configure;
  filter_class->moves_pixels = gst_clv_convert_scale_moves_pixels;
  filter_class->skips = gst_clv_convert_scale_skips;
  filter_class->process = gst_clv_convert_scale_process;
  filter_class->release = gst_clv_convert_scale_release;
  add_settings (filter_class);
  add_color_settings (filter_class);
}

static void
gst_clv_convert_scale_init (GstClvConvertScale *self)
{
  /* Otherwise a source would be asked for the output's size, even to crop from. */
  gst_base_transform_set_prefer_passthrough (GST_BASE_TRANSFORM (self), FALSE);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
  gst_clv_convert_scale_release (GST_CLV_FILTER (self));
}
