/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-cllut
 * @title: cllut
 *
 * Grades video of any format by the table of a .cube file.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cllut location=look.cube strength=0.8 ! videoconvert ! \
 *     autovideosink
 * ]|
 */

#include "lut.h"

#include "common/mask/detections.h"
#include "common/mask/mask.h"
#include "lut.cl.h"
#include "table.h"

GST_DEBUG_CATEGORY_STATIC (lut_debug);
#define GST_CAT_DEFAULT lut_debug

#define CAPS GST_CLV_VIDEO_CAPS (GST_CLV_ALL_FORMATS) "; " GST_CLV_ARRAY_CAPS ("F32", "[ 1, 4 ]")
#define KERNEL_NAME "apply_lut"
#define HDR_FIELDS "mastering-display-info", "content-light-level"

typedef struct {
  gchar *location;
  gdouble strength;
  GstClvMaskSettings mask;
  /* Rises whenever location is set, even to the same value, so that a corrected file is read. */
  guint revision;
} Settings;

G_DECLARE_FINAL_TYPE (GstClvLut, gst_clv_lut, GST_CLV, LUT, GstClvFilter)

struct _GstClvLut {
  GstClvFilter parent;

  GstClvLutTable table;
  guint revision;
  gboolean is_started; /* Once started, a bad file must not stop the stream. */
  gboolean keeps_encoding;
  gboolean keeps_transfer;

  GstClvKernelRequest *tuned;
  GstClvKernel *plain;
  GstClvMask *mask;
};

G_DEFINE_TYPE (GstClvLut, gst_clv_lut, GST_TYPE_CLV_FILTER)
GST_ELEMENT_REGISTER_DEFINE (cllut, "cllut", GST_RANK_NONE, gst_clv_lut_get_type ());

static void
setting_stored (GstClvFilter *filter, gpointer stored, const GParamSpec *pspec)
{
  ((Settings *) stored)->revision += g_str_equal (pspec->name, "location");
}

static gboolean
wants_companion (gconstpointer settings)
{
  return gst_clv_mask_wants_companion (&((const Settings *) settings)->mask);
}

static GstCaps *
map_caps (GstClvFilter *filter, GstPadDirection direction, GstCaps *caps, gconstpointer settings)
{
  GstCaps *recolored = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (recolored); i++)
    gst_structure_remove_fields (
        gst_caps_get_structure (recolored, i), "colorimetry", HDR_FIELDS, NULL);
  return gst_caps_merge (gst_caps_copy (caps), recolored);
}

/* The output has the input's colorimetry if downstream allows it. HDR metadata describes a
 * transfer, and so is kept only if the transfer is. */
static GstCaps *
fixate_caps (GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  static const gchar *const hdr_fields[] = { HDR_FIELDS };
  GstClvLayout in, out;

  if (!gst_clv_layout_from_caps (&in, caps, NULL) || !gst_clv_layout_is_video (&in))
    return gst_caps_fixate (other);

  /* Caps without a colorimetry look fixed, and the base class then does not ask downstream. */
  if (direction == GST_PAD_SINK && gst_caps_is_fixed (other)) {
    g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (transform->srcpad, other);

    if (!gst_caps_is_empty (allowed))
      gst_caps_replace (&other, allowed);
  }

  g_autofree gchar *name = gst_video_colorimetry_to_string (&in.video.colorimetry);
  g_autoptr (GstCaps) same = gst_caps_copy (caps);
  if (name && !gst_structure_has_field (gst_caps_get_structure (caps, 0), "colorimetry"))
    gst_caps_set_simple (same, "colorimetry", G_TYPE_STRING, name, NULL);
  if (gst_caps_can_intersect (other, same)) {
    g_autoptr (GstCaps) all = other;

    return gst_caps_fixate (gst_caps_is_subset (caps, all)
            ? gst_caps_ref (caps)
            : gst_caps_intersect_full (all, same, GST_CAPS_INTERSECT_FIRST));
  }

  other = gst_caps_make_writable (gst_caps_fixate (other));
  if (!gst_clv_layout_from_caps (&out, other, NULL) ||
      out.video.colorimetry.transfer != in.video.colorimetry.transfer)
    return other;
  for (guint i = 0; i < G_N_ELEMENTS (hdr_fields); i++) {
    const GValue *value = gst_structure_get_value (gst_caps_get_structure (caps, 0), hdr_fields[i]);

    if (value && !gst_structure_has_field (gst_caps_get_structure (other, 0), hdr_fields[i]))
      gst_caps_set_value (other, hdr_fields[i], value);
  }
  return other;
}

static gboolean
transform_meta (GstBaseTransform *transform, GstBuffer *output, GstMeta *meta, GstBuffer *input)
{
  const GQuark colorspace = g_quark_from_static_string (GST_META_TAG_VIDEO_COLORSPACE_STR);

  return (GST_CLV_LUT (transform)->keeps_transfer ||
             !gst_meta_api_type_has_tag (meta->info->api, colorspace)) &&
      GST_BASE_TRANSFORM_CLASS (gst_clv_lut_parent_class)
          ->transform_meta (transform, output, meta, input);
}

static gboolean
update_table (GstClvLut *self, const Settings *settings, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (self->is_started && self->revision == settings->revision)
    return TRUE;
  if (!settings->location || !*settings->location) {
    gst_clv_lut_table_clear (&self->table);
  } else if (gst_clv_lut_table_load (&self->table, gst_clv_filter_get_engine (&self->parent),
                 settings->location, self->is_started ? &failure : error)) {
    GST_INFO_OBJECT (self, "The table has curves of %d points and a lattice of %d a side",
        self->table.shape.curves.size, self->table.shape.lattice.size);
  } else if (failure) {
    gst_element_message_full (GST_ELEMENT (self), GST_MESSAGE_WARNING, failure->domain,
        failure->code,
        g_strconcat ("The former table goes on, since the new one fails. ", failure->message, NULL),
        NULL, __FILE__, GST_FUNCTION, __LINE__);
  } else {
    return FALSE;
  }
  self->revision = settings->revision;
  self->is_started = TRUE;
  return TRUE;
}

static gchar *
make_options (const GstClvLayout *in, const GstClvLayout *out, gboolean is_plain)
{
  GString *options = g_string_new (is_plain ? "-DIS_PLAIN=1" : "-DIS_PLAIN=0");

  gst_clv_picture_define (in, "IN", options);
  gst_clv_picture_define (out, "OUT", options);
  return g_string_free (options, FALSE);
}

static gboolean
build (GstClvLut *self, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvEngine *engine = gst_clv_filter_get_engine (&self->parent);
  g_autofree gchar *options = make_options (in, out, FALSE);
  const GstClvKernelSpec spec = { lut_cl, options, { KERNEL_NAME } };

  if (!gst_clv_kernel_request_want (&self->tuned, engine, &spec, GST_CLV_WAIT_UNLESS_LIVE, error))
    return FALSE;
  if (gst_clv_kernel_request_poll (self->tuned, NULL)) {
    g_clear_pointer (&self->plain, gst_clv_kernel_free);
    return TRUE;
  }

  g_autofree gchar *plain_options = make_options (in, out, TRUE);
  return gst_clv_kernel_ensure_plain (
      &self->plain, engine, lut_cl, plain_options, KERNEL_NAME, error);
}

static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  GstClvLut *self = GST_CLV_LUT (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const GstVideoColorimetry *from = &in->video.colorimetry, *to = &out->video.colorimetry;

  self->keeps_encoding =
      from->range == to->range && (in->kind != GST_CLV_KIND_YUV || from->matrix == to->matrix);
  self->keeps_transfer = from->transfer == to->transfer;
  if (!update_table (self, settings, error) ||
      !gst_clv_mask_configure (&self->mask, filter, &settings->mask, in, out, error))
    return FALSE;
  if (gst_clv_mask_is_in_use (self->mask) && !self->keeps_encoding) {
    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "Regions and mattes keep parts of the input, so the output needs the input's matrix and "
        "range. Put clconvertscale between this element and the other colorimetry.");
    return FALSE;
  }
  return gst_clv_mask_build (self->mask, error) && build (self, in, out, error);
}

/* While there is a table, a mask must see every frame, since it holds detections across frames. */
static gboolean
skips (GstClvFilter *filter, GstBuffer *buffer)
{
  const GstClvLut *self = GST_CLV_LUT (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);

  return self->keeps_encoding &&
      (!self->table.points || (settings->strength == 0 && !gst_clv_mask_is_in_use (self->mask)));
}

static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  GstClvLut *self = GST_CLV_LUT (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const GstClvPictureLayout from = gst_clv_picture_for_reading (&in->layout);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (&out->layout);
  const cl_float strength = (cl_float) settings->strength;
  const GstClvArg args[] = { GST_CLV_READ (in->block), GST_CLV_VALUE (from),
    GST_CLV_WRITE (out->block), GST_CLV_VALUE (to), GST_CLV_READ (self->table.points),
    GST_CLV_VALUE (self->table.shape), GST_CLV_VALUE (strength) };
  GstClvKernel *kernel =
      self->plain ? self->plain : gst_clv_kernel_request_poll (self->tuned, NULL);

  return gst_clv_flow (gst_clv_mask_begin_frame (self->mask, in, companion, error) &&
      gst_clv_kernel_run_over_picture (kernel, &out->layout, args, G_N_ELEMENTS (args), error) &&
      gst_clv_mask_blend (self->mask, in, out, error));
}

static void
release (GstClvFilter *filter)
{
  GstClvLut *self = GST_CLV_LUT (filter);

  g_clear_pointer (&self->tuned, gst_clv_kernel_request_cancel);
  g_clear_pointer (&self->plain, gst_clv_kernel_free);
  g_clear_pointer (&self->mask, gst_clv_mask_free);
  gst_clv_lut_table_clear (&self->table);
  self->is_started = FALSE;
}

static void
gst_clv_lut_class_init (GstClvLutClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (lut_debug, "cllut", 0, "OpenCL colour table");
  gst_element_class_set_static_metadata (element_class, "OpenCL colour table",
      "Filter/Effect/Video", "Grades colours by the table of a .cube file", GST_CLV_AUTHOR);
  gst_clv_element_class_add_sink_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  GST_BASE_TRANSFORM_CLASS (klass)->fixate_caps = fixate_caps;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_meta = transform_meta;
  filter_class->settings_size = sizeof (Settings);
  filter_class->companion_caps = GST_CLV_MATTE_CAPS;
  filter_class->setting_stored = setting_stored;
  filter_class->wants_companion = wants_companion;
  filter_class->map_caps = map_caps;
  filter_class->configure = configure;
  filter_class->skips = skips;
  filter_class->process = process;
  filter_class->release = release;

  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_string ("location", "Location",
          "The .cube file. Setting it reads the file again. Without one, frames pass through", NULL,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, location));
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_double ("strength", "Strength",
          "How far each colour goes from its own value to the table's", 0, 1, 1,
          GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, strength));
  gst_clv_mask_add_settings (filter_class, G_STRUCT_OFFSET (Settings, mask), FALSE);
}

static void
gst_clv_lut_init (GstClvLut *self)
{
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
  gst_clv_detections_watch (GST_ELEMENT (self));
}
