/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "settings.h"

#include <string.h>

#define FIELD(type, settings, setting) G_STRUCT_MEMBER (type, settings, (setting)->offset)

GParamSpec *
gst_clv_param_spec_doubles (const gchar *name, const gchar *nick, const gchar *blurb)
{
  GParamSpec *element = g_param_spec_double (
      "number", "Number", "A finite number", -G_MAXDOUBLE, G_MAXDOUBLE, 0, GST_CLV_PARAM_SETTING);

  return gst_param_spec_array (name, nick, blurb, element, GST_CLV_PARAM_SETTING);
}

GType
gst_clv_register_enum (const gchar *name, const GEnumValue *values)
{
  const GType type = g_enum_register_static (name, values);

  gst_type_mark_as_plugin_api (type, 0);
  return type;
}

static gboolean
is_array (const GstClvSetting *setting)
{
  return setting->pspec->value_type == GST_TYPE_ARRAY;
}

static gboolean
is_string (const GstClvSetting *setting)
{
  return setting->pspec->value_type == G_TYPE_STRING;
}

static GArray *
array_from_value (const GValue *value)
{
  const guint length = gst_value_array_get_size (value);
  GArray *array = g_array_sized_new (FALSE, FALSE, sizeof (gdouble), length);

  for (guint i = 0; i < length; i++) {
    const gdouble number = g_value_get_double (gst_value_array_get_value (value, i));
    g_array_append_val (array, number);
  }
  return array;
}

static void
append_doubles (GValue *array, const gdouble *numbers, guint count)
{
  g_auto (GValue) number = G_VALUE_INIT;

  g_value_init (&number, G_TYPE_DOUBLE);
  for (guint i = 0; i < count; i++) {
    g_value_set_double (&number, numbers[i]);
    gst_value_array_append_value (array, &number);
  }
}

void
gst_clv_structure_set_doubles (
    GstStructure *structure, const gchar *field, const gdouble *numbers, guint count)
{
  GValue array = G_VALUE_INIT;

  append_doubles (gst_value_array_init (&array, count), numbers, count);
  gst_structure_take_value (structure, field, &array);
}

static void
clear_field (const GstClvSetting *setting, gpointer settings)
{
  if (is_array (setting))
    g_clear_pointer (&FIELD (GArray *, settings, setting), g_array_unref);
  else if (is_string (setting))
    g_clear_pointer (&FIELD (gchar *, settings, setting), g_free);
}

/* For each type that is stored as it is: its fundamental type, its field, and its GValue. */
#define FOR_EACH_NUMBER_TYPE(CASE) \
  CASE (G_TYPE_BOOLEAN, gboolean, boolean) \
  CASE (G_TYPE_INT, gint, int) \
  CASE (G_TYPE_UINT, guint, uint) \
  CASE (G_TYPE_INT64, gint64, int64) \
  CASE (G_TYPE_UINT64, guint64, uint64) \
  CASE (G_TYPE_FLOAT, gfloat, float) \
  CASE (G_TYPE_DOUBLE, gdouble, double) \
  CASE (G_TYPE_ENUM, gint, enum) \
  CASE (G_TYPE_FLAGS, guint, flags)

/* 0 if @type is no number. */
static gsize
number_size (GType type)
{
#define SIZE(fundamental, field, kind) \
  if (G_TYPE_FUNDAMENTAL (type) == fundamental) \
    return sizeof (field);
  FOR_EACH_NUMBER_TYPE (SIZE)
#undef SIZE
  return 0;
}

gboolean
gst_clv_setting_takes_type (GType type)
{
  return number_size (type) > 0 || type == G_TYPE_STRING || type == GST_TYPE_ARRAY;
}

void
gst_clv_setting_store (const GstClvSetting *setting, gpointer settings, const GValue *value)
{
  clear_field (setting, settings);
  switch (G_TYPE_FUNDAMENTAL (setting->pspec->value_type)) {
#define STORE(fundamental, field, kind) \
  case fundamental: \
    FIELD (field, settings, setting) = g_value_get_##kind (value); \
    break;
    FOR_EACH_NUMBER_TYPE (STORE)
#undef STORE
    case G_TYPE_STRING:
      FIELD (gchar *, settings, setting) = g_value_dup_string (value);
      break;
    default:
      FIELD (GArray *, settings, setting) = array_from_value (value);
  }
}

void
gst_clv_setting_load (const GstClvSetting *setting, gconstpointer settings, GValue *value)
{
  switch (G_TYPE_FUNDAMENTAL (setting->pspec->value_type)) {
#define LOAD(fundamental, field, kind) \
  case fundamental: \
    g_value_set_##kind (value, FIELD (field, settings, setting)); \
    break;
    FOR_EACH_NUMBER_TYPE (LOAD)
#undef LOAD
    case G_TYPE_STRING:
      g_value_set_string (value, FIELD (gchar *, settings, setting));
      break;
    default: {
      const GArray *array = FIELD (GArray *, settings, setting);

      append_doubles (value, (const gdouble *) array->data, array->len);
    }
  }
}

gpointer
gst_clv_settings_new (const GArray *table, gsize size)
{
  gpointer settings = g_malloc0 (size);

  for (guint i = 0; i < table->len; i++) {
    const GstClvSetting *setting = &g_array_index (table, GstClvSetting, i);
    gst_clv_setting_store (setting, settings, g_param_spec_get_default_value (setting->pspec));
  }
  return settings;
}

gpointer
gst_clv_settings_copy (const GArray *table, gsize size, gconstpointer settings)
{
  gpointer copy = g_memdup2 (settings, size);

  for (guint i = 0; i < table->len; i++) {
    const GstClvSetting *setting = &g_array_index (table, GstClvSetting, i);

    if (is_array (setting))
      g_array_ref (FIELD (GArray *, copy, setting));
    else if (is_string (setting))
      FIELD (gchar *, copy, setting) = g_strdup (FIELD (gchar *, settings, setting));
  }
  return copy;
}

void
gst_clv_settings_free (const GArray *table, gpointer settings)
{
  for (guint i = 0; i < table->len; i++)
    clear_field (&g_array_index (table, GstClvSetting, i), settings);
  g_free (settings);
}

static gboolean
field_differs (const GstClvSetting *setting, gconstpointer a, gconstpointer b)
{
  if (is_array (setting))
    return FIELD (GArray *, a, setting) != FIELD (GArray *, b, setting);
  if (is_string (setting))
    return g_strcmp0 (FIELD (gchar *, a, setting), FIELD (gchar *, b, setting)) != 0;
  return memcmp (G_STRUCT_MEMBER_P (a, setting->offset), G_STRUCT_MEMBER_P (b, setting->offset),
             number_size (setting->pspec->value_type)) != 0;
}

GSList *
gst_clv_settings_compare (const GArray *table, gconstpointer a, gconstpointer b, GParamFlags flags)
{
  GSList *differing = NULL;

  for (guint i = 0; i < table->len; i++) {
    const GstClvSetting *setting = &g_array_index (table, GstClvSetting, i);

    if ((setting->pspec->flags & flags) == flags && field_differs (setting, a, b))
      differing = g_slist_prepend (differing, setting->pspec);
  }
  return differing;
}
