/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Damages PLY and PCD files at random. Each must give clouds that fit their caps or a message, and
 * the same ones in pieces of any size.
 * For a longer run, best under AddressSanitizer, set CLV_FUZZ_ROUNDS and CLV_FUZZ_SEED. */

#include "decoding.h"

#define QUICK_ROUNDS 3000

static void
damage (GString *bytes, GRand *random)
{
  static const gchar *const pieces[] = { " ", "\n", "\r", "#", "-", "0", "1", "8", "16385",
    "99999999", "4294967297", "18446744073709551615", "nan", "1e308", "\xff", "\xff\xff\xff\x7f",
    "%s", "list uint double ", "int64 ", "half ", "rgb", "U", "element e 99999999999\n",
    "property float r\nproperty char g\nproperty double b\n", "end_header\n", "DATA ascii\n" };
  const gchar *piece = pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))];
  const gint length = (gint) bytes->len, kind = g_rand_int_range (random, 0, 6);
  /* Headers are most of a sample's bytes, but the data deserves as many faults. */
  gint at =
      g_rand_int_range (random, g_rand_boolean (random) ? MAX (length - 32, 0) : 0, length + 1);

  if (kind >= 4) {
    while (at > 0 && !g_ascii_isspace (bytes->str[at - 1]))
      at--;
  }
  if (kind == 5)
    g_string_erase (bytes, at, (gssize) strcspn (bytes->str + at, " \n"));

  if (kind == 0)
    g_string_erase (bytes, at, g_rand_int_range (random, 0, MIN (length - at, 40) + 1));
  else if (kind <= 2 && at < length)
    bytes->str[at] = (gchar) g_rand_int (random);
  else
    g_string_insert (bytes, at, piece);
}

/* The clouds before the first message. Messages are not compared, since a decoder does not repeat a
 * warning for the same fields. */
static gchar *
clouds_of (const gchar *result)
{
  const gchar *message = strstr (result, "warning: ");

  message = message ? message : strstr (result, "error: ");
  return g_strndup (result, message ? (gsize) (message - result) : strlen (result));
}

GST_START_TEST (test_damaged_files)
{
  const guint rounds = clv_test_getenv_number ("CLV_FUZZ_ROUNDS", QUICK_ROUNDS);
  g_autoptr (GRand) random = g_rand_new_with_seed (clv_test_getenv_number ("CLV_FUZZ_SEED", 1));
  GstHarness *decoders[] = { decoder_new ("pcddec"), decoder_new ("plydec") };
  guint n_refused = 0;

  for (guint round = 0; round < rounds; round++) {
    const Sample *sample = &samples[round % n_samples];
    GstHarness *harness = decoders[g_str_equal (sample->decoder, "plydec")];
    g_autoptr (GString) file = g_string_new_len (sample->bytes, (gssize) sample->size);

    for (gint i = g_rand_int_range (random, 1, 3); i > 0; i--)
      damage (file, random);

    g_autofree gchar *whole = decode (harness, file->str, file->len, G_MAXINT);
    g_autofree gchar *pieces =
        decode (harness, file->str, file->len, g_rand_int_range (random, 7, 99));
    g_autofree gchar *clouds = clouds_of (whole), *same_clouds = clouds_of (pieces);
    const gboolean is_refused = strstr (whole, "error: ") != NULL;

    if (!g_utf8_validate (whole, -1, NULL) || (!*clouds && !is_refused) ||
        !g_str_equal (clouds, same_clouds) || is_refused != (strstr (pieces, "error: ") != NULL))
      fail ("round %u gave '%s', and in pieces '%s'", round, whole, pieces);
    n_refused += is_refused;
  }
  fail_unless (n_refused > rounds / 10 && n_refused < rounds * 9 / 10, "%u errors", n_refused);
  gst_harness_teardown (decoders[0]);
  gst_harness_teardown (decoders[1]);
}
GST_END_TEST

void
add_fuzz_tests (TCase *test_case)
{
  tcase_add_test (test_case, test_damaged_files);
}
