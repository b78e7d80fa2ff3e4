/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sample files for plydec and pcddec, and what comes of a file. */

#pragma once

#include "support.h"

G_BEGIN_DECLS

#define PLY_XYZ "property float x\nproperty float y\nproperty float z\n"
#define PCD_XYZ "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n"
/* A literal that may hold zeros. */
#define BYTES(literal) literal, sizeof (literal) - 1

typedef struct {
  const gchar *decoder;
  const gchar *bytes;
  gsize size;
  const gchar *expected; /* As decode() describes it. */
} Sample;

/* One of each encoding. None has bytes to spare at its end, but for the last line feed of text. */
extern const Sample samples[];
extern const guint n_samples;

/* Sends a stream of @bytes in pieces of @piece_size, and flushes. Each cloud gives its format,
 * layout and points; each message gives "warning: " or "error: " and its text. */
gchar *decode (GstHarness *harness, const gchar *bytes, gsize size, gsize piece_size);
GstHarness *decoder_new (const gchar *description);

void add_fuzz_tests (TCase *test_case);

G_END_DECLS
