/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#include <CL/cl_ext.h>

#include "call.h"

#define MAX_PLATFORMS 32
#define MAX_DEVICES 100 /* Of one platform. An index has two digits. */
#define MAX_TEXT 1024
#define VENDOR_NVIDIA 0x10de

GRecMutexLocker *
gst_clv_device_lock_drivers (void)
{
  static GRecMutex lock;

  return g_rec_mutex_locker_new (&lock);
}

static void
clear_info (gpointer data)
{
  GstClvDeviceInfo *info = data;

  g_free (info->name);
  g_free (info->driver);
}

#define QUERY(parameter, variable) \
  GST_CLV_CALL (error, clGetDeviceInfo, id, parameter, sizeof (variable), &(variable), NULL)

static gboolean
query_platform (cl_platform_id id, cl_platform_info parameter, gchar text[MAX_TEXT], GError **error)
{
  return GST_CLV_CALL (error, clGetPlatformInfo, id, parameter, MAX_TEXT, text, NULL);
}

/* Only NVIDIA's own driver knows this query. Mesa's for the same cards leaves @major as it is. */
static gboolean
query_compute_capability (cl_device_id id, cl_uint *major, GError **error)
{
  const cl_int status =
      clGetDeviceInfo (id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof (*major), major, NULL);

  return status == CL_INVALID_VALUE || gst_clv_check (status, "clGetDeviceInfo", error);
}

/* Appends the device to @devices if it can run our kernels. */
static gboolean
describe_device (GArray *devices, cl_platform_id platform, cl_device_id id, GError **error)
{
  GstClvDeviceInfo info = { .platform = platform, .id = id };
  gchar name[MAX_TEXT], version[MAX_TEXT], driver[MAX_TEXT];
  gchar platform_name[MAX_TEXT], platform_version[MAX_TEXT];
  cl_bool available, compiles, little_endian, unified, images;
  cl_device_fp_config floats;
  cl_device_type type;
  cl_uint vendor, compute_capability = 0;

  if (!QUERY (CL_DEVICE_NAME, name) || !QUERY (CL_DEVICE_VERSION, version) ||
      !QUERY (CL_DRIVER_VERSION, driver) || !QUERY (CL_DEVICE_TYPE, type) ||
      !QUERY (CL_DEVICE_AVAILABLE, available) || !QUERY (CL_DEVICE_COMPILER_AVAILABLE, compiles) ||
      !QUERY (CL_DEVICE_ENDIAN_LITTLE, little_endian) ||
      !QUERY (CL_DEVICE_HOST_UNIFIED_MEMORY, unified) || !QUERY (CL_DEVICE_IMAGE_SUPPORT, images) ||
      !QUERY (CL_DEVICE_SINGLE_FP_CONFIG, floats) || !QUERY (CL_DEVICE_VENDOR_ID, vendor) ||
      !QUERY (CL_DEVICE_MAX_COMPUTE_UNITS, info.compute_units) ||
      !QUERY (CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, info.float_vector_width) ||
      !QUERY (CL_DEVICE_MAX_WORK_GROUP_SIZE, info.max_group_size) ||
      !QUERY (CL_DEVICE_LOCAL_MEM_SIZE, info.local_memory) ||
      !QUERY (CL_DEVICE_GLOBAL_MEM_SIZE, info.global_memory) ||
      !QUERY (CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.max_allocation) ||
      (vendor == VENDOR_NVIDIA && !query_compute_capability (id, &compute_capability, error)) ||
      !query_platform (platform, CL_PLATFORM_NAME, platform_name, error) ||
      !query_platform (platform, CL_PLATFORM_VERSION, platform_version, error))
    return FALSE;

  if (!available || !compiles || !little_endian || g_str_has_prefix (version, "OpenCL 1.0") ||
      g_str_has_prefix (version, "OpenCL 1.1")) {
    GST_INFO ("Cannot use %s (%s)", name, version);
    return TRUE;
  }

  info.name = g_strdup (g_strstrip (name));
  info.driver = g_strjoin (", ", platform_version, version, driver, NULL);
  g_snprintf (info.driver_name, sizeof (info.driver_name), "%s %s", platform_name, driver);
  info.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  info.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  info.shares_host_memory = unified || info.is_cpu;
  info.reads_host_pointers = info.is_cpu && g_str_equal (platform_name, GST_CLV_POCL);
  info.keeps_denormals = (floats & CL_FP_DENORM) != 0;
  info.has_images = images;
  info.takes_null_buffers = vendor == VENDOR_NVIDIA;
  info.has_dp2a = compute_capability >= 7;
  g_array_append_val (devices, info);
  return TRUE;
}

#undef QUERY

static gboolean
describe_platform (GArray *devices, cl_platform_id platform, GError **error)
{
  cl_device_id ids[MAX_DEVICES];
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);

  if (status == CL_DEVICE_NOT_FOUND)
    return TRUE;
  if (!gst_clv_check (status, "clGetDeviceIDs", error))
    return FALSE;
  for (guint i = 0; i < MIN (count, MAX_DEVICES); i++) {
    if (!describe_device (devices, platform, ids[i], error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
list_platforms (cl_platform_id platforms[MAX_PLATFORMS], cl_uint *count, GError **error)
{
  const cl_int status = clGetPlatformIDs (MAX_PLATFORMS, platforms, count);

  *count = status == CL_SUCCESS ? MIN (*count, MAX_PLATFORMS) : 0;
  return status == CL_PLATFORM_NOT_FOUND_KHR || gst_clv_check (status, "clGetPlatformIDs", error);
}

static gboolean
has_device_of (GArray *devices, cl_platform_id platform)
{
  for (guint i = 0; i < devices->len; i++) {
    if (g_array_index (devices, GstClvDeviceInfo, i).platform == platform)
      return TRUE;
  }
  return FALSE;
}

static const gchar *
guess_why_empty (const gchar *platform_name)
{
  if (g_str_equal (platform_name, GST_CLV_POCL))
    return GST_CLV_POCL_ADVICE;
  if (g_str_equal (platform_name, "rusticl"))
    return "Set RUSTICL_ENABLE to Mesa's name for the device, such as radeonsi, iris or llvmpipe.";
  return "Check that its device is present, and that this user may open it.";
}

/* Sentences on each installed driver that has given none of @devices, with a space before each. */
static gchar *
explain_empty_platforms (GArray *devices)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = gst_clv_device_lock_drivers ();
  GString *text = g_string_new (NULL);
  cl_platform_id platforms[MAX_PLATFORMS];
  gchar name[MAX_TEXT];
  cl_uint count = 0;

  list_platforms (platforms, &count, NULL);
  for (guint i = 0; i < count; i++) {
    if (!has_device_of (devices, platforms[i]) &&
        query_platform (platforms[i], CL_PLATFORM_NAME, name, NULL)) {
      g_string_append_printf (text,
          " The driver \"%s\" is installed, but lists no usable device. %s", name,
          guess_why_empty (name));
    }
  }
  return g_string_free (text, FALSE);
}

GArray *
gst_clv_device_list (GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = gst_clv_device_lock_drivers ();
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (GstClvDeviceInfo));
  g_autoptr (GError) first_fault = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  gst_clv_debug_init ();
  g_array_set_clear_func (devices, clear_info);

  if (!list_platforms (platforms, &count, error))
    return NULL;

  /* One broken driver must not hide the devices of the others. */
  for (guint i = 0; i < count; i++) {
    if (!describe_platform (devices, platforms[i], first_fault ? NULL : &first_fault))
      GST_WARNING ("Skipping OpenCL platform %u, whose driver fails", i);
  }

  if (devices->len > 0)
    return g_steal_pointer (&devices);
  if (first_fault) {
    g_propagate_error (error, g_steal_pointer (&first_fault));
    return NULL;
  }

  g_autofree gchar *explanation = explain_empty_platforms (devices);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "No OpenCL device of version 1.2 or later was found.%s",
      *explanation
          ? explanation
          : " Install your GPU's OpenCL driver, or PoCL to run on the CPU (pocl-opencl-icd on "
            "Debian and Ubuntu).");
  return NULL;
}

const gchar *
gst_clv_device_info_get_kind (const GstClvDeviceInfo *info)
{
  if (info->is_gpu)
    return "gpu";
  return info->is_cpu ? "cpu" : "accelerator";
}

gboolean
gst_clv_device_info_suits_cpu_shape (const GstClvDeviceInfo *info)
{
  return info->is_cpu && !info->is_gpu && info->float_vector_width > 1;
}

gboolean
gst_clv_device_info_miscompiles (const GstClvDeviceInfo *info)
{
  return g_str_has_prefix (info->driver_name, "rusticl 22.");
}

/* @choice is in folded case, and is not "auto". */
static gboolean
is_chosen (const GstClvDeviceInfo *info, guint index, const gchar *choice)
{
  guint64 number;

  if (g_str_equal (choice, "gpu"))
    return info->is_gpu;
  if (g_str_equal (choice, "cpu"))
    return info->is_cpu;
  if (strlen (choice) <= 2 && g_ascii_string_to_unsigned (choice, 10, 0, 99, &number, NULL))
    return number == index;

  g_autofree gchar *name = g_ascii_strdown (info->name, -1);
  return strstr (name, choice) != NULL;
}

gboolean
gst_clv_device_choice_is_auto (const gchar *choice)
{
  return !choice || !*choice || g_ascii_strcasecmp (choice, "auto") == 0;
}

const GstClvDeviceInfo *
gst_clv_device_choose (GArray *devices, const gchar *choice, GError **error)
{
  const gboolean is_from_environment = gst_clv_device_choice_is_auto (choice);

  if (is_from_environment)
    choice = g_getenv ("GST_CLVISION_DEVICE");

  g_autofree gchar *folded =
      g_ascii_strdown (gst_clv_device_choice_is_auto (choice) ? "gpu" : choice, -1);
  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < devices->len; i++) {
    GstClvDeviceInfo *info = &g_array_index (devices, GstClvDeviceInfo, i);

    if (is_chosen (info, i, folded))
      return info;
    g_string_append_printf (
        known, "%s%u: %s (%s)", i ? "; " : "", i, info->name, gst_clv_device_info_get_kind (info));
  }
  if (gst_clv_device_choice_is_auto (choice))
    return &g_array_index (devices, GstClvDeviceInfo, 0);

  g_autofree gchar *printable = g_utf8_make_valid (choice, -1);
  g_autofree gchar *explanation = explain_empty_platforms (devices);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "No OpenCL device matches %s=%s. Give auto, gpu, cpu, or the index or part of the name of "
      "one of these: %s.%s",
      is_from_environment ? "GST_CLVISION_DEVICE" : "device", printable, known->str, explanation);
  return NULL;
}
