/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Compiles a program in a child process, for streams that must keep running meanwhile.
 *
 * A thread is not enough. While PoCL generates machine code, it holds a lock that every launch in
 * the process needs. And OpenCL cannot interrupt a build, while a process can be killed. */

#pragma once

#include "clvision/context/device.h"

G_BEGIN_DECLS

/* The driver's binary of @source. NULL if *@cancelled, which is read atomically, becomes TRUE, if
 * the program does not compile, or if the child cannot run. */
GBytes *gst_clv_compile_in_child (
    cl_device_id device, const gchar *source, const gchar *options, const gint *cancelled);

G_END_DECLS
