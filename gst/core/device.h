/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Choosing an OpenCL device, and the one context that the process holds on it. */

#pragma once

#include <CL/cl.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/* What a device reports about itself. */
typedef struct {
  cl_platform_id platform;
  cl_device_id id;
  gchar *name;
  gchar *driver; /* Platform and driver versions: all that decides whether a binary still fits. */
  gboolean is_cpu;
  gboolean is_gpu;
  gboolean shares_host_memory;
  gboolean keeps_denormals;
  guint compute_units;
  guint float_vector_width;
  gsize max_group_size;
  guint64 local_memory;
  guint64 global_memory;
  guint64 max_allocation;
} GstClvDeviceInfo;

/* Refcounted and thread-safe. Elements read @info only; the rest belongs to core. */
typedef struct {
  GstClvDeviceInfo info;

  cl_context context;
  /* In-order queues that all elements share, so that kernels need no events between them while
   * the transfers of neighbouring frames overlap with them. */
  cl_command_queue upload_queue;
  cl_command_queue kernel_queue;
  cl_command_queue download_queue;
  /* Guards the state of every block on this device. Never held while waiting for a frame. */
  GMutex block_lock;

  GMutex program_lock;
  GHashTable *programs;
  guint users;
} GstClvDevice;

/* Every usable device, as GstClvDeviceInfo, in the order of their indices. None is an error. */
GArray *gst_clv_device_list (GError **error);

/* @choice is a value of the `device` property. */
GstClvDevice *gst_clv_device_open (const gchar *choice, GError **error);
void gst_clv_device_close (GstClvDevice *device);

G_END_DECLS
