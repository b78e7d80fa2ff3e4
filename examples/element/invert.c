/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An OpenCL element to copy. GstClvFilter opens the device, keeps frames on it from one element to
 * the next, stores the properties and posts the errors. What is left is to build and run a kernel.
 *
 *   gst-launch-1.0 videotestsrc ! clconvolve ! clinvert amount=0.8 ! videoconvert ! autovideosink
 */

#include <gst/clvision/clvision.h>

#include "invert.cl.h"

#define CAPS \
  GST_CLV_VIDEO_CAPS (GST_CLV_YUV_FORMATS ", " GST_CLV_RGB_FORMATS ", " GST_CLV_GRAY_FORMATS)

/* The properties. Each frame sees a consistent copy, so they need no lock. */
typedef struct {
  gfloat amount;
} Settings;

G_DECLARE_FINAL_TYPE (MyInvert, my_invert, MY, INVERT, GstClvFilter)

struct _MyInvert {
  GstClvFilter parent;

  GstClvKernel *kernel;
};

G_DEFINE_TYPE (MyInvert, my_invert, GST_TYPE_CLV_FILTER)

/* Runs before the first frame, and whenever the caps or the settings have changed. The kernel is
 * built again only if its options differ, which is why the amount is an argument instead. */
static gboolean
configure (GstClvFilter *filter, const GstClvLayout *in, const GstClvLayout *out, GError **error)
{
  MyInvert *self = MY_INVERT (filter);
  g_autoptr (GString) options = g_string_new (NULL);

  gst_clv_picture_define (in, "FORMAT", options);
  return gst_clv_kernel_ensure (
      &self->kernel, gst_clv_filter_get_engine (filter), invert_cl, options->str, "invert", error);
}

/* A frame that would not change goes on as it is, with no transfer. */
static gboolean
skips (GstClvFilter *filter, GstBuffer *buffer)
{
  const Settings *settings = gst_clv_filter_get_settings (filter);

  return settings->amount == 0;
}

/* Enqueues the kernel, and does not wait. Marking what it reads and writes is all that the library
 * needs to transfer and order the frames. Strides can differ from one buffer to the next. */
static GstFlowReturn
process (GstClvFilter *filter, const GstClvFrame *in, const GstClvFrame *companion,
    GstClvFrame *out, GError **error)
{
  MyInvert *self = MY_INVERT (filter);
  const Settings *settings = gst_clv_filter_get_settings (filter);
  const GstClvPictureLayout from = gst_clv_picture_for_reading (&in->layout);
  const GstClvPictureLayout to = gst_clv_picture_for_writing (&out->layout);
  const GstClvArg args[] = {
    GST_CLV_READ (in->block),
    GST_CLV_VALUE (from),
    GST_CLV_WRITE (out->block),
    GST_CLV_VALUE (to),
    GST_CLV_VALUE (settings->amount),
  };

  return gst_clv_flow (gst_clv_kernel_run_over_picture (
      self->kernel, &out->layout, args, G_N_ELEMENTS (args), error));
}

/* Runs when a stream has stopped. The next one may be on another device. */
static void
release (GstClvFilter *filter)
{
  g_clear_pointer (&MY_INVERT (filter)->kernel, gst_clv_kernel_free);
}

static void
my_invert_class_init (MyInvertClass *klass)
{
  static GstStaticPadTemplate sink =
      GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstClvFilterClass *filter_class = GST_CLV_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "OpenCL inverter", "Filter/Effect/Video",
      "Inverts the colours, and keeps the alpha", "The clvision developers");
  gst_element_class_add_static_pad_template (element_class, &sink);
  gst_element_class_add_static_pad_template (element_class, &src);

  filter_class->configure = configure;
  filter_class->skips = skips;
  filter_class->process = process;
  filter_class->release = release;
  filter_class->settings_size = sizeof (Settings);
  gst_clv_filter_class_add_setting (filter_class,
      g_param_spec_float ("amount", "Amount", "How far the colours move toward their negative", 0,
          1, 1, GST_CLV_PARAM_SETTING),
      G_STRUCT_OFFSET (Settings, amount));
}

static void
my_invert_init (MyInvert *self)
{
  /* No frame depends on another, so one that would come too late can be left out. */
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "clinvert", GST_RANK_NONE, my_invert_get_type ());
}

#define PACKAGE "clinvert"
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, clinvert,
    "An example of an OpenCL element", plugin_init, "1.0", "LGPL", PACKAGE,
    "The example element of clvision")
