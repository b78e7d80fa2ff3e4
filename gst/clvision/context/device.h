/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Listing OpenCL devices, and choosing one. */

#pragma once

#include <CL/cl.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/* PoCL's platform name, and the advice for when it fails without saying why. */
#define GST_CLV_POCL "Portable Computing Language"
#define GST_CLV_POCL_ADVICE \
  "PoCL does so when it cannot write its cache: set POCL_CACHE_DIR to a writable folder."

/* What a device reports about itself. */
typedef struct {
  cl_platform_id platform;
  cl_device_id id;
  gchar *name;
  gchar *driver;          /* Platform and driver versions, on which a cached binary depends. */
  gchar driver_name[128]; /* For people, as in "rusticl 22.3.6". */
  gboolean is_cpu;
  gboolean is_gpu;
  gboolean shares_host_memory;
  /* Kernels are known to read the very bytes of a CL_MEM_USE_HOST_PTR buffer, and no copy. */
  gboolean reads_host_pointers;
  /* Each command wakes all the driver's threads, and the one that takes it runs its callbacks. */
  gboolean wakes_all_threads;
  gboolean keeps_denormals;
  gboolean has_images;
  gboolean takes_null_buffers; /* The driver is known to accept a null buffer as an argument. */
  gboolean has_dp2a;           /* NVIDIA's instruction for sums of 16-bit times 8-bit products. */
  gboolean has_avx2; /* The device is this x86 processor, and kernels can use Clang's vectors. */
  guint compute_units;
  guint float_vector_width;
  gsize max_group_size;
  guint64 local_memory;
  guint64 global_memory;
  guint64 max_allocation;
} GstClvDeviceInfo;

/* "gpu", "cpu" or "accelerator". */
const gchar *gst_clv_device_info_get_kind (const GstClvDeviceInfo *info);

/* Whether kernels that loop over wide vectors suit the device. They do not suit a CPU driver that
 * emulates a GPU, such as Mesa's llvmpipe, which splits the vectors and compiles for minutes. */
gboolean gst_clv_device_info_suits_cpu_shape (const GstClvDeviceInfo *info);

/* Every usable device, as GstClvDeviceInfo, in the order of their indices. It is an error if there
 * are none. */
GArray *gst_clv_device_list (GError **error);

/* The member of @devices that @choice, a value of the `device` property, stands for. */
const GstClvDeviceInfo *gst_clv_device_choose (
    GArray *devices, const gchar *choice, GError **error);

/* Whether @choice is "auto" in any letter case, or empty. */
gboolean gst_clv_device_choice_is_auto (const gchar *choice);

/* Takes the process's recursive lock on the drivers. Some drivers crash if two threads list
 * devices, or create and release contexts, at once. */
GRecMutexLocker *gst_clv_device_lock_drivers (void);

G_END_DECLS
