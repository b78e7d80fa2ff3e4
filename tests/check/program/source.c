/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading a user's source and parameters, which needs no device. */

#include "program/source.h"

#include <glib/gstdio.h>

#include "support.h"

#define CLEAN "/* A\n * b. */\n#pragma params size=2 // Pixels.\nfloat x;\n"

static gchar *folder;

static void
make_folder (void)
{
  folder = g_dir_make_tmp ("clvision-XXXXXX", NULL);
}

static void
remove_folder (void)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  for (const gchar *name; (name = g_dir_read_name (listing));) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);
    g_remove (path);
  }
  g_rmdir (folder);
  g_free (folder);
}

static GstClvSource *
save_and_read (const gchar *name, const gchar *text, gssize size, GError **error)
{
  g_autofree gchar *path = g_build_filename (folder, name, NULL);

  fail_unless (g_file_set_contents (path, text, size, NULL));
  return gst_clv_source_new_from_file (path, error);
}

static void
expect_refusal (const gchar *text, gssize size, const gchar *cause)
{
  g_autoptr (GError) error = NULL;

  fail_if (save_and_read ("a.cl", text, size, &error));
  fail_unless (strstr (error->message, cause) != NULL, "%s", error->message);
}

GST_START_TEST (test_files_as_people_save_them)
{
  static const gchar *const variants[] = {
    ("\xef\xbb\xbf" CLEAN),
    "/* A\r\n * b. */\r\n#pragma params size=2 // Pixels.\r\nfloat x;\r\n",
    "/* A\r * b. */\r#pragma params size=2 // Pixels.\rfloat x;",
    "/* \xe9\n * b. */\n  # pragma\tparams  size = +2.0, // \"\nfloat x;\n",
  };
  g_autoptr (GstClvSource) clean = save_and_read ("a.cl", CLEAN, -1, NULL);
  g_autoptr (GstClvSource) saved = save_and_read ("a.cl", variants[__i__], -1, NULL);

  fail_unless_equals_string (saved->text, clean->text);
  fail_unless_equals_int (saved->defaults->len, 1);
  fail_unless_equals_float (gst_clv_params_find (saved->defaults, "size")->value[0], 2);
}
GST_END_TEST;

GST_START_TEST (test_comments_and_literals_hold_no_directives)
{
  g_autoptr (GstClvSource) source = gst_clv_source_new_from_text (
      "/*\n#pragma params a=1\n#include \"absent\" */\n// hidden \\\n#pragma params b=1\n"
      "printf (\"/* \\\" //\"); '\"';\n#pragma params c=1, \\\n d=2 /* e=3\n */, f=4\nshown",
      NULL);

  fail_unless_equals_int (source->defaults->len, 3);
  fail_unless (gst_clv_params_find (source->defaults, "f"));
  fail_unless (strstr (source->text, "printf (\"/* \\\" //\"); '\"';\n#line 10 \"source\"\nshown"));
  fail_if (strstr (source->text, "absent") || g_hash_table_contains (source->words, "hidden"));
}
GST_END_TEST;

GST_START_TEST (test_includes_lie_beside_their_file_and_may_be_circular)
{
  gst_clv_source_unref (
      save_and_read ("b.h", "#include \"a.cl\"\n#pragma params b=1\nint inner;", -1, NULL));
  g_autoptr (GstClvSource) source =
      save_and_read ("a.cl", "#include \"b.h\"\nint outer;", -1, NULL);

  fail_unless (
      g_pattern_match_simple (
          "*#line 3 \"*/b.h\"\nint inner;\n#line 2 \"*/a.cl\"\nint outer;\n", source->text),
      "%s", source->text);
  fail_unless (gst_clv_params_find (source->defaults, "b"));
}
GST_END_TEST;

GST_START_TEST (test_a_file_name_stays_text)
{
  g_autoptr (GstClvSource) source = save_and_read ("a\"\n#error \\?\xff", "int x;", -1, NULL);

  fail_unless (g_str_has_suffix (source->text, "/a\\042\\012#error \\134\\077\\377\"\nint x;\n"),
      "%s", source->text);
  fail_unless (g_utf8_validate (source->name, -1, NULL));
}
GST_END_TEST;

GST_START_TEST (test_limits)
{
  g_autofree gchar *text = g_strnfill (GST_CLV_MAX_SOURCE_SIZE + 1, ';');
  g_autoptr (GString) includes = g_string_new (NULL);
  g_autoptr (GstClvSource) largest = save_and_read ("large.h", text + 1, -1, NULL);

  fail_unless (largest != NULL);
  fail_if (gst_clv_source_new_from_text (text, NULL));
  expect_refusal (text, -1, "a.cl: it is over 1 MiB");
  expect_refusal ("#include \"large.h\"", -1, "a.cl with what it includes: it is over 1 MiB");
  expect_refusal ("int a;\0int b;", 13, "zero byte");
  expect_refusal ("\n#pragma params a", -1, "a.cl:2: #pragma params");
  expect_refusal ("\n#pragma output opaque", -1, "a.cl:2: #pragma output");
  for (guint i = 0; i < 257; i++)
    g_string_append (includes, "#include \"absent\"\n");
  expect_refusal (includes->str, -1, "over 256 times");
}
GST_END_TEST;

GST_START_TEST (test_params_that_cannot_be_read)
{
  static const gchar *const texts[] = { "a", "a=", "=1", "1a=1", "a=1 b=2", "a=1,5", "a=<>",
    "a=<1,>", "a=<1,2", "a=<1,2,3,4,5>", "a=nan", "a=1e39", "a=1, a=2", "a.b=1", "a=true", "a=1,,",
    "\xff=1" };
  g_autoptr (GString) many = g_string_new (NULL);

  for (guint i = 0; i <= GST_CLV_MAX_PARAMS; i++)
    g_string_append_printf (many, "p%u=1,", i);
  for (guint i = 0; i <= G_N_ELEMENTS (texts); i++) {
    const gchar *text = i < G_N_ELEMENTS (texts) ? texts[i] : many->str;
    g_autoptr (GArray) params = gst_clv_params_new ();
    g_autoptr (GError) error = NULL;

    fail_if (gst_clv_params_parse (params, text, "params", &error), "%s", text);
    fail_unless (
        g_str_has_prefix (error->message, "params") && g_utf8_validate (error->message, -1, NULL));
  }
}
GST_END_TEST;

GST_START_TEST (test_random_text_is_read_or_refused)
{
  static const gchar *const pieces[] = { "/*", "*/", "//", "\"", "'", "\\", "\n", "\r", " ", "#",
    "a", "#include \"", "#include <", "pixel.cl>", "#pragma params ", "=", "1", ",", "<", ">",
    "\xff" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < 3000; round++) {
    g_autoptr (GString) text = g_string_new (NULL);
    g_autoptr (GError) error = NULL;

    for (gint i = g_rand_int_range (random, 0, 16); i > 0; i--)
      g_string_append (text, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
    g_autoptr (GstClvSource) source = gst_clv_source_new_from_text (text->str, &error);
    fail_unless (source
            ? g_str_has_prefix (source->text, "#line 1 ")
            : strstr (error->message, "#pragma params") || strstr (error->message, "it is empty"));
  }
}
GST_END_TEST;

static Suite *
program_source_suite (void)
{
  Suite *suite = suite_create ("program-source");
  TCase *test_case = clv_test_case_new (suite, "source");

  tcase_add_checked_fixture (test_case, make_folder, remove_folder);
  tcase_add_loop_test (test_case, test_files_as_people_save_them, 0, 4);
  tcase_add_test (test_case, test_comments_and_literals_hold_no_directives);
  tcase_add_test (test_case, test_includes_lie_beside_their_file_and_may_be_circular);
  tcase_add_test (test_case, test_a_file_name_stays_text);
  tcase_add_test (test_case, test_limits);
  tcase_add_test (test_case, test_params_that_cannot_be_read);
  tcase_add_test (test_case, test_random_text_is_read_or_refused);
  return suite;
}

GST_CHECK_MAIN (program_source)
