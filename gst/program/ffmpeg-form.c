/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Kernels with the arguments of FFmpeg's program_opencl. As in FFmpeg, the kernel runs once for
 * each plane, with exactly one work-item for each of the plane's pixels. */

#include "ffmpeg-form.h"

#include <string.h>

#include "routine.h"

#define SIGNATURE "write_only image2d_t, unsigned int, read_only image2d_t"
#define CONVERT_FIRST "Convert to RGBA first, or write the kernel as an effect."

/* The order of a routine's images. */
enum {
  OUTPUT,
  INPUT,
  COMPANION
};

static const gchar *
name_format (const GstClvLayout *layout)
{
  return gst_clv_layout_is_video (layout) ? GST_VIDEO_INFO_NAME (&layout->video) : "such arrays";
}

gboolean
gst_clv_ffmpeg_form_check_layout (const GstClvLayout *layout, GError **error)
{
  gchar entry[32];

  g_snprintf (entry, sizeof (entry), " %s,", name_format (layout));
  if (gst_clv_layout_is_video (layout) ? strstr (" " GST_CLV_IMAGE_FORMATS ",", entry) != NULL
                                       : layout->n_components != 3)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A kernel in FFmpeg's form needs OpenCL images, and there are none for %s. " CONVERT_FIRST,
      name_format (layout));
  return FALSE;
}

/* The first of the components that plane @index holds. */
static const GstClvComponent *
find_component (const GstClvLayout *layout, guint index)
{
  guint c = 0;

  while (gst_clv_layout_is_video (layout) && GST_VIDEO_INFO_COMP_PLANE (&layout->video, c) != index)
    c++;
  return &layout->components[c];
}

static cl_image_format
find_format (const GstClvLayout *layout, guint index)
{
  /* By the place of red in a pixel. */
  static const cl_channel_order orders[] = { CL_RGBA, CL_ARGB, CL_BGRA, 0x10C3 /* CL_ABGR */ };
  const guint channels = find_component (layout, index)->step / layout->sample_size;
  const guint red =
      layout->kind == GST_CLV_KIND_RGB ? GST_VIDEO_INFO_COMP_POFFSET (&layout->video, 0) : 0;
  cl_image_format format = { channels == 1 ? CL_R : CL_RG, CL_FLOAT };

  if (channels == 4)
    format.image_channel_order = orders[red];
  if (layout->sample != GST_CLV_SAMPLE_F32)
    format.image_channel_data_type = layout->sample_size == 1 ? CL_UNORM_INT8 : CL_UNORM_INT16;
  return format;
}

static gboolean
ensure_images (GstClvRoutine *routine, guint role, const GstClvLayout *layout, GError **error)
{
  for (guint index = 0; index < gst_clv_layout_count_planes (layout); index++) {
    const GstClvComponent *size = find_component (layout, index);
    const cl_image_format format = find_format (layout, index);
    GstClvImage **image = &routine->images[role][index];
    gboolean is_supported;

    if (gst_clv_image_matches (*image, format, size->width, size->height))
      continue;
    if (!gst_clv_image_query_format (routine->engine, format, &is_supported, error))
      return FALSE;
    if (!is_supported) {
      g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          "A kernel in FFmpeg's form needs OpenCL images, and %s has none for %s. " CONVERT_FIRST,
          routine->engine->info->name, name_format (layout));
      return FALSE;
    }
    g_clear_pointer (image, gst_clv_image_free);
    *image = gst_clv_image_new (routine->engine, format, size->width, size->height, error);
    if (!*image)
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_same_format (
    const GstClvLayout *in, const GstClvLayout *other, const gchar *role, GError **error)
{
  if (in->video.finfo == other->video.finfo && in->n_components == other->n_components)
    return TRUE;
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "A kernel in FFmpeg's form takes one plane of each frame at a time, but the input is %s and "
      "the %s is %s. Give both the same format.",
      name_format (in), role, name_format (other));
  return FALSE;
}

static gboolean
write_text (GstClvRoutine *routine, GError **error)
{
  routine->text = g_strdup (routine->source->text);
  return TRUE;
}

/* One program serves every format. */
static gchar *
make_options (GstClvRoutine *routine, const GstClvLayouts *layouts, GError **error)
{
  const GstClvLayout *in = layouts->in, *companion = layouts->companion;

  if (!gst_clv_ffmpeg_form_check_layout (in, error) ||
      !check_same_format (in, layouts->out, "output", error) ||
      (companion && !check_same_format (in, companion, "companion", error)) ||
      !ensure_images (routine, OUTPUT, layouts->out, error) ||
      !ensure_images (routine, INPUT, in, error) ||
      (companion && !ensure_images (routine, COMPANION, companion, error)))
    return NULL;
  return g_strdup ("");
}

static gboolean
has_type (const gchar *type, guint index)
{
  if (index == 1)
    return g_strv_contains ((const gchar *[]){ "uint", "unsigned int", "int", NULL }, type);
  return g_str_has_prefix (type, index == 0 ? "write_only" : "read_only") &&
      g_str_has_suffix (type, "image2d_t");
}

static gboolean
check_kernel (const GstClvRoutine *routine, GError **error)
{
  g_auto (GStrv) types = gst_clv_kernel_describe_arguments (routine->kernel, error);
  guint right = 0;

  if (!types)
    return FALSE;
  while (types[right] && has_type (types[right], right))
    right++;
  if (!types[right] && right == 3 + (guint) routine->reads_companion)
    return TRUE;

  g_autofree gchar *taken = g_strjoinv (", ", types);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      "The kernel %s of %s has the arguments (%s). It must take (" SIGNATURE "), and one more "
      "read_only image2d_t if and only if use-companion is true, which it is%s.",
      routine->kernel_name, routine->source->name, taken, routine->reads_companion ? "" : " not");
  return FALSE;
}

static gchar *
suggest_remedy (const GstClvRoutine *routine, const GError *error)
{
  g_autofree gchar *name = g_utf8_make_valid (routine->kernel_name, -1);

  if (!strstr (error->message, "CL_INVALID_KERNEL_NAME"))
    return NULL;
  return g_strdup_printf ("%s has no kernel called %s. Give the name of one of its __kernel "
                          "functions, or leave the kernel property unset for an effect.",
      routine->source->name, name);
}

static gboolean
load_plane (GstClvImage *image, const GstClvFrame *frame, guint index, GError **error)
{
  const GstClvPlane plane = gst_clv_layout_get_plane (&frame->layout, index);

  return gst_clv_image_load (image, frame->block, &plane, error);
}

static gboolean
launch (GstClvRoutine *routine, const GstClvInvocation *call, GError **error)
{
  const GstClvLayout *out = &call->out->layout;

  for (guint index = 0; index < gst_clv_layout_count_planes (out); index++) {
    GstClvImage *output = routine->images[OUTPUT][index], *input = routine->images[INPUT][index];
    GstClvImage *companion = call->companion ? routine->images[COMPANION][index] : input;
    const GstClvComponent *size = find_component (out, index);
    const GstClvPlane plane = gst_clv_layout_get_plane (out, index);
    const GstClvGrid grid = { { size->width, size->height } };
    const GstClvArg args[] = { gst_clv_image_as_arg (output),
      GST_CLV_VALUE (call->variables.number), gst_clv_image_as_arg (input),
      gst_clv_image_as_arg (companion) };

    if (!load_plane (input, call->in, index, error) ||
        (call->companion && !load_plane (companion, call->companion, index, error)) ||
        !gst_clv_kernel_run (routine->kernel, &grid, args, call->companion ? 4 : 3, error) ||
        !gst_clv_image_store (output, call->out->block, &plane, error))
      return FALSE;
  }
  return TRUE;
}

const GstClvCallingConvention gst_clv_ffmpeg_convention = {
  .write_text = write_text,
  .flags = GST_CLV_PROGRAM_DESCRIBES_ARGUMENTS,
  .make_options = make_options,
  .check_kernel = check_kernel,
  .suggest_remedy = suggest_remedy,
  .launch = launch,
};
