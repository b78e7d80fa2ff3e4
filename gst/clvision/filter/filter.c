/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The class itself: its properties and its states. */

#include "clvision/context/call.h"
#include "filter-private.h"

enum {
  PROP_DEVICE = 1,
  PROP_DEVICE_NAME,
  PROP_STATS
};

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstClvFilter, gst_clv_filter, GST_TYPE_BASE_TRANSFORM)

static void
gst_clv_filter_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClvFilterPrivate *priv = GST_CLV_FILTER (object)->priv;

  g_return_if_fail (id == PROP_DEVICE);
  GST_OBJECT_LOCK (object);
  g_free (priv->device_choice);
  priv->device_choice = g_value_dup_string (value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_clv_filter_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const GstClvFilterPrivate *priv = GST_CLV_FILTER (object)->priv;

  GST_OBJECT_LOCK (object);
  if (id == PROP_DEVICE)
    g_value_set_string (value, priv->device_choice);
  else if (id == PROP_DEVICE_NAME)
    g_value_set_string (value, priv->device_name);
  else if (priv->engine)
    g_value_take_boxed (value, gst_clv_engine_get_stats (priv->engine));
  else
    g_value_set_boxed (value, priv->final_stats);
  GST_OBJECT_UNLOCK (object);
}

/* Takes @engine, which may be NULL. `device-name` and `stats` keep the old engine's values. */
static void
replace_engine (GstClvFilter *self, GstClvEngine *engine)
{
  GstClvFilterPrivate *priv = self->priv;

  GST_OBJECT_LOCK (self);
  GstClvEngine *old = priv->engine;
  const gboolean renamed = engine && g_strcmp0 (priv->device_name, engine->info->name) != 0;
  priv->engine = engine;
  if (renamed) {
    g_free (priv->device_name);
    priv->device_name = g_strdup (engine->info->name);
  }
  if (old) {
    gst_structure_free (priv->final_stats);
    priv->final_stats = gst_clv_engine_get_stats (old);
  }
  GST_OBJECT_UNLOCK (self);

  g_clear_pointer (&old, gst_clv_engine_unref);
  if (renamed)
    g_object_notify (G_OBJECT (self), "device-name");
}

static gboolean
open_device (GstClvFilter *self)
{
  g_autofree gchar *choice = NULL;
  g_autoptr (GError) error = NULL;

  g_object_get (self, "device", &choice, NULL);
  GstClvEngine *engine = gst_clv_engine_new (GST_ELEMENT (self), choice, &error);
  if (!engine) {
    gst_clv_post_error (GST_ELEMENT (self), error);
    return FALSE;
  }
  replace_engine (self, engine);
  return TRUE;
}

static GstStateChangeReturn
gst_clv_filter_change_state (GstElement *element, GstStateChange transition)
{
  GstClvFilter *self = GST_CLV_FILTER (element);

  /* Each stream gets an engine of its own: `device` may have been set in READY, and the last
   * stream may have ended in a fault. The context stays open meanwhile. */
  if ((transition == GST_STATE_CHANGE_NULL_TO_READY ||
          transition == GST_STATE_CHANGE_READY_TO_PAUSED) &&
      !open_device (self))
    return GST_STATE_CHANGE_FAILURE;

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_clv_filter_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    replace_engine (self, NULL);
  return result;
}

static void
gst_clv_filter_constructed (GObject *object)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (object);
  GstClvFilterPrivate *priv = GST_CLV_FILTER (object)->priv;

  G_OBJECT_CLASS (gst_clv_filter_parent_class)->constructed (object);
  priv->settings = gst_clv_settings_new (klass->settings, klass->settings_size);
  priv->next_settings = gst_clv_settings_new (klass->settings, klass->settings_size);
  gst_base_transform_set_passthrough (GST_BASE_TRANSFORM (object), klass->analyzes);
}

static void
gst_clv_filter_finalize (GObject *object)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (object);
  GstClvFilterPrivate *priv = GST_CLV_FILTER (object)->priv;

  gst_clv_settings_free (klass->settings, priv->settings);
  gst_clv_settings_free (klass->settings, priv->next_settings);
  gst_structure_free (priv->final_stats);
  g_free (priv->device_choice);
  g_free (priv->device_name);
  G_OBJECT_CLASS (gst_clv_filter_parent_class)->finalize (object);
}

static void
gst_clv_filter_class_init (GstClvFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  gst_clv_debug_init ();
  klass->settings = g_array_new (FALSE, FALSE, sizeof (GstClvSetting));
  object_class->constructed = gst_clv_filter_constructed;
  object_class->finalize = gst_clv_filter_finalize;
  object_class->set_property = gst_clv_filter_set_property;
  object_class->get_property = gst_clv_filter_get_property;
  GST_ELEMENT_CLASS (klass)->change_state = gst_clv_filter_change_state;
  gst_clv_filter_negotiation_class_init (GST_BASE_TRANSFORM_CLASS (klass));
  gst_clv_filter_stream_class_init (GST_BASE_TRANSFORM_CLASS (klass));

  g_object_class_install_property (object_class, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "The OpenCL device: auto (GST_CLVISION_DEVICE, else a GPU if there is one), gpu, cpu, "
          "an index, or part of a name",
          "auto", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY));
  g_object_class_install_property (object_class, PROP_DEVICE_NAME,
      g_param_spec_string ("device-name", "Device name",
          "The name of the device in use, known from the READY state on", NULL,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (object_class, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Counts since the stream started: frames, uploads and downloads (of frames), "
          "allocations (of OpenCL buffers), builds (of programs) and regions (that were applied)",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  gst_type_mark_as_plugin_api (GST_TYPE_CLV_FILTER, 0);
}

static void
gst_clv_filter_init (GstClvFilter *self)
{
  GstClvFilterPrivate *priv = self->priv = gst_clv_filter_get_instance_private (self);

  priv->device_choice = g_strdup ("auto");
  priv->final_stats = gst_clv_engine_get_stats (NULL);
  gst_clv_pad_adapt_input (GST_BASE_TRANSFORM_SINK_PAD (self), &priv->input_allocator);
}
