/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Making one pad's caps from the other's. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* Lists of fields for gst_clv_caps_carry(). */
#define GST_CLV_FIELDS(...) ((const gchar *const[]){ __VA_ARGS__, NULL })

/* The part of @caps that is also in the caps string @allowed, in the order of @caps. */
GstCaps *gst_clv_caps_narrow (GstCaps *caps, const gchar *allowed);

/* Makes one copy of the caps string @onto for each structure of @from, and merges the copies. Each
 * copy takes that structure's values of @fields. */
GstCaps *gst_clv_caps_carry (const GstCaps *from, const gchar *onto, const gchar *const *fields);

/* Count and index the values that a caps field allows. @value is a list or a single value. An
 * absent field is passed as NULL, and has the one choice NULL. */
guint gst_clv_count_choices (const GValue *value);
const GValue *gst_clv_get_choice (const GValue *value, guint index);

/* The width of a pixel over its height; 1 where @structure names no single ratio. */
gdouble gst_clv_get_pixel_aspect (const GstStructure *structure);

/* Fixates the size in @structure nearest to @width x @height. Where one side is given already, the
 * other keeps those proportions. */
void gst_clv_caps_fixate_size (GstStructure *structure, gint width, gint height);

G_END_DECLS
