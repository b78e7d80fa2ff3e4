/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Measures a device's limits by plain OpenCL calls, without our library.
 *
 *   device-limits DEVICE_NAME context
 *   device-limits DEVICE_NAME upload|download|both-ways|round-trip|in-turn|copy BYTES_UP BYTES_DOWN
 *
 * The first line of output has the cost of the context, and of the buffers and the kernel if
 * there are any. Rounds follow: see rounds.h. */

#include <CL/cl.h>

#include "rounds.h"

#define MAX_LISTED 64
/* Copies rotate through several buffers, as a resident stream does, to stay out of the cache. */
#define COPIED_BUFFERS 3
#define CHECK(call) check (#call, (call))

typedef struct {
  cl_command_queue queue;
  cl_mem on_device;
  gpointer pinned;
  gsize size;
} Transfer;

typedef struct {
  Transfer up;
  Transfer down;
  cl_kernel kernel;
  cl_mem copied[2][COPIED_BUFFERS];
} Work;

static void
check (const gchar *call, cl_int status)
{
  if (status != CL_SUCCESS)
    give_up (call, g_strdup_printf ("OpenCL error %d", status));
}

static cl_device_id
find_device (const gchar *wanted)
{
  cl_platform_id platforms[MAX_LISTED];
  cl_uint n_platforms = 0;

  CHECK (clGetPlatformIDs (MAX_LISTED, platforms, &n_platforms));
  for (guint p = 0; p < MIN (n_platforms, MAX_LISTED); p++) {
    cl_device_id devices[MAX_LISTED];
    cl_uint n_devices = 0;

    clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &n_devices);
    for (guint d = 0; d < MIN (n_devices, MAX_LISTED); d++) {
      gchar name[1024];
      CHECK (clGetDeviceInfo (devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
      if (strstr (name, wanted))
        return devices[d];
    }
  }
  give_up (wanted, "no such device");
}

static Transfer
transfer_new (cl_context context, cl_device_id device, const gchar *bytes)
{
  Transfer transfer = { .size = MAX (g_ascii_strtoull (bytes, NULL, 10), 1) };
  cl_int status;

  transfer.queue = clCreateCommandQueue (context, device, 0, &status);
  check ("clCreateCommandQueue", status);
  transfer.on_device = clCreateBuffer (context, 0, transfer.size, NULL, &status);
  check ("clCreateBuffer", status);
  cl_mem pinned = clCreateBuffer (context, CL_MEM_ALLOC_HOST_PTR, transfer.size, NULL, &status);
  check ("clCreateBuffer", status);
  transfer.pinned = clEnqueueMapBuffer (transfer.queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
      0, transfer.size, 0, NULL, NULL, &status);
  check ("clEnqueueMapBuffer", status);
  memset (transfer.pinned, 1, transfer.size);
  CHECK (clEnqueueWriteBuffer (transfer.queue, transfer.on_device, CL_TRUE, 0, transfer.size,
      transfer.pinned, 0, NULL, NULL));
  return transfer;
}

static cl_kernel
trivial_kernel_new (cl_context context, const Work *work)
{
  const gchar *source = "kernel void touch (global char *in, global char *out) { *out = *in; }";
  cl_int status;

  cl_program program = clCreateProgramWithSource (context, 1, &source, NULL, &status);
  check ("clCreateProgramWithSource", status);
  CHECK (clBuildProgram (program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel (program, "touch", &status);
  check ("clCreateKernel", status);
  CHECK (clSetKernelArg (kernel, 0, sizeof (cl_mem), &work->up.on_device));
  CHECK (clSetKernelArg (kernel, 1, sizeof (cl_mem), &work->down.on_device));
  return kernel;
}

static void
upload (const Work *work)
{
  const Transfer *up = &work->up;

  CHECK (clEnqueueWriteBuffer (
      up->queue, up->on_device, CL_FALSE, 0, up->size, up->pinned, 0, NULL, NULL));
  CHECK (clFlush (up->queue));
}

static void
download (const Work *work)
{
  const Transfer *down = &work->down;

  CHECK (clEnqueueReadBuffer (
      down->queue, down->on_device, CL_FALSE, 0, down->size, down->pinned, 0, NULL, NULL));
  CHECK (clFlush (down->queue));
}

static void
both_ways (const Work *work)
{
  upload (work);
  download (work);
}

static void
round_trip (const Work *work)
{
  const Transfer *down = &work->down;
  const gsize one = 1;

  CHECK (clEnqueueNDRangeKernel (work->up.queue, work->kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
  CHECK (clEnqueueReadBuffer (
      work->up.queue, down->on_device, CL_TRUE, 0, down->size, down->pinned, 0, NULL, NULL));
}

static void
in_turn (const Work *work)
{
  upload (work);
  round_trip (work);
}

static void
make_copied_buffers (cl_context context, Work *work)
{
  for (guint i = 0; i < 2 * COPIED_BUFFERS; i++) {
    cl_int status;

    work->copied[i % 2][i / 2] =
        clCreateBuffer (context, CL_MEM_COPY_HOST_PTR, work->up.size, work->up.pinned, &status);
    check ("clCreateBuffer", status);
  }
}

static void
copy (const Work *work)
{
  static guint turn;

  turn = (turn + 1) % COPIED_BUFFERS;
  CHECK (clEnqueueCopyBuffer (work->up.queue, work->copied[0][turn], work->copied[1][turn], 0, 0,
      work->up.size, 0, NULL, NULL));
}

static void
run_rounds (const Work *work, const gchar *name)
{
  static const struct {
    const gchar *name;
    void (*enqueue) (const Work *work);
  } kinds[] = { { "upload", upload }, { "download", download }, { "both-ways", both_ways },
    { "round-trip", round_trip }, { "in-turn", in_turn }, { "copy", copy } };
  guint kind = 0;

  while (!g_str_equal (kinds[kind].name, name)) {
    if (++kind == G_N_ELEMENTS (kinds))
      give_up (name, "not upload, download, both-ways, round-trip, in-turn or copy");
  }

  for (guint64 frames; (frames = read_round ());) {
    const gint64 start = g_get_monotonic_time ();
    for (guint64 i = 0; i < frames; i++)
      kinds[kind].enqueue (work);
    CHECK (clFinish (work->up.queue));
    CHECK (clFinish (work->down.queue));
    g_print ("{\"ms\": %f}\n", milliseconds_since (start) / (gdouble) frames);
  }
}

int
main (int argc, char **argv)
{
  if (argc != 3 && argc != 5)
    give_up ("usage", "device-limits DEVICE_NAME KIND [BYTES_UP BYTES_DOWN]");

  const gint64 start = g_get_monotonic_time ();
  cl_device_id device = find_device (argv[1]);
  cl_device_type type = 0;
  cl_int status;
  cl_context context = clCreateContext (NULL, 1, &device, NULL, NULL, &status);
  check ("clCreateContext", status);
  Work work = { 0 };

  if (argc == 5) {
    work =
        (Work){ transfer_new (context, device, argv[3]), transfer_new (context, device, argv[4]) };
    work.kernel = trivial_kernel_new (context, &work);
    if (g_str_equal (argv[2], "copy"))
      make_copied_buffers (context, &work);
  }
  CHECK (clGetDeviceInfo (device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
  g_print ("{\"start_ms\": %f, \"gpu\": %s}\n", milliseconds_since (start),
      type & CL_DEVICE_TYPE_GPU ? "true" : "false");
  if (argc == 5)
    run_rounds (&work, argv[2]);
  return EXIT_SUCCESS;
}
