/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Damages calibration files at random. Each must give a usable camera or a message.
 * For a longer run, best under AddressSanitizer, set CLV_FUZZ_ROUNDS and CLV_FUZZ_SEED. */

#include <math.h>

#include "camera/calibration/choice.h"
#include "samples.h"
#include "support.h"

#define ROUNDS 1500

static void
damage (GString *text, GRand *random)
{
  static const gchar *const pieces[] = { "[", "]", "{", "}", ",", ":", ": ", "- ", "\n", "\n---\n",
    "&a ", "*a", "? ", "!!x ", "\"", "'", "#", "/*", "//", "\\", "<", ">", "</", "<_>", "&#0;",
    "1e308", "nan", "-", "0", "\xff\xfe", "\xc3", "\nK: ", "\nheader: 1\n", "\ndata: ", "%", "|",
    "=", ";", "\n[image]\n", "\nk4: 1\n", "\ndistortion: " };
  const gsize at = g_rand_int_range (random, 0, text->len + 1);
  const gsize wanted = g_rand_int_range (random, 1, 40);
  const gsize length = MIN (wanted, text->len - at);

  switch (g_rand_int_range (random, 0, 5)) {
    case 0:
      g_string_erase (text, at, length);
      break;
    case 1:
      g_string_insert_len (
          text, g_rand_int_range (random, 0, text->len + 1), text->str + at, length);
      break;
    case 2:
      g_string_insert_c (text, at, (gchar) g_rand_int_range (random, 0, 256));
      break;
    default:
      g_string_insert (text, at, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
  }
}

static void
check_outcome (gboolean usable, GError **error, const GString *text)
{
  if (*error ? !g_utf8_validate ((*error)->message, -1, NULL) : !usable)
    fail ("neither a usable result nor a message for: %s", text->str);
  g_clear_error (error);
}

/* Returns whether the text gave a camera. */
static gboolean
read_everything (const GString *text, const GstClvCameraChoice *choice)
{
  /* Without a terminator, so that reading past the end shows. */
  g_autofree gchar *bytes = g_memdup2 (text->str, MAX (text->len, 1));
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvDocuments) documents = gst_clv_documents_parse (bytes, text->len, &error);
  GstClvCalibration calibration;
  GstClvTransform pose;
  GstClvCamera camera;

  check_outcome (documents != NULL, &error, text);
  if (!documents)
    return FALSE;

  const gboolean posed = gst_clv_read_color_pose (&pose, documents, choice->name, NULL, &error);
  check_outcome (posed && isfinite (pose.rows[0][0] + pose.rows[2][3]), &error, text);

  const gboolean read = gst_clv_calibration_read (&calibration, documents, choice, &error) &&
      gst_clv_calibration_fit (&calibration, choice->width, choice->height, &camera, &error);
  check_outcome (read && camera.fx > 0 && camera.fy != 0 &&
          isfinite (camera.fx + camera.fy + camera.cx + camera.cy),
      &error, text);
  return read;
}

static void
fuzz (const Sample *sample, guint usual_rounds, GRand *random)
{
  const guint rounds = clv_test_getenv_number ("CLV_FUZZ_ROUNDS", usual_rounds);
  guint n_read = 0;

  for (guint round = 0; round < rounds; round++) {
    g_autoptr (GString) text = g_string_new (sample->text);
    const GstClvCameraChoice choice = { sample->camera, "camera", round % 4 == 0, round % 5 == 0,
      sample->width ? sample->width : 320, sample->width ? sample->height : 240 };

    for (gint i = g_rand_int_range (random, 1, 5); i > 0; i--)
      damage (text, random);
    n_read += read_everything (text, &choice);
  }
  fail_unless (
      n_read > 0 && n_read < rounds, "%s: %u of %u were read", sample->name, n_read, rounds);
}

GST_START_TEST (test_damaged_files)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (clv_test_getenv_number ("CLV_FUZZ_SEED", 1));

  for (const Sample *sample = SAMPLES; sample->name; sample++)
    fuzz (sample, ROUNDS, random);
  fuzz (&(Sample){ "Kalibr pair", KALIBR_PAIR, .camera = "cam1" }, ROUNDS, random);
  fuzz (&(Sample){ "OpenCV pair", OPENCV_STEREO, .camera = "2" }, ROUNDS, random);
  for (const Sample *sample = TOOL_SAMPLES; sample->name; sample++)
    fuzz (sample, clv_test_is_thorough () ? ROUNDS : ROUNDS / 10, random);
}
GST_END_TEST;

static Suite *
calibration_fuzz_suite (void)
{
  Suite *suite = suite_create ("calibration-fuzz");
  TCase *test_case = clv_test_case_new (suite, "fuzz");

  tcase_add_test (test_case, test_damaged_files);
  return suite;
}

GST_CHECK_MAIN (calibration_fuzz);
