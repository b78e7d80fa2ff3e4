/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A cache file is the SHA-256 of the driver's binary in hexadecimal, then the binary. Drivers trust
 * their binaries, so a damaged one must never reach them. */

#include "program-cache.h"

#include <glib/gstdio.h>
#include <utime.h>

#include "clvision/context/call.h"
#include "clvision/context/context-private.h"

#define CHECKSUM_LENGTH 64

typedef struct {
  gchar *path;
  gint64 used;
  guint64 size;
} Entry;

/* The path of the cache file for @key, or of the cache's folder if @key is NULL. */
static gchar *
make_path (const gchar *key)
{
  return g_build_filename (g_get_user_cache_dir (), "gstreamer-1.0", "clvision", key, NULL);
}

static cl_program
load_binary (GstClvContext *context, const guchar *binary, gsize size, const gchar *options)
{
  cl_program program =
      clCreateProgramWithBinary (context->handle, 1, &context->info.id, &size, &binary, NULL, NULL);

  if (program &&
      !GST_CLV_CALL (NULL, clBuildProgram, program, 1, &context->info.id, options, NULL, NULL))
    g_clear_pointer (&program, clReleaseProgram);
  return program;
}

cl_program
gst_clv_program_cache_load (GstClvContext *context, const gchar *key, const gchar *options)
{
  g_autofree gchar *path = make_path (key);
  g_autofree gchar *contents = NULL;
  gsize length;

  if (!g_file_get_contents (path, &contents, &length, NULL) || length <= CHECKSUM_LENGTH)
    return NULL;

  const guchar *binary = (const guchar *) contents + CHECKSUM_LENGTH;
  const gsize size = length - CHECKSUM_LENGTH;
  g_autofree gchar *checksum = g_compute_checksum_for_data (G_CHECKSUM_SHA256, binary, size);
  if (memcmp (checksum, contents, CHECKSUM_LENGTH) != 0) {
    GST_WARNING ("Ignoring the damaged %s", path);
    return NULL;
  }

  /* File systems seldom record when a file was read. */
  g_utime (path, NULL);
  return load_binary (context, binary, size, options);
}

static gint
compare_newest_first (gconstpointer a, gconstpointer b)
{
  const Entry *first = a, *second = b;

  return (first->used < second->used) - (first->used > second->used);
}

static void
clear_entry (gpointer entry)
{
  g_free (((Entry *) entry)->path);
}

/* Temporary files that a killed process left behind age out with the rest. */
static void
trim (const gchar *folder, const gchar *kept)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const gchar *name;
  guint64 bytes = 0;

  g_array_set_clear_func (entries, clear_entry);
  while (listing && (name = g_dir_read_name (listing))) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);
    GStatBuf status;

    if (g_stat (path, &status) == 0) {
      const Entry entry = { g_steal_pointer (&path),
        g_str_equal (name, kept) ? G_MAXINT64 : status.st_mtime, status.st_size };
      g_array_append_val (entries, entry);
    }
  }

  g_array_sort (entries, compare_newest_first);
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);

    bytes += entry->size;
    if (i >= GST_CLV_MAX_CACHE_FILES || bytes > GST_CLV_MAX_CACHE_BYTES)
      g_unlink (entry->path);
  }
}

static gboolean
make_folder (void)
{
  g_autofree gchar *folder = make_path (NULL);

  return g_mkdir_with_parents (folder, 0700) == 0;
}

static void
write_entry (const gchar *key, const guchar *binary, gsize size)
{
  g_autofree gchar *path = make_path (key);
  g_autofree gchar *folder = make_path (NULL);
  g_autofree gchar *checksum = g_compute_checksum_for_data (G_CHECKSUM_SHA256, binary, size);
  g_autoptr (GString) contents =
      g_string_append_len (g_string_new (checksum), (const gchar *) binary, (gssize) size);
  g_autoptr (GError) error = NULL;

  /* This renames a temporary file, so other processes see all of it or none. */
  if (!g_file_set_contents (path, contents->str, (gssize) contents->len, &error))
    GST_INFO ("Not caching the program: %s", error->message);
  trim (folder, key);
}

void
gst_clv_program_cache_save (cl_program program, const gchar *key)
{
  gsize size = 0;

  /* The folder is checked first, as asking for the size makes PoCL compile every kernel. */
  if (!make_folder () ||
      !GST_CLV_CALL (
          NULL, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof (size), &size, NULL) ||
      size == 0)
    return;

  g_autofree guchar *binary = g_malloc0 (size);
  if (GST_CLV_CALL (
          NULL, clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof (binary), &binary, NULL))
    write_entry (key, binary, size);
}

cl_program
gst_clv_program_cache_add (
    GstClvContext *context, const gchar *key, const gchar *options, GBytes *binary)
{
  gsize size;
  const guchar *data = g_bytes_get_data (binary, &size);
  cl_program program = load_binary (context, data, size, options);

  if (program && make_folder ())
    write_entry (key, data, size);
  return program;
}
