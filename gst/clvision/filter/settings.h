/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Properties stored in a plain struct, so that a frame can take all of them at once.
 * gst_clv_filter_class_add_setting() lists the types that a field can have. An array is never
 * changed in place, so copies of the struct share it. */

#pragma once

#include <gst/clvision/gstclvfilter.h>

G_BEGIN_DECLS

typedef struct {
  GParamSpec *pspec;
  gsize offset;
} GstClvSetting;

/* A property that is a GstValueArray of finite doubles, empty by default. */
GParamSpec *gst_clv_param_spec_doubles (const gchar *name, const gchar *nick, const gchar *blurb);

/* Sets @field of @structure to a GstValueArray of @count doubles. */
void gst_clv_structure_set_doubles (
    GstStructure *structure, const gchar *field, const gdouble *numbers, guint count);

/* The type of an enum property. Call it once for each @name, from a class_init. */
GType gst_clv_register_enum (const gchar *name, const GEnumValue *values);

/* Whether a property of @type can be a setting. */
gboolean gst_clv_setting_takes_type (GType type);

void gst_clv_setting_store (const GstClvSetting *setting, gpointer settings, const GValue *value);
void gst_clv_setting_load (const GstClvSetting *setting, gconstpointer settings, GValue *value);

/* @table holds GstClvSetting. The struct starts with the defaults; other fields are zero. */
gpointer gst_clv_settings_new (const GArray *table, gsize size);
gpointer gst_clv_settings_copy (const GArray *table, gsize size, gconstpointer settings);
void gst_clv_settings_free (const GArray *table, gpointer settings);

/* The GParamSpec of each setting that has all of @flags and differs. Free only the list. */
GSList *gst_clv_settings_compare (
    const GArray *table, gconstpointer a, gconstpointer b, GParamFlags flags);

G_END_DECLS
