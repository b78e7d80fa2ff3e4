/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trajectory.h"

#include <math.h>
#include <string.h>

#include "colmap-images.h"
#include "pose-columns.h"
#include "rigid.h"

#define MATRIX_NUMBERS 12
#define STAMPED_NUMBERS 8
#define MAX_POSITION 1e9
#define MIN_QUATERNION_LENGTH 1e-6
#define MAX_QUATERNION_ERROR 0.03
/* A quaternion with a larger w turns by under about 5 degrees. */
#define MIN_UNTURNED_W 0.999
/* In seconds. Containers round times to a millisecond, and files to their last digit. */
#define TIME_TOLERANCE 1e-3
/* A double holds a time since 1970 to a quarter of this. */
#define TIME_PRECISION 1e-6
/* No recording's samples are this many microseconds apart, so such steps are nanoseconds. */
#define MIN_STEP_IN_NANOSECONDS 2e6
#define MARK_LOST "For a pose that is not known, write nan"
#define CONVERT_ANGLES "Convert angles or rotation vectors, and give t x y z qx qy qz qw"

/* The offsets of a pose's parts in its numbers. A matrix replaces the position and the
 * quaternion. */
enum {
  KEY,
  POSITION,
  QUATERNION = 4
};

static gdouble *
numbers_of (const GstClvTrajectory *self, guint index)
{
  return &g_array_index (self->numbers, gdouble, (gsize) index * self->stride);
}

static gint
compare_doubles (gconstpointer a, gconstpointer b)
{
  const gdouble difference = *(const gdouble *) a - *(const gdouble *) b;

  return (difference > 0) - (difference < 0);
}

/* The median step between the times that lie @stride apart in @numbers. 0 if all times are
 * equal. */
static gdouble
find_median_step (const GArray *numbers, guint stride)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (gdouble));

  for (guint i = stride; i < numbers->len; i += stride) {
    const gdouble step =
        g_array_index (numbers, gdouble, i) - g_array_index (numbers, gdouble, i - stride);

    if (step > 0)
      g_array_append_val (steps, step);
  }
  g_array_sort (steps, compare_doubles);
  return steps->len ? g_array_index (steps, gdouble, (steps->len - 1) / 2) : 0;
}

/* Turns the times that lie @stride apart in @numbers into seconds, and returns their ticks a
 * second. The size of the times wins over the unit that a header has @named, because scripts copy
 * headers without correcting them. */
static gdouble
convert_to_seconds (GArray *numbers, guint stride, gdouble named)
{
  const gdouble last = g_array_index (numbers, gdouble, numbers->len - stride);
  const gboolean has_long_steps = find_median_step (numbers, stride) >= MIN_STEP_IN_NANOSECONDS;
  gdouble ticks = named > 0 ? named : has_long_steps ? 1e9 : 1;

  if (gst_clv_is_since_1970 (last / 1e9))
    ticks = 1e9;
  else if (gst_clv_is_since_1970 (last / 1e6) && named < 1e9)
    ticks = 1e6;
  else if (gst_clv_is_since_1970 (last / 1e3) && ticks == 1)
    ticks = 1e3;
  else if (gst_clv_is_since_1970 (last) && find_median_step (numbers, stride) < 100)
    ticks = 1;

  for (guint i = 0; i < numbers->len; i += stride)
    g_array_index (numbers, gdouble, i) /= ticks;
  return ticks;
}

static gboolean
expect_columns (const GstClvNumberLines *lines, guint count, GError **error)
{
  if (lines->count == 0)
    return gst_clv_number_lines_fail (lines, error, "the file ends in the middle of a pose");
  return lines->count == count ||
      (gst_clv_number_lines_check (lines, 0, MIN (count, GST_CLV_MAX_COLUMNS), FALSE, error) &&
          gst_clv_number_lines_fail (
              lines, error, "it has %u numbers, but needs %u", lines->count, count));
}

static gboolean
are_finite (const gdouble *numbers, guint count)
{
  while (count > 0 && isfinite (numbers[count - 1]))
    count--;
  return count == 0;
}

static gdouble
measure_quaternion (const gdouble *q)
{
  return hypot (hypot (q[0], q[1]), hypot (q[2], q[3]));
}

/* Whether any four neighbouring columns could be a unit quaternion. A lone 1 among zeros proves
 * nothing. */
static gboolean
has_unit_quaternion (const GstClvNumberLines *lines)
{
  for (guint i = 0; i + 4 <= MIN (lines->count, GST_CLV_MAX_COLUMNS); i++) {
    const gdouble *q = lines->numbers + i;

    if (fabs (measure_quaternion (q) - 1) < 1e-3 &&
        (q[0] != 0) + (q[1] != 0) + (q[2] != 0) + (q[3] != 0) > 1)
      return TRUE;
  }
  return FALSE;
}

/* Without @numbers the pose is lost. */
static void
append_pose (GstClvTrajectory *self, gdouble key, const gdouble *numbers)
{
  g_array_set_size (self->numbers, ++self->count * self->stride);

  gdouble *pose = numbers_of (self, self->count - 1);
  pose[KEY] = key;
  for (guint i = POSITION; i < self->stride; i++)
    pose[i] = numbers ? numbers[i - POSITION] : NAN;
  self->n_lost += !numbers;
}

static gboolean
add_row (GstClvTrajectory *self, const GstClvNumberLines *lines, const GstClvPoseColumns *columns,
    GError **error)
{
  const gdouble *row = lines->numbers;
  gdouble pose[G_N_ELEMENTS (columns->pose)], *p = pose, *q = pose + 3;

  for (guint i = 0; i < G_N_ELEMENTS (pose); i++) {
    pose[i] = row[columns->pose[i]];
    if (!gst_clv_number_lines_check (lines, columns->pose[i], 1, FALSE, error))
      return FALSE;
  }

  const gdouble length = measure_quaternion (q);
  const gboolean is_lost = !are_finite (pose, G_N_ELEMENTS (pose));
  const gdouble key = !self->has_times ? self->count
      : columns->nanoseconds < 0       ? row[columns->time]
                                       : row[columns->time] + row[columns->nanoseconds] / 1e9;
  const gdouble previous = self->count ? numbers_of (self, self->count - 1)[KEY] : key;

  if (!isfinite (key)) {
    return gst_clv_number_lines_check (
        lines, columns->time, columns->nanoseconds < 0 ? 1 : 2, !is_lost, error);
  }
  if (key < previous) {
    return gst_clv_number_lines_fail (
        lines, error, "its time goes back by %g s. Sort the lines by their times", previous - key);
  }
  if (!is_lost && (length < MIN_QUATERNION_LENGTH || isinf (length))) {
    return gst_clv_number_lines_fail (
        lines, error, "its quaternion has length %g, and so is no rotation. " MARK_LOST, length);
  }
  if (!is_lost && fabs (p[0]) + fabs (p[1]) + fabs (p[2]) > MAX_POSITION) {
    return gst_clv_number_lines_fail (lines, error,
        "the position is over %g m away. Check that the columns are t x y z qx qy qz qw",
        MAX_POSITION);
  }
  if (!is_lost && fabs (length - 1) > MAX_QUATERNION_ERROR && !self->doubtful_line) {
    if (has_unit_quaternion (lines)) {
      return gst_clv_number_lines_fail (lines, error,
          "its quaternion has length %g, but four other columns have length 1. Name the columns in "
          "a line above the first, as in t qw qx qy qz x y z",
          length);
    }
    self->doubtful_line = lines->line;
  }
  for (guint i = 0; i < 4; i++)
    q[i] /= length;
  append_pose (self, key, is_lost ? NULL : pose);
  return TRUE;
}

static gboolean
read_rows (GstClvTrajectory *self, GstClvNumberLines *lines, const GstClvPoseColumns *columns,
    GError **error)
{
  const guint count = lines->count;

  self->stride = STAMPED_NUMBERS;
  self->has_times = columns->time >= 0;
  while (lines->count > 0) {
    if (!expect_columns (lines, count, error) || !add_row (self, lines, columns, error) ||
        !gst_clv_number_lines_next (lines, error))
      return FALSE;
  }
  if (self->has_times && self->count > 0) {
    self->ticks_per_second =
        convert_to_seconds (self->numbers, self->stride, columns->ticks_per_second);
    self->step = find_median_step (self->numbers, self->stride);
  }
  return TRUE;
}

static gboolean
refuse_columns (const GstClvNumberLines *lines, GError **error)
{
  return gst_clv_number_lines_fail (lines, error,
      "it has %u numbers. Give each pose as t x y z qx qy qz qw, or without t, or as a 3x4 or 4x4 "
      "matrix, or name the columns so in a line above the first",
      lines->count);
}

/* Eight columns with nanoseconds and no commas are TUM's, unless they are EuRoC's or VINS's that
 * were saved again. The @first line may tell. */
static gboolean
check_w_is_last (GstClvTrajectory *self, const GstClvNumberLines *first, GError **error)
{
  const gdouble *quaternion = numbers_of (self, 0) + QUATERNION;
  g_autofree gchar *line = g_utf8_make_valid (first->fields[0], -1);

  /* Odometry starts without a rotation, and ORB-SLAM gives its nanoseconds decimals. */
  if (fabs (quaternion[3]) > MIN_UNTURNED_W || g_regex_match_simple ("^\\d+\\.\\d+\\s", line, 0, 0))
    return TRUE;

  /* Tables are saved with tabs or exponents, and VINS ends each line with a separator. */
  if (fabs (quaternion[0]) > MIN_UNTURNED_W ||
      g_regex_match_simple ("\\t|^\\S+[eE]|\\s$", line, 0, 0)) {
    return gst_clv_number_lines_fail (first, error,
        "with nanoseconds and no commas, qw may be first, as EuRoC and VINS have it, or last. Name "
        "the columns in a line above the first: t x y z qw qx qy qz, or t x y z qx qy qz qw");
  }
  if (gst_clv_is_since_1970 (numbers_of (self, 0)[KEY]))
    self->may_start_with_w = TRUE;
  return TRUE;
}

/* TUM's quaternions end in qw. EuRoC's and VINS's start with it; their files are known by commas
 * and nanoseconds, and have further columns. */
static gboolean
read_unnamed_rows (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  GstClvNumberLines first = *lines;
  const gint x = first.count >= STAMPED_NUMBERS;
  const GstClvPoseColumns columns = { x - 1, -1, { x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6 } };

  if (!read_rows (self, lines, &columns, error))
    return FALSE;

  const gboolean starts_with_w =
      self->ticks_per_second == 1e9 && (first.has_commas || first.count == 11 || first.count == 17);
  if (first.count > STAMPED_NUMBERS && (!starts_with_w || self->doubtful_line))
    return refuse_columns (&first, error);
  if (first.count < STAMPED_NUMBERS && self->doubtful_line) {
    first.line = self->doubtful_line;
    return gst_clv_number_lines_fail (&first, error,
        "its last four numbers are no quaternion, since their length is not 1. " CONVERT_ANGLES);
  }
  if (!starts_with_w && self->ticks_per_second == 1e9)
    return check_w_is_last (self, &first, error);
  for (guint i = 0; starts_with_w && i < self->count; i++) {
    gdouble *quaternion = numbers_of (self, i) + QUATERNION;
    const gdouble w = quaternion[0];

    memmove (quaternion, quaternion + 1, 3 * sizeof (gdouble));
    quaternion[3] = w;
  }
  return TRUE;
}

/* Leaves @lines at the matrix's last line. */
static gboolean
add_matrix (
    GstClvTrajectory *self, GstClvNumberLines *lines, guint columns, gdouble frame, GError **error)
{
  guint count = columns == MATRIX_NUMBERS ? MATRIX_NUMBERS : 16;
  gdouble numbers[16];
  GstClvTransform pose;

  for (guint done = 0; done < count; done += columns) {
    if (done > 0 && !gst_clv_number_lines_next (lines, error))
      return FALSE;

    /* A file's only matrix may lack the fourth row. */
    if (done == MATRIX_NUMBERS && lines->count == 0 && self->count == 0) {
      count = done;
      break;
    }
    if (!expect_columns (lines, columns, error) ||
        !gst_clv_number_lines_check (lines, 0, columns, FALSE, error))
      return FALSE;
    memcpy (numbers + done, lines->numbers, columns * sizeof (gdouble));
  }

  const gboolean is_lost = !are_finite (numbers, count);
  if (!is_lost &&
      !(gst_clv_transform_from_numbers (&pose, numbers, count, "", NULL) &&
          gst_clv_is_rigid (&pose))) {
    return gst_clv_number_lines_fail (lines, error,
        "the matrix that ends here is no pose. Give a rotation and a position, row by row, with "
        "0 0 0 1 as any fourth row. " MARK_LOST);
  }
  append_pose (self, frame, is_lost ? NULL : numbers);
  return TRUE;
}

/* Open3D's .log has a line of three numbers before each matrix, and the first is the frame's
 * number. Some scripts repeat the number @first for every frame, and then the frames are
 * counted. */
static gboolean
read_log_frame (const GstClvTrajectory *self, GstClvNumberLines *lines, gdouble first,
    gdouble *frame, GError **error)
{
  if (!expect_columns (lines, 3, error) || !gst_clv_number_lines_check (lines, 0, 3, TRUE, error))
    return FALSE;

  const gdouble previous = self->count ? numbers_of (self, self->count - 1)[KEY] : -1;
  *frame =
      lines->numbers[0] == first && self->count > 0 ? previous + 1 : MAX (lines->numbers[0], 0);
  if (*frame <= previous || *frame != floor (*frame)) {
    return gst_clv_number_lines_fail (lines, error,
        "%g is not the number of a later frame. Give one entry for each frame, in their order",
        *frame);
  }
  return gst_clv_number_lines_next (lines, error);
}

static gboolean
read_matrices (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  const gboolean is_log = lines->count == 3;
  const guint columns = is_log ? 4 : lines->count;
  const gdouble first = lines->numbers[0];

  while (lines->count > 0) {
    gdouble frame = self->count;

    if ((is_log && !read_log_frame (self, lines, first, &frame, error)) ||
        !add_matrix (self, lines, columns, frame, error) ||
        !gst_clv_number_lines_next (lines, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_colmap (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  g_autoptr (GArray) images = gst_clv_colmap_read_images (lines, error);

  for (guint i = 0; images && i < images->len; i++) {
    const GstClvColmapImage *image = &g_array_index (images, GstClvColmapImage, i);

    append_pose (self, image->frame, (const gdouble *) &image->camera_to_world);
  }
  return images != NULL;
}

static gboolean
read_poses (GstClvTrajectory *self, GstClvNumberLines *lines, GError **error)
{
  const guint n_headers = G_N_ELEMENTS (lines->headers);
  GstClvNumberLines with_empty_fields = *lines;
  gboolean has_unclear_header = FALSE, has_angles = FALSE;
  GstClvPoseColumns columns;

  self->stride = 1 + MATRIX_NUMBERS;
  if (gst_clv_colmap_is_image (lines))
    return read_colmap (self, lines, error);

  gst_clv_number_lines_keep_empty_fields (&with_empty_fields);
  for (guint i = 1; i <= n_headers && lines->count > 4; i++) {
    const gchar *header = lines->headers[(lines->line + n_headers - i) % n_headers];

    /* A quaternion before the position, with no time, usually means poses from the world to the
     * camera. */
    if (header && gst_clv_pose_columns_from_header (&columns, header, with_empty_fields.count) &&
        (columns.pose[0] < columns.pose[3] || columns.time >= 0)) {
      *lines = with_empty_fields;
      return read_rows (self, lines, &columns, error);
    }
    has_unclear_header |= header && gst_clv_header_names_quaternion (header);
    has_angles |= header && gst_clv_header_names_angles (header);
  }

  const guint count = lines->count;
  const gboolean may_start_with_rotation = !(fabs (lines->numbers[0]) > 1e3);
  if (count == 3 || count == 4 || ((count == 12 || count == 16) && may_start_with_rotation))
    return read_matrices (self, lines, error);
  if (has_unclear_header) {
    return gst_clv_number_lines_fail (lines, error,
        "the header above it leaves the columns in doubt. Give poses from the camera to the world, "
        "and name them as in t x y z qx qy qz qw");
  }
  if (has_angles)
    return gst_clv_number_lines_fail (
        lines, error, "the header above it names angles. " CONVERT_ANGLES);
  if (count == 7 || count == 8 || (count > 8 && (lines->has_commas || !may_start_with_rotation)))
    return read_unnamed_rows (self, lines, error);
  return gst_clv_number_lines_check (lines, 0, MIN (count, GST_CLV_MAX_COLUMNS), FALSE, error) &&
      refuse_columns (lines, error);
}

GstClvTrajectory *
gst_clv_trajectory_load (const gchar *path, GError **error)
{
  g_autoptr (GstClvTrajectory) self = g_new0 (GstClvTrajectory, 1);
  g_auto (GstClvNumberLines) lines = { 0 };

  self->numbers = g_array_new (FALSE, FALSE, sizeof (gdouble));
  if (!gst_clv_number_lines_open (&lines, path, error) || !read_poses (self, &lines, error))
    return NULL;
  if (self->count == 0)
    append_pose (self, 0, NULL);
  self->start = numbers_of (self, 0)[KEY];
  self->end = numbers_of (self, self->count - 1)[KEY];
  return g_steal_pointer (&self);
}

void
gst_clv_trajectory_free (GstClvTrajectory *trajectory)
{
  g_array_unref (trajectory->numbers);
  g_free (trajectory);
}

GstClvTransform
gst_clv_trajectory_get (const GstClvTrajectory *trajectory, guint index)
{
  const gdouble *numbers = numbers_of (trajectory, index);
  GstClvTransform pose;

  if (trajectory->stride == STAMPED_NUMBERS)
    return gst_clv_rigid_from_quaternion (numbers + QUATERNION, numbers + POSITION);
  memcpy (pose.rows, numbers + POSITION, sizeof pose.rows);
  return pose;
}

/* Interpolates the position along a straight line, and the rotation along the shorter arc. */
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
    const GstClvTrajectory *trajectory, gdouble key, GstClvTransform *pose)
{
  guint before = 0, after = trajectory->count - 1;

  while (after - before > 1) {
    const guint middle = before + (after - before) / 2;
    *(numbers_of (trajectory, middle)[KEY] <= key ? &before : &after) = middle;
  }

  const gdouble *a = numbers_of (trajectory, before);
  const gdouble *b = numbers_of (trajectory, after);
  if (a[KEY] + TIME_PRECISION < key && key < b[KEY] - TIME_PRECISION &&
      b[KEY] - a[KEY] <= GST_CLV_MAX_POSE_GAP + TIME_PRECISION &&
      !isnan (a[POSITION] + b[POSITION])) {
    *pose = blend (a, b, (key - a[KEY]) / (b[KEY] - a[KEY]));
    return TRUE;
  }

  const guint nearest = fabs (key - a[KEY]) < fabs (key - b[KEY]) ? before : after;
  const gdouble *found = numbers_of (trajectory, nearest);
  *pose = gst_clv_trajectory_get (trajectory, nearest);
  return fabs (key - found[KEY]) <= TIME_TOLERANCE && !isnan (found[POSITION]);
}

gdouble
gst_clv_times_to_seconds (GArray *times, const gchar *header)
{
  g_autofree gchar *name = header ? g_strndup (header, strcspn (header, ",;")) : NULL;

  return convert_to_seconds (times, 1, name ? gst_clv_ticks_per_second_from_name (name) : 0);
}

static guint
count_fields (const gchar *line)
{
  g_auto (GStrv) fields = g_regex_split_simple ("[^\\s,;]+", line, 0, 0);

  return g_strv_length (fields) - 1;
}

/* Whether @line, which starts with no number, is a frame's line like @row, and so no header. A
 * header names a time, or is a longer title, or has several names and neither a file nor a number.
 */
static gboolean
is_row_without_time (const gchar *line, const gchar *row)
{
  static const gchar comment_or_name_of_time[] = "^[\\s\"]*(?:[#%]|(?:t|ts|t?_?[mun]s|[\\w.]*(?:"
                                                 "time|stamp|sec|pts)[a-z_.]*)(?:[\\s,;\"[(]|$))";
  static const gchar file_or_number[] = "\\d{3}|(?:\\.\\w{3,4}|[\\s,;][-+.\\d]+)[\\s,;\"]*$";
  g_autofree gchar *text = g_utf8_make_valid (line, -1);
  g_autofree gchar *model = g_utf8_make_valid (row, -1);
  const guint count = count_fields (text);

  return !g_regex_match_simple (comment_or_name_of_time, text, G_REGEX_CASELESS, 0) &&
      count <= count_fields (model) &&
      (count == 1 || g_regex_match_simple (file_or_number, text, 0, 0));
}

/* A frame's line that passed for a header would give every later frame the next one's time. */
static gboolean
check_headers (GstClvNumberLines *lines, GError **error)
{
  const guint n_headers = G_N_ELEMENTS (lines->headers);

  for (guint line = MAX (lines->line, n_headers) - n_headers; line < lines->line; line++) {
    const gchar *header = lines->headers[line % n_headers];

    if (header && is_row_without_time (header, lines->fields[0])) {
      lines->line = line;
      return gst_clv_number_lines_fail (lines, error,
          "it does not start with a time. Correct it, or start the line with # if it is a header");
    }
  }
  return TRUE;
}

GArray *
gst_clv_frame_times_load (const gchar *path, GError **error)
{
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (gdouble));
  g_auto (GstClvNumberLines) lines = { 0 };

  if (!gst_clv_number_lines_open (&lines, path, error) || !check_headers (&lines, error))
    return NULL;
  gst_clv_number_lines_keep_empty_fields (&lines);

  const gchar *header = lines.headers[(lines.line - 1) % G_N_ELEMENTS (lines.headers)];
  while (lines.count > 0) {
    g_array_append_val (times, lines.numbers[0]);
    if (!gst_clv_number_lines_check (&lines, 0, 1, TRUE, error) ||
        !gst_clv_number_lines_next (&lines, error))
      return NULL;
  }

  gst_clv_times_to_seconds (times, header);
  return g_steal_pointer (&times);
}
