/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Depth frames, clouds and a reference camera for tests. */

#pragma once

#include <math.h>

#include "camera/camera.h"
#include "support.h"

G_BEGIN_DECLS

#define DEPTH_CAPS(format, width, height) \
  "video/x-raw,format=" format ",width=" #width ",height=" #height ",framerate=30/1"
#define CLOUD_CAPS(format, layout, width, height) \
  "application/x-pointcloud,format=" format ",layout=" layout ",width=" #width ",height=" #height \
  ",framerate=30/1"

typedef struct {
  gfloat x, y, z;
  guint8 blue, green, red, alpha;
} Point;

/* GRAY16_LE, GRAY16_BE or F32. */
gchar *depth_caps (const gchar *format, gint width, gint height);
/* With @padding bytes of 0xFF before the picture and after each row, described by a video meta. */
GstBuffer *depth_buffer (
    const gchar *format, gint width, gint height, const gfloat *raw, gsize padding);
/* GRAY16_LE. */
GstBuffer *flat_depth (gint width, gint height, gfloat raw);

/* Pushes @depth, and gives the cloud as Point, whose colour is 0 if it has none. */
GArray *cloud_of (GstHarness *harness, GstBuffer *depth);
GstBuffer *cloud_buffer (const Point *points, guint count, gboolean colored);

/* Within 1e-5 of the point's range. A NaN @z expects no point. */
void expect_point (const GArray *cloud, guint index, gdouble x, gdouble y, gdouble z);
/* Fails unless the current output caps are within @caps. */
void expect_caps (GstHarness *harness, const gchar *caps);
/* Pushes @buffer, and fails unless that gives no output and an error that contains @text. */
void expect_refusal (GstHarness *harness, GstBuffer *buffer, const gchar *text);
/* Fails unless the bus has exactly one warning, which contains @text. */
void expect_one_warning (GstHarness *harness, const gchar *text);

/* The pixel of the ray (x, y, 1), by OpenCV's and librealsense's formulas. */
void reference_project (const GstClvCamera *camera, gdouble x, gdouble y, gdouble *u, gdouble *v);

/* Spares each of a test's many harnesses a new OpenCL context, which is slow on GPUs. */
void keep_device_open (TCase *test_case);

/* The path of a temporary file. Freeing the path deletes the file. */
typedef gchar TempFile;
TempFile *temp_file_new (const gchar *text);
void temp_file_free (TempFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TempFile, temp_file_free)

G_END_DECLS
