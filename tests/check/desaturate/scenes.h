/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Pictures for the estimator, their grey copies, and checks of its results. */

#pragma once

#include "pictures.h"

G_BEGIN_DECLS

/* i, j, k and the offset. */
extern const gdouble bt601[4];
extern const gdouble bt709[4];
/* The result's fields for those four, then `rms` and `outliers`. */
extern const gchar *const number_fields[6];

/* Waves of colour with some grain: as in a photo, block means differ. */
Picture *scene_new (gint width, gint height, gdouble full_scale, guint seed);
Picture *photo_new (guint seed);

Picture *gray_new (const Picture *color, gdouble color_scale, const gdouble weights[4],
    gdouble gray_scale, const gchar *linearize);
Picture *gray8_new (const Picture *color, const gdouble weights[4]);

/* The result of one pair, which for estimate() is RGB and GRAY8. */
GstStructure *estimate_as (const gchar *properties, const Picture *color, const gchar *color_format,
    const Picture *gray, const gchar *gray_format);
GstStructure *estimate (const gchar *properties, const Picture *color, const Picture *gray);

/* The summary need only contain @text. */
void expect_text (const GstStructure *result, const gchar *field, const gchar *text);
void expect_near (const GstStructure *result, const gdouble weights[4], gdouble tolerance);
void expect_weights (const GstStructure *result, const gdouble weights[4], gdouble tolerance);
void expect_no_weights (const GstStructure *result, const gchar *verdict);

G_END_DECLS
