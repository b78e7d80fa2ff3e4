/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trajectory.h"

#include <math.h>
#include <string.h>

#include "number-lines.h"
#include "rigid.h"

#define MATRIX_NUMBERS 12
#define STAMPED_NUMBERS 8
#define MAX_POSITION 1e9
#define MIN_QUATERNION_LENGTH 1e-6
/* In seconds. Containers round times to a millisecond, and files to their last digit. */
#define TIME_TOLERANCE 1e-3

/* Where a stamped pose has its parts. */
enum {
  TIME,
  POSITION,
  QUATERNION = 4
};

static gboolean
expect_columns (const GstClvNumberLines *lines, guint count, GError **error)
{
  if (lines->count == 0)
    return gst_clv_number_lines_fail (lines, error, "the file ends in the middle of a pose");
  return lines->count == count ||
      gst_clv_number_lines_fail (
          lines, error, "it has %u numbers, but needs %u", lines->count, count);
}

static gboolean
check_position (const GstClvNumberLines *lines, gdouble distance, GError **error)
{
  return distance <= MAX_POSITION ||
      gst_clv_number_lines_fail (lines, error,
          "the position is over %g m away. Check that the columns are t x y z qx qy qz qw",
          MAX_POSITION);
}

/* TUM's order ends in qw, but a @header may say that the quaternion starts with it. */
static gboolean
read_header (
    const GstClvNumberLines *lines, const gchar *header, gboolean *starts_with_w, GError **error)
{
  const gchar *start = header + strspn (header, "#% ");
  g_autofree gchar *text = g_ascii_strdown (start, (gssize) strcspn (start, "#"));
  g_auto (GStrv) words = g_strsplit_set (text, " \t,;\"", 64);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  guint w = 0;

  for (gchar **word = words; *word; word++) {
    /* Units may follow the names, in brackets. */
    if (!strchr ("[(", **word))
      g_ptr_array_add (names, *word);
  }
  while (w < names->len && !g_regex_match_simple ("^(q|r|quat|.*[._])?w$", names->pdata[w], 0, 0))
    w++;
  if (names->len < lines->count || w + 1 >= lines->count)
    return TRUE;

  const gchar *next = names->pdata[w + 1];
  if (w + 4 == lines->count && g_str_has_suffix (next, "x") &&
      strncmp (next, names->pdata[w], strlen (next) - 1) == 0) {
    *starts_with_w = TRUE;
    return TRUE;
  }
  return names->len > lines->count ||
      gst_clv_number_lines_fail (lines, error,
          "the header above it has the columns in another order than t x y z qx qy qz qw. Reorder "
          "them");
}

static gboolean
add_stamped_pose (
    GstClvTrajectory *self, const GstClvNumberLines *lines, gboolean starts_with_w, GError **error)
{
  gdouble pose[STAMPED_NUMBERS] = { 0 };
  gdouble *q = pose + QUATERNION;

  memcpy (pose + STAMPED_NUMBERS - lines->count, lines->numbers, lines->count * sizeof (gdouble));
  for (guint i = 0; starts_with_w && i < 4; i++)
    q[i] = lines->numbers[lines->count - 4 + (i + 1) % 4];

  const gdouble length = sqrt (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  if (length < MIN_QUATERNION_LENGTH || !isfinite (length)) {
    return gst_clv_number_lines_fail (lines, error,
        "its quaternion has length %g, and so is no rotation. Remove the line", length);
  }
  if (fabs (length - 1) > 0.1 && !self->doubtful_line)
    self->doubtful_line = lines->line;
  for (guint i = 0; i < 4; i++)
    q[i] /= length;

  const gdouble previous = self->numbers->len
      ? g_array_index (self->numbers, gdouble, self->numbers->len - STAMPED_NUMBERS)
      : pose[TIME];
  if (pose[TIME] < previous) {
    return gst_clv_number_lines_fail (lines, error,
        "its time goes back by %g s. Sort the lines by their times", previous - pose[TIME]);
  }
  g_array_append_vals (self->numbers, pose, STAMPED_NUMBERS);
  return check_position (
      lines, fabs (pose[POSITION]) + fabs (pose[POSITION + 1]) + fabs (pose[POSITION + 2]), error);
}

static gboolean
read_stamped_poses (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  const guint columns = lines->count;
  gboolean starts_with_w = FALSE;

  self->stride = STAMPED_NUMBERS;
  self->has_times = columns == STAMPED_NUMBERS;
  self->start = self->has_times ? lines->numbers[TIME] : 0;
  for (guint i = 0; i < G_N_ELEMENTS (lines->headers); i++) {
    if (lines->headers[i] && !read_header (lines, lines->headers[i], &starts_with_w, error))
      return FALSE;
  }

  while (lines->count > 0) {
    if (!expect_columns (lines, columns, error) ||
        !add_stamped_pose (self, lines, starts_with_w, error) ||
        !gst_clv_number_lines_next (lines, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

/* Leaves @lines at the matrix's last line. */
static gboolean
add_matrix (GstClvTrajectory *self, GstClvNumberLines *lines, guint columns, GError **error)
{
  const guint count = columns == MATRIX_NUMBERS ? MATRIX_NUMBERS : 16;
  gdouble numbers[16];
  GstClvTransform pose;

  for (guint done = 0; done < count; done += columns) {
    if ((done > 0 && !gst_clv_number_lines_next (lines, FALSE, error)) ||
        !expect_columns (lines, columns, error))
      return FALSE;
    memcpy (numbers + done, lines->numbers, columns * sizeof (gdouble));
  }

  if (!gst_clv_transform_from_numbers (&pose, numbers, count, "", NULL) ||
      !gst_clv_is_rigid (&pose)) {
    return gst_clv_number_lines_fail (lines, error,
        "the matrix that ends here is no pose. Give a rotation and a position, row by row, with "
        "0 0 0 1 as any fourth row");
  }
  g_array_append_vals (self->numbers, pose.rows, MATRIX_NUMBERS);
  return TRUE;
}

static gboolean
read_matrices (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  /* Open3D's .log has a line of three frame numbers before each matrix. */
  const gboolean is_log = lines->count == 3;
  const guint columns = is_log ? 4 : lines->count;

  self->stride = MATRIX_NUMBERS;
  while (lines->count > 0) {
    if ((is_log &&
            !(expect_columns (lines, 3, error) &&
                gst_clv_number_lines_next (lines, FALSE, error))) ||
        !add_matrix (self, lines, columns, error) ||
        !gst_clv_number_lines_next (lines, FALSE, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_poses (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  switch (lines->count) {
    case 7:
    case 8:
      return read_stamped_poses (self, lines, error);
    case 3:
    case 4:
    case 12:
    case 16:
      return read_matrices (self, lines, error);
    default:
      return gst_clv_number_lines_fail (lines, error,
          "it has %u numbers. Give each pose as t x y z qx qy qz qw, or without t, or as a 3x4 or "
          "4x4 matrix",
          lines->count);
  }
}

GstClvTrajectory *
gst_clv_trajectory_load (const gchar *path, GError **error)
{
  g_autoptr (GstClvTrajectory) self = g_new0 (GstClvTrajectory, 1);
  g_auto (GstClvNumberLines) lines = { 0 };

  self->numbers = g_array_new (FALSE, FALSE, sizeof (gdouble));
  if (!gst_clv_number_lines_open (&lines, path, error) ||
      !gst_clv_number_lines_next (&lines, FALSE, error) || !read_poses (self, &lines, error))
    return NULL;
  self->count = self->stride ? self->numbers->len / self->stride : 0;
  return g_steal_pointer (&self);
}

void
gst_clv_trajectory_free (GstClvTrajectory *trajectory)
{
  g_array_unref (trajectory->numbers);
  g_free (trajectory);
}

static const gdouble *
numbers_of (const GstClvTrajectory *self, guint index)
{
  return &g_array_index (self->numbers, gdouble, (gsize) index * self->stride);
}

GstClvTransform
gst_clv_trajectory_get (const GstClvTrajectory *trajectory, guint index)
{
  const gdouble *numbers = numbers_of (trajectory, index);
  GstClvTransform pose;

  if (trajectory->stride == STAMPED_NUMBERS)
    return gst_clv_rigid_from_quaternion (numbers + QUATERNION, numbers + POSITION);
  memcpy (pose.rows, numbers, sizeof pose.rows);
  return pose;
}

/* Along a straight line, and the shorter arc at a steady rate. */
static GstClvTransform
blend (const gdouble *a, const gdouble *b, gdouble share)
{
  gdouble cosine = 0, pose[STAMPED_NUMBERS];

  for (guint i = QUATERNION; i < STAMPED_NUMBERS; i++)
    cosine += a[i] * b[i];

  const gdouble angle = acos (MIN (fabs (cosine), 1));
  const gdouble of_a = angle > 0 ? sin ((1 - share) * angle) : 1 - share;
  const gdouble of_b = copysign (angle > 0 ? sin (share * angle) : share, cosine);
  for (guint i = POSITION; i < STAMPED_NUMBERS; i++)
    pose[i] = i < QUATERNION ? a[i] + share * (b[i] - a[i]) : of_a * a[i] + of_b * b[i];
  return gst_clv_rigid_from_quaternion (pose + QUATERNION, pose + POSITION);
}

gboolean
gst_clv_trajectory_interpolate (
    const GstClvTrajectory *trajectory, gdouble time, GstClvTransform *pose)
{
  guint before = 0, after = trajectory->count - 1;

  while (after - before > 1) {
    const guint middle = before + (after - before) / 2;
    *(numbers_of (trajectory, middle)[TIME] <= time ? &before : &after) = middle;
  }

  const gdouble *a = numbers_of (trajectory, before);
  const gdouble *b = numbers_of (trajectory, after);
  if (a[TIME] < time && time < b[TIME] && b[TIME] - a[TIME] <= GST_CLV_MAX_POSE_GAP + 1e-6) {
    *pose = blend (a, b, (time - a[TIME]) / (b[TIME] - a[TIME]));
    return TRUE;
  }

  const guint nearest = fabs (time - a[TIME]) < fabs (time - b[TIME]) ? before : after;
  *pose = gst_clv_trajectory_get (trajectory, nearest);
  return fabs (time - numbers_of (trajectory, nearest)[TIME]) <= TIME_TOLERANCE;
}

GArray *
gst_clv_frame_times_load (const gchar *path, GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_auto (GstClvNumberLines) lines = { 0 };

  if (!gst_clv_number_lines_open (&lines, path, error))
    return NULL;
  while (gst_clv_number_lines_next (&lines, TRUE, error)) {
    if (lines.count == 0)
      return g_steal_pointer (&times);
    g_array_append_val (times, lines.numbers[0]);
  }
  return NULL;
}
