/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A filter's settings and its engine, as its other files and its subclasses reach them. */

#include "filter-private.h"

/* The ids of settings lie above those of any subclass's own properties. */
#define FIRST_SETTING_ID 0x10000

static const GstClvSetting *
find_setting (GObject *object, guint id)
{
  return &g_array_index (
      GST_CLV_FILTER_GET_CLASS (object)->settings, GstClvSetting, id - FIRST_SETTING_ID);
}

void
gst_clv_filter_set_setting (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstClvFilter *self = GST_CLV_FILTER (object);
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);
  GstClvFilterPrivate *priv = self->priv;
  g_autoptr (GSList) implied = NULL;

  GST_OBJECT_LOCK (self);
  gst_clv_setting_store (find_setting (object, id), priv->next_settings, value);
  if (klass->setting_stored) {
    gpointer before =
        gst_clv_settings_copy (klass->settings, klass->settings_size, priv->next_settings);

    klass->setting_stored (self, priv->next_settings, pspec);
    implied = gst_clv_settings_compare (klass->settings, before, priv->next_settings, 0);
    gst_clv_settings_free (klass->settings, before);
  }
  priv->settings_were_set = TRUE;
  GST_OBJECT_UNLOCK (self);

  for (const GSList *node = implied; node; node = node->next)
    g_object_notify_by_pspec (object, node->data);
}

void
gst_clv_filter_get_setting (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  const GstClvFilterPrivate *priv = GST_CLV_FILTER (object)->priv;

  GST_OBJECT_LOCK (object);
  gst_clv_setting_load (find_setting (object, id), priv->next_settings, value);
  GST_OBJECT_UNLOCK (object);
}

void
gst_clv_filter_class_add_setting (GstClvFilterClass *klass, GParamSpec *pspec, gsize offset)
{
  const GstClvFilterClass *parent = g_type_class_peek_parent (klass);
  const GstClvSetting setting = { pspec, offset };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  g_return_if_fail (gst_clv_setting_takes_type (pspec->value_type));

  if (klass->settings == parent->settings)
    klass->settings = g_array_copy (parent->settings);
  if (!object_class->set_property)
    object_class->set_property = gst_clv_filter_set_setting;
  if (!object_class->get_property)
    object_class->get_property = gst_clv_filter_get_setting;

  pspec->flags |= GST_PARAM_MUTABLE_PLAYING;
  if (pspec->value_type != G_TYPE_STRING && pspec->value_type != GST_TYPE_ARRAY)
    pspec->flags |= GST_PARAM_CONTROLLABLE;
  g_object_class_install_property (object_class, FIRST_SETTING_ID + klass->settings->len, pspec);
  g_array_append_val (klass->settings, setting);
}

static gboolean
differ_in_caps (const GstClvFilterClass *klass, gconstpointer a, gconstpointer b)
{
  g_autoptr (GSList) differing =
      gst_clv_settings_compare (klass->settings, a, b, GST_CLV_PARAM_CHANGES_CAPS);

  return differing != NULL;
}

void
gst_clv_filter_adopt_settings (GstClvFilter *self)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);
  GstClvFilterPrivate *priv = self->priv;
  gboolean changes_caps = FALSE;

  GST_OBJECT_LOCK (self);
  if (priv->settings_were_set) {
    changes_caps = priv->has_caps && differ_in_caps (klass, priv->settings, priv->next_settings);
    gst_clv_settings_free (klass->settings, priv->settings);
    priv->settings =
        gst_clv_settings_copy (klass->settings, klass->settings_size, priv->next_settings);
    priv->settings_were_set = priv->is_configured = FALSE;
  }
  priv->has_caps = TRUE;
  GST_OBJECT_UNLOCK (self);

  if (changes_caps)
    gst_base_transform_reconfigure_src (GST_BASE_TRANSFORM (self));
}

gconstpointer
gst_clv_filter_get_settings (GstClvFilter *self)
{
  return self->priv->settings;
}

/* Hold the object lock. */
static gconstpointer
get_caps_settings (GstClvFilter *self)
{
  return self->priv->has_caps ? self->priv->settings : self->priv->next_settings;
}

gpointer
gst_clv_filter_copy_caps_settings (GstClvFilter *self)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);

  GST_OBJECT_LOCK (self);
  gpointer copy =
      gst_clv_settings_copy (klass->settings, klass->settings_size, get_caps_settings (self));
  GST_OBJECT_UNLOCK (self);
  return copy;
}

void
gst_clv_filter_free_settings (GstClvFilter *self, gpointer settings)
{
  gst_clv_settings_free (GST_CLV_FILTER_GET_CLASS (self)->settings, settings);
}

gboolean
gst_clv_filter_caps_settings_differ (GstClvFilter *self, gconstpointer earlier)
{
  GST_OBJECT_LOCK (self);
  const gboolean differ =
      differ_in_caps (GST_CLV_FILTER_GET_CLASS (self), earlier, get_caps_settings (self));
  GST_OBJECT_UNLOCK (self);
  return differ;
}

gboolean
gst_clv_filter_takes_companion (GstClvFilter *self, gconstpointer settings)
{
  const GstClvFilterClass *klass = GST_CLV_FILTER_GET_CLASS (self);

  return klass->companion_caps && (!klass->wants_companion || klass->wants_companion (settings));
}

void
gst_clv_filter_set_needs_every_frame (GstClvFilter *self, gboolean needs_it)
{
  g_atomic_int_set (&self->priv->needs_every_frame, needs_it);
  /* GstBaseTransform drops frames before timestamp + diff. With 0 and -1 that time is
   * GST_CLOCK_TIME_NONE, so an earlier QoS event drops no more frames. */
  if (needs_it)
    gst_base_transform_update_qos (GST_BASE_TRANSFORM (self), 1, -1, 0);
}

GstClvEngine *
gst_clv_filter_get_engine (GstClvFilter *self)
{
  return self->priv->engine;
}

GstClvEngine *
gst_clv_filter_ref_engine (GstClvFilter *self)
{
  GST_OBJECT_LOCK (self);
  GstClvEngine *engine = gst_clv_filter_get_engine (self);
  if (engine)
    gst_clv_engine_ref (engine);
  GST_OBJECT_UNLOCK (self);
  return engine;
}
