/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shares frames between a program's own OpenCL code and a pipeline, with no trip through the host.
 *
 * One kernel draws a growing disc, clconvolve blurs it in the program's context, and another kernel
 * counts the pixels of the soft edge. Only that number is read back.
 *
 *   cc own-opencl.c $(pkg-config --cflags --libs gstreamer-clvision-1.0 gstreamer-app-1.0) */

#include <gst/app/app.h>
#include <gst/clvision/clvision.h>
#include <stdlib.h>

#define N_FRAMES 10
#define N_CANVASES 3

/* Rows of a multiple of four bytes have no padding, so the width is also the stride. */
static const gsize frame_size[2] = { 320, 240 };
static const gchar description[] =
    "appsrc name=in caps=video/x-raw,format=GRAY8,width=320,height=240,framerate=0/1 ! "
    "clconvolve name=blur sigma=3 ! appsink name=out";

static const gchar *source =
    "kernel void draw (global uchar *frame, int radius)\n"
    "{\n"
    "  const int x = get_global_id (0), y = get_global_id (1), width = get_global_size (0);\n"
    "  const int dx = x - width / 2, dy = y - get_global_size (1) / 2;\n"
    "  frame[y * width + x] = dx * dx + dy * dy <= radius * radius ? 255 : 0;\n"
    "}\n"
    "kernel void count_edge (global const uchar *frame, ulong offset, global uint *count)\n"
    "{\n"
    "  const uchar value = frame[offset + get_global_id (0)];\n"
    "  if (value >= 32 && value < 224)\n"
    "    atomic_inc (count);\n"
    "}\n";

/* A buffer that the program draws in, and lends to the pipeline. */
typedef struct {
  cl_mem handle;
  cl_event last_read;    /* The pipeline's last read of the canvas, or NULL. */
  GAsyncQueue *returned; /* The canvas is pushed here when the pipeline has released it. */
} Canvas;

typedef struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_kernel draw;
  cl_kernel count_edge;
  cl_mem count;
  Canvas canvases[N_CANVASES];
  GAsyncQueue *idle_canvases;
} OpenCL;

static void
check (cl_int status)
{
  if (status != CL_SUCCESS) {
    g_printerr ("own-opencl: OpenCL error %d\n", status);
    exit (EXIT_FAILURE);
  }
}

static void
check_error (const GError *error)
{
  if (error) {
    g_printerr ("own-opencl: %s\n", error->message);
    exit (EXIT_FAILURE);
  }
}

static cl_device_id
find_device (void)
{
  cl_platform_id platforms[16];
  cl_uint n_platforms = 0;
  cl_device_id device;

  clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &n_platforms);
  for (cl_uint i = 0; i < MIN (n_platforms, G_N_ELEMENTS (platforms)); i++) {
    if (clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
      return device;
  }
  g_printerr ("own-opencl: there is no OpenCL device. Install a driver, such as PoCL.\n");
  exit (EXIT_FAILURE);
}

static void
opencl_init (OpenCL *cl)
{
  cl_int status;

  cl->device = find_device ();
  cl->context = clCreateContext (NULL, 1, &cl->device, NULL, NULL, &status);
  check (status);
  cl->queue = clCreateCommandQueue (cl->context, cl->device, 0, &status);
  check (status);

  cl_program program = clCreateProgramWithSource (cl->context, 1, &source, NULL, &status);
  check (status);
  check (clBuildProgram (program, 1, &cl->device, NULL, NULL, NULL));
  cl->draw = clCreateKernel (program, "draw", &status);
  check (status);
  cl->count_edge = clCreateKernel (program, "count_edge", &status);
  check (status);
  clReleaseProgram (program);

  cl->count = clCreateBuffer (cl->context, CL_MEM_READ_WRITE, sizeof (cl_uint), NULL, &status);
  check (status);
  cl->idle_canvases = g_async_queue_new ();
  for (guint i = 0; i < N_CANVASES; i++) {
    cl->canvases[i] = (Canvas){ .returned = cl->idle_canvases };
    cl->canvases[i].handle = clCreateBuffer (
        cl->context, CL_MEM_READ_WRITE, frame_size[0] * frame_size[1], NULL, &status);
    check (status);
    g_async_queue_push (cl->idle_canvases, &cl->canvases[i]);
  }
}

/* The pipeline must have stopped, so that it has returned every canvas. */
static void
opencl_clear (OpenCL *cl)
{
  for (guint i = 0; i < N_CANVASES; i++) {
    g_clear_pointer (&cl->canvases[i].last_read, clReleaseEvent);
    clReleaseMemObject (cl->canvases[i].handle);
  }
  g_async_queue_unref (cl->idle_canvases);
  clReleaseMemObject (cl->count);
  clReleaseKernel (cl->count_edge);
  clReleaseKernel (cl->draw);
  clReleaseCommandQueue (cl->queue);
  check (clReleaseContext (cl->context));
}

/* Called on one of the pipeline's threads, whose kernels may still be reading until @done. */
static void
take_canvas_back (cl_event done, gpointer data)
{
  Canvas *canvas = data;

  if (done)
    clRetainEvent (done);
  canvas->last_read = done;
  g_async_queue_push (canvas->returned, canvas);
}

/* A buffer with a disc in it. Nothing waits for the drawing but the pipeline's kernels. */
static GstBuffer *
draw_disc (OpenCL *cl, GstClvContext *shared, cl_int radius)
{
  Canvas *canvas = g_async_queue_pop (cl->idle_canvases);
  g_autoptr (GError) error = NULL;
  cl_event drawn;

  check (clSetKernelArg (cl->draw, 0, sizeof (cl_mem), &canvas->handle));
  check (clSetKernelArg (cl->draw, 1, sizeof (radius), &radius));
  check (clEnqueueNDRangeKernel (cl->queue, cl->draw, 2, NULL, frame_size, NULL,
      canvas->last_read ? 1 : 0, canvas->last_read ? &canvas->last_read : NULL, &drawn));
  g_clear_pointer (&canvas->last_read, clReleaseEvent);

  GstMemory *memory = gst_clv_memory_new_wrapped (shared, canvas->handle, 0,
      frame_size[0] * frame_size[1], drawn, take_canvas_back, canvas, &error);
  check_error (error);
  clReleaseEvent (drawn);

  GstBuffer *buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, memory);
  return buffer;
}

static cl_uint
count_edge (OpenCL *cl, GstClvContext *shared, GstBuffer *buffer)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  const gsize n_pixels = frame_size[0] * frame_size[1];
  g_autoptr (GError) error = NULL;
  cl_event blurred, counted;
  cl_uint count = 0;
  gsize offset;

  cl_mem frame = gst_clv_memory_begin_read (memory, shared, &offset, &blurred, &error);
  check_error (error);
  check (clEnqueueFillBuffer (
      cl->queue, cl->count, &count, sizeof (count), 0, sizeof (count), 0, NULL, NULL));
  check (clSetKernelArg (cl->count_edge, 0, sizeof (cl_mem), &frame));
  check (clSetKernelArg (cl->count_edge, 1, sizeof (cl_ulong), &(cl_ulong){ offset }));
  check (clSetKernelArg (cl->count_edge, 2, sizeof (cl_mem), &cl->count));
  check (clEnqueueNDRangeKernel (
      cl->queue, cl->count_edge, 1, NULL, &n_pixels, NULL, 1, &blurred, &counted));
  gst_clv_memory_end_read (memory, counted, &error);
  check_error (error);
  clReleaseEvent (blurred);
  clReleaseEvent (counted);

  check (clEnqueueReadBuffer (
      cl->queue, cl->count, CL_TRUE, 0, sizeof (count), &count, 0, NULL, NULL));
  return count;
}

static void
check_bus (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message)
    gst_message_parse_error (message, &error, NULL);
  check_error (error);
}

static void
run (OpenCL *cl)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstClvContext) shared = gst_clv_context_new_wrapped (cl->context, cl->device, &error);
  check_error (error);
  g_autoptr (GstElement) pipeline = gst_parse_launch (description, &error);
  check_error (error);
  g_autoptr (GstElement) in = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_autoptr (GstElement) blur = gst_bin_get_by_name (GST_BIN (pipeline), "blur");
  g_autoptr (GstElement) out = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstContext) context = gst_clv_context_to_gst_context (shared);

  gst_element_set_context (pipeline, context);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (cl_int radius = 10; radius <= 10 * N_FRAMES; radius += 10) {
    gst_app_src_push_buffer (GST_APP_SRC (in), draw_disc (cl, shared, radius));

    g_autoptr (GstSample) sample = gst_app_sink_pull_sample (GST_APP_SINK (out));
    if (!sample)
      break;
    g_print ("radius %d: %u pixels of edge\n", radius,
        count_edge (cl, shared, gst_sample_get_buffer (sample)));
  }
  check_bus (pipeline);

  g_autoptr (GstStructure) stats = NULL;
  guint64 uploads, downloads;
  g_object_get (blur, "stats", &stats, NULL);
  gst_structure_get (
      stats, "uploads", G_TYPE_UINT64, &uploads, "downloads", G_TYPE_UINT64, &downloads, NULL);
  g_print ("%" G_GUINT64_FORMAT " uploads, %" G_GUINT64_FORMAT " downloads\n", uploads, downloads);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  OpenCL cl;

  gst_init (&argc, &argv);
  opencl_init (&cl);
  run (&cl);
  opencl_clear (&cl);
  return EXIT_SUCCESS;
}
