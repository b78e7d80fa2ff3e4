/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "formula.h"

#include "clvision/filter/settings.h"

static const GEnumValue formulas[] = {
  { GST_CLV_FORMULA_BT601, "BT.601", "bt601" },
  { GST_CLV_FORMULA_BT709, "BT.709", "bt709" },
  { GST_CLV_FORMULA_BT2020, "BT.2020", "bt2020" },
  { GST_CLV_FORMULA_AVERAGE, "the plain average", "average" },
  { GST_CLV_FORMULA_HSL_LIGHTNESS, "HSL lightness, (max + min) / 2", "hsl-lightness" },
  { GST_CLV_FORMULA_HSV_VALUE, "HSV value, max(R, G, B)", "hsv-value" },
  { GST_CLV_FORMULA_CUSTOM, "custom weights", "custom" },
  { GST_CLV_FORMULA_CIE_LIGHTNESS, "CIE lightness, L*", "cie-lightness" },
  { 0 },
};

/* `auto` comes first, so that the table without its first entry serves cldesaturate. */
static const GEnumValue linearizations[] = {
  { GST_CLV_LINEARIZE_AUTO, "Whichever fits best", "auto" },
  { GST_CLV_LINEARIZE_NONE, "The weights apply to the values as they are", "none" },
  { GST_CLV_LINEARIZE_COLOR, "The weights apply to linear light, and the grey is linear", "color" },
  { GST_CLV_LINEARIZE_BOTH, "The weights apply to linear light, and the grey is sRGB", "both" },
  { 0 },
};

GType
gst_clv_formula_register_type (void)
{
  return gst_clv_register_enum ("GstClvFormula", formulas);
}

GType
gst_clv_linearize_register_type (void)
{
  return gst_clv_register_enum ("GstClvLinearize", linearizations + 1);
}

GType
gst_clv_linearize_or_auto_register_type (void)
{
  return gst_clv_register_enum ("GstClvLinearizeOrAuto", linearizations);
}

const gdouble *
gst_clv_formula_get_weights (GstClvFormula formula)
{
  static const gdouble weights[][3] = {
    [GST_CLV_FORMULA_BT601] = { 0.299, 0.587, 0.114 },
    [GST_CLV_FORMULA_BT709] = { 0.2126, 0.7152, 0.0722 },
    [GST_CLV_FORMULA_BT2020] = { 0.2627, 0.6780, 0.0593 },
    [GST_CLV_FORMULA_AVERAGE] = { 1 / 3.0, 1 / 3.0, 1 / 3.0 },
  };

  return formula < G_N_ELEMENTS (weights) ? weights[formula] : NULL;
}

const GEnumValue *
gst_clv_formula_get_names (GstClvFormula formula)
{
  return &formulas[formula];
}

const gchar *
gst_clv_linearize_get_nick (GstClvLinearize linearize)
{
  return linearizations[linearize == GST_CLV_LINEARIZE_AUTO ? 0 : linearize + 1].value_nick;
}
