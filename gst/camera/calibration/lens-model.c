/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The many names of lens models, and the many keys that files give them under. */

#include <string.h>

#include "parts.h"

#define UNSUPPORTED (-1)
#define UNKNOWN (-2)

/* Whatever these keys hold is the lens model. */
static const gchar *const CERTAIN_KEYS[] = { "distortionmodel", "distortiontype", "distmodel",
  NULL };
/* These may as well hold the name of a product, so only the names of models count. */
static const gchar *const VAGUE_KEYS[] = { "calibrationmodel", "cameramodel", "cammodel",
  "modeltype", "cameratype", "lensmodel", "lenstype", "projectionmodel", "projectiontype",
  "distortion", "model", "type", NULL };

static const struct {
  gint model;
  const gchar *names[16];
} NAMES[] = {
  { GST_CLV_LENS_PLUMB_BOB,
      { "none", "null", "plumbbob", "rationalpolynomial", "radtan", "radialtangential",
          "brownconrady", "brownconradyk", "brown", "opencv", "fullopencv", "pinholeradtan",
          "pinholefull" } },
  { GST_CLV_LENS_EQUIDISTANT,
      { "equidistant", "equi", "fisheye", "kannalabrandt", "kb", "opencvfisheye", "pinholeequi",
          "pinholeequidistant" } },
  /* librealsense projects by one formula for both. */
  { GST_CLV_LENS_MODIFIED_BROWN_CONRADY, { "modifiedbrownconrady", "inversebrownconrady" } },
  { UNSUPPORTED,
      { "omni", "omnidir", "omnidirectional", "mei", "ds", "doublesphere", "ucm", "eucm", "fov",
          "ftheta", "atan", "scaramuzza", "equirectangular", "thinprismfisheye",
          "radialdivision" } },
};

/* The values of rs2_distortion. */
static const gchar *const REALSENSE_NAMES[] = { "none", "modifiedbrownconrady",
  "inversebrownconrady", "ftheta", "brownconrady", "kannalabrandt" };

/* Also knows the names as enums print them: RS2_DISTORTION_KANNALA_BRANDT4, or
 * <distortion.brown_conrady: 4>. */
static gint
classify (const gchar *text)
{
  g_autofree gchar *folded = gst_clv_fold_key (text ? text : "");
  gchar *name = folded;

  for (const gchar *const *prefix = GST_CLV_KEYS ("distortion", "model"); *prefix; prefix++) {
    gchar *found = g_strrstr (name, *prefix);
    name = found ? found + strlen (*prefix) : name;
  }
  for (gsize end = strlen (name); end > 0 && g_ascii_isdigit (name[end - 1]); end--)
    name[end - 1] = '\0';

  for (guint i = 0; i < G_N_ELEMENTS (NAMES); i++) {
    if (g_strv_contains (NAMES[i].names, name))
      return NAMES[i].model;
  }
  return UNKNOWN;
}

gboolean
gst_clv_is_lens_model_name (const gchar *text)
{
  return classify (text) != UNKNOWN;
}

/* A RealSense's intrinsics, known by their ppx, may give the model as a number. */
static gint
classify_entry (const GstClvNode *entry)
{
  const gchar *text = gst_clv_node_get_text (entry);

  if (entry && text && strlen (text) == 1 && gst_clv_node_find (entry->parent, "ppx")) {
    const guint value = (guint) g_ascii_digit_value (*text);
    text = value < G_N_ELEMENTS (REALSENSE_NAMES) ? REALSENSE_NAMES[value] : text;
  }
  return classify (text);
}

static gboolean
refuse (const GstClvNode *entry, GError **error)
{
  return gst_clv_node_fail (entry, error,
      "'%s' is not supported. Calibrate with plumb_bob, rational_polynomial, radtan or equidistant",
      gst_clv_node_get_text (entry));
}

static const GstClvNode *
find_key (const GstClvScope *scope, const GstClvNode *inner, const gchar *key)
{
  const GstClvNode *entry = gst_clv_node_find (inner, key);

  return entry ? entry : gst_clv_scope_find_shared (scope, GST_CLV_KEYS (key));
}

gboolean
gst_clv_read_lens_model (const GstClvScope *scope, const GstClvNode *inner, gboolean distorts,
    GstClvLensModel *model, gboolean *is_named, GError **error)
{
  const GstClvNode *certain = NULL;

  for (const gchar *const *key = CERTAIN_KEYS; *key && !certain; key++)
    certain = find_key (scope, inner, *key);
  if (certain && certain->repeat) {
    return gst_clv_node_fail (
        certain, error, "it is given again on line %u. Keep one", certain->repeat->line);
  }

  const gchar *text = gst_clv_node_get_text (certain);
  gint found = classify_entry (certain);
  /* The flag that OpenCV's calibration sample writes. */
  if (gst_clv_node_get_number (gst_clv_node_find (scope->own.section, "fisheyemodel"), 0) == 1)
    found = GST_CLV_LENS_EQUIDISTANT;
  if (found < 0 && distorts && text && *text)
    return refuse (certain, error);

  for (const gchar *const *key = VAGUE_KEYS; *key; key++) {
    const GstClvNode *vague = find_key (scope, inner, *key);
    const gint named = classify_entry (vague);

    if (named == UNSUPPORTED)
      return refuse (vague, error);
    found = found < 0 ? named : found;
  }

  *is_named = found >= 0;
  *model = *is_named ? (GstClvLensModel) found : *model;
  return TRUE;
}
