/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "device.h"

#include <CL/cl_ext.h>

#include "call.h"

#define MAX_PLATFORMS 32
#define MAX_DEVICES 100 /* Of one platform. An index has two digits. */
#define MAX_TEXT 1024
#define NVIDIA "NVIDIA CUDA"
/* The least that the full profile of OpenCL promises. */
#define MIN_ARGUMENT_BYTES 1024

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

static gboolean
query_extension (cl_device_id id, const gchar *name, gboolean *has_it, GError **error)
{
  gsize size;

  if (!GST_CLV_CALL (error, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, 0, NULL, &size))
    return FALSE;

  g_autofree gchar *names = g_malloc0 (size + 1);
  if (!GST_CLV_CALL (error, clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS, size, names, NULL))
    return FALSE;
  g_auto (GStrv) list = g_strsplit (names, " ", -1);
  *has_it = g_strv_contains ((const gchar *const *) list, name);
  return TRUE;
}

/* Sets *@flaw to why the device cannot run our kernels, or to NULL. */
static gboolean
find_flaw (const GstClvDeviceInfo *info, const gchar *version, const gchar **flaw, GError **error)
{
  cl_device_id id = info->id;
  cl_bool available, compiles, little_endian;
  gboolean has_long = TRUE;
  gchar profile[MAX_TEXT];
  gsize argument_bytes;

  if (!QUERY (CL_DEVICE_AVAILABLE, available) || !QUERY (CL_DEVICE_COMPILER_AVAILABLE, compiles) ||
      !QUERY (CL_DEVICE_ENDIAN_LITTLE, little_endian) || !QUERY (CL_DEVICE_PROFILE, profile) ||
      !QUERY (CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes) ||
      (g_str_equal (profile, "EMBEDDED_PROFILE") &&
          !query_extension (id, "cles_khr_int64", &has_long, error)))
    return FALSE;

  const struct {
    gboolean applies;
    const gchar *text;
  } flaws[] = {
    { g_str_has_prefix (info->driver_name, "rusticl 22."),
        "this version compiles some kernels wrongly. Use a newer Mesa, or PoCL" },
    { g_str_has_prefix (version, "OpenCL 1.0") || g_str_has_prefix (version, "OpenCL 1.1"),
        "it is older than OpenCL 1.2" },
    { !available, "it is not available" },
    { !compiles, "it has no compiler" },
    { !little_endian, "it is big-endian" },
    { !has_long, "its embedded profile has no 64-bit integers" },
    { argument_bytes < MIN_ARGUMENT_BYTES, "its kernels take under 1,024 bytes of arguments" },
  };
  *flaw = NULL;
  for (guint i = 0; i < G_N_ELEMENTS (flaws) && !*flaw; i++)
    *flaw = flaws[i].applies ? flaws[i].text : NULL;
  return TRUE;
}

/* Appends a usable device to @devices. For any other, appends the reason to @remarks. */
static gboolean
describe_device (GArray *devices, cl_platform_id platform, const gchar *platform_name,
    cl_device_id id, GString *remarks, GError **error)
{
  GstClvDeviceInfo info = { .platform = platform, .id = id };
  gchar name[MAX_TEXT], version[MAX_TEXT], driver[MAX_TEXT], platform_version[MAX_TEXT];
  /* Other drivers for NVIDIA's cards, such as clvk, report the same vendor. */
  const gboolean is_nvidia = g_str_equal (platform_name, NVIDIA);
  const gboolean is_pocl = g_str_equal (platform_name, GST_CLV_POCL);
  cl_bool unified, images;
  cl_device_fp_config floats;
  cl_device_type type;
  cl_uint compute_capability = 0;
  const gchar *flaw;

  if (!QUERY (CL_DEVICE_NAME, name) || !QUERY (CL_DEVICE_VERSION, version) ||
      !QUERY (CL_DRIVER_VERSION, driver) || !QUERY (CL_DEVICE_TYPE, type) ||
      !QUERY (CL_DEVICE_HOST_UNIFIED_MEMORY, unified) || !QUERY (CL_DEVICE_IMAGE_SUPPORT, images) ||
      !QUERY (CL_DEVICE_SINGLE_FP_CONFIG, floats) ||
      !QUERY (CL_DEVICE_MAX_COMPUTE_UNITS, info.compute_units) ||
      !QUERY (CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, info.float_vector_width) ||
      !QUERY (CL_DEVICE_MAX_WORK_GROUP_SIZE, info.max_group_size) ||
      !QUERY (CL_DEVICE_LOCAL_MEM_SIZE, info.local_memory) ||
      !QUERY (CL_DEVICE_GLOBAL_MEM_SIZE, info.global_memory) ||
      !QUERY (CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.max_allocation) ||
      (is_nvidia && !QUERY (CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, compute_capability)) ||
      !query_platform (platform, CL_PLATFORM_VERSION, platform_version, error))
    return FALSE;

  g_strstrip (name);
  g_snprintf (info.driver_name, sizeof (info.driver_name), "%s %s", platform_name, driver);
  if (!find_flaw (&info, version, &flaw, error))
    return FALSE;
  if (flaw) {
    g_string_append_printf (
        remarks, " %s with the driver %s is no usable device: %s.", name, info.driver_name, flaw);
    return TRUE;
  }

  info.name = g_strdup (name);
  info.driver = g_strjoin (", ", platform_version, version, driver, NULL);
  info.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  info.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  /* PoCL also lists the CPUs of other machines. */
  const gboolean is_remote =
      is_pocl && (!unified || strstr (name, "remote") || strstr (version, "remote"));
  /* rusticl reports shared memory, but copies at each map. */
  info.shares_host_memory =
      (unified || info.is_cpu) && !is_remote && !g_str_equal (platform_name, "rusticl");
  const gboolean is_pocl_on_host = is_pocl && info.is_cpu && !is_remote;
  info.reads_host_pointers = is_pocl_on_host;
  info.wakes_all_threads =
      is_pocl_on_host && info.compute_units > 1 && g_str_has_prefix (driver, "3.");
#ifdef __x86_64__
  info.has_avx2 = is_pocl_on_host && __builtin_cpu_supports ("avx2");
#endif
  info.keeps_denormals = (floats & CL_FP_DENORM) != 0;
  info.has_images = images;
  info.takes_null_buffers = is_nvidia;
  info.has_dp2a = compute_capability >= 7;
  g_array_append_val (devices, info);
  return TRUE;
}

#undef QUERY

static const gchar *
guess_why_empty (const gchar *platform_name)
{
  if (g_str_equal (platform_name, GST_CLV_POCL))
    return GST_CLV_POCL_ADVICE;
  if (g_str_equal (platform_name, "rusticl"))
    return "Set RUSTICL_ENABLE to Mesa's name for the device, such as radeonsi, iris or llvmpipe.";
  return "Check that its device is present, and that this user may open it.";
}

static gboolean
describe_platform (GArray *devices, cl_platform_id platform, GString *remarks, GError **error)
{
  cl_device_id ids[MAX_DEVICES];
  gchar name[MAX_TEXT];
  cl_uint count = 0;

  if (!query_platform (platform, CL_PLATFORM_NAME, name, error))
    return FALSE;

  const cl_int status = clGetDeviceIDs (platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
  if (status != CL_SUCCESS || count == 0) {
    g_string_append_printf (remarks,
        " The driver \"%s\" is installed, but lists no usable device. %s", name,
        guess_why_empty (name));
    return status == CL_DEVICE_NOT_FOUND || gst_clv_check (status, "clGetDeviceIDs", error);
  }
  for (guint i = 0; i < MIN (count, MAX_DEVICES); i++) {
    if (!describe_device (devices, platform, name, ids[i], remarks, error))
      return FALSE;
  }
  return TRUE;
}

/* Appends to @remarks why drivers and devices are left out, with a space before each sentence. */
static GArray *
list_devices (GString *remarks, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = gst_clv_device_lock_drivers ();
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (GstClvDeviceInfo));
  g_autoptr (GError) first_fault = NULL;
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;

  gst_clv_debug_init ();
  g_array_set_clear_func (devices, clear_info);

  const cl_int status = clGetPlatformIDs (MAX_PLATFORMS, platforms, &count);
  if (status != CL_PLATFORM_NOT_FOUND_KHR && !gst_clv_check (status, "clGetPlatformIDs", error))
    return NULL;

  /* One broken driver must not hide the devices of the others. */
  for (guint i = 0; status == CL_SUCCESS && i < MIN (count, MAX_PLATFORMS); i++) {
    if (!describe_platform (devices, platforms[i], remarks, first_fault ? NULL : &first_fault))
      GST_WARNING ("Skipping OpenCL platform %u, whose driver fails", i);
  }
  GST_INFO ("There are %u usable devices.%s", devices->len, remarks->str);

  if (devices->len > 0)
    return g_steal_pointer (&devices);
  if (first_fault) {
    g_propagate_error (error, g_steal_pointer (&first_fault));
    return NULL;
  }
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "No OpenCL device of version 1.2 or later was found.%s",
      remarks->len > 0
          ? remarks->str
          : " Install your GPU's OpenCL driver, or PoCL to run on the CPU (pocl-opencl-icd on "
            "Debian and Ubuntu).");
  return NULL;
}

GArray *
gst_clv_device_list (GError **error)
{
  g_autoptr (GString) remarks = g_string_new (NULL);

  return list_devices (remarks, error);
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
  g_autoptr (GString) remarks = g_string_new (NULL);
  G_GNUC_UNUSED g_autoptr (GArray) listed_again = list_devices (remarks, NULL);
  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "No OpenCL device matches %s=%s. Give auto, gpu, cpu, or the index or part of the name of "
      "one of these: %s.%s",
      is_from_environment ? "GST_CLVISION_DEVICE" : "device", printable, known->str, remarks->str);
  return NULL;
}
