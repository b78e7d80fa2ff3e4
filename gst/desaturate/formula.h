/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The ways to make grey that the estimator names and cldesaturate applies. */

#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

/* A limited range, from 16 to 235, as shares of full scale. */
#define GST_CLV_LIMITED_OFFSET (16 / 255.0)
#define GST_CLV_LIMITED_GAIN (219 / 255.0)

typedef enum {
  GST_CLV_FORMULA_BT601,
  GST_CLV_FORMULA_BT709,
  GST_CLV_FORMULA_BT2020,
  GST_CLV_FORMULA_AVERAGE,
  GST_CLV_FORMULA_HSL_LIGHTNESS,
  GST_CLV_FORMULA_HSV_VALUE,
  GST_CLV_FORMULA_CUSTOM,
  GST_CLV_FORMULA_CIE_LIGHTNESS,
} GstClvFormula;

typedef enum {
  GST_CLV_LINEARIZE_NONE,
  GST_CLV_LINEARIZE_COLOR,
  GST_CLV_LINEARIZE_BOTH,
  GST_CLV_LINEARIZE_AUTO, /* For the estimator only. */
} GstClvLinearize;

/* Each serves one element, whose class_init calls it. */
GType gst_clv_formula_register_type (void);
GType gst_clv_linearize_register_type (void);
GType gst_clv_linearize_or_auto_register_type (void);

/* The weights of red, green and blue, or NULL for a formula without fixed ones. */
const gdouble *gst_clv_formula_get_weights (GstClvFormula formula);

/* The name is for people and the nick for programs. */
const GEnumValue *gst_clv_formula_get_names (GstClvFormula formula);
const gchar *gst_clv_linearize_get_nick (GstClvLinearize linearize);

G_END_DECLS
