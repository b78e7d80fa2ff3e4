/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* gst-clvision-compiler DEVICE-NAME DRIVER-VERSION OPTIONS
 *
 * Compiles the OpenCL C on its standard input, and writes the driver's binary to its standard
 * output, followed by its size as a native gsize. It says nothing of errors, since the library then
 * compiles the program itself and gets the build log. compiler.h says why this is a process of its
 * own. */

#include <CL/cl.h>
#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_LISTED 64

static gboolean
has_info (cl_device_id device, cl_device_info field, const gchar *expected)
{
  gchar text[1024] = "";

  clGetDeviceInfo (device, field, sizeof text - 1, text, NULL);
  return g_str_equal (text, expected);
}

static cl_device_id
find_device (const gchar *name, const gchar *driver_version)
{
  cl_platform_id platforms[MAX_LISTED];
  cl_uint n_platforms = 0;

  clGetPlatformIDs (MAX_LISTED, platforms, &n_platforms);
  for (cl_uint p = 0; p < MIN (n_platforms, MAX_LISTED); p++) {
    cl_device_id devices[MAX_LISTED];
    cl_uint n_devices = 0;

    clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &n_devices);
    for (cl_uint d = 0; d < MIN (n_devices, MAX_LISTED); d++) {
      if (has_info (devices[d], CL_DEVICE_NAME, name) &&
          has_info (devices[d], CL_DRIVER_VERSION, driver_version))
        return devices[d];
    }
  }
  return NULL;
}

static gboolean
compile (cl_device_id device, const gchar *source, const gchar *options, FILE *output)
{
  cl_context context = clCreateContext (NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = context ? clCreateProgramWithSource (context, 1, &source, NULL, NULL) : NULL;
  gsize size = 0;

  if (!program || clBuildProgram (program, 1, &device, options, NULL, NULL) != CL_SUCCESS ||
      clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
    return FALSE;

  g_autofree guchar *binary = g_malloc0 (size);
  return clGetProgramInfo (program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
      CL_SUCCESS &&
      fwrite (binary, size, 1, output) == 1 && fwrite (&size, sizeof size, 1, output) == 1 &&
      fflush (output) == 0;
}

/* The library sends nothing after the source, so the input ends only when the application does. */
static gpointer
end_with_application (gpointer unused)
{
  gchar byte;

  while (read (STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
    continue;
  /* The library has made this process the leader of a group, so the signal also ends the driver's
   * linker. */
  kill (-getpid (), SIGKILL);
  _exit (1);
}

int
main (int argc, char **argv)
{
  /* A driver's messages on standard output must not end up in the binary. */
  FILE *output = fdopen (dup (STDOUT_FILENO), "w");
  g_autofree gchar *source = NULL;
  gsize capacity = 0;

  if (argc != 4 || !output || dup2 (STDERR_FILENO, STDOUT_FILENO) < 0 ||
      getdelim (&source, &capacity, '\0', stdin) < 0) {
    g_printerr ("The clvision library runs this program itself.\n");
    return 2;
  }
  /* PoCL compiles a kernel again for each work-group size. Our CPU kernels have only this one. */
  g_setenv ("POCL_BINARY_SPECIALIZE_WG", "1-1-1-goffs0-smallgrid", FALSE);
  g_thread_unref (g_thread_new ("watch", end_with_application, NULL));

  cl_device_id device = find_device (argv[1], argv[2]);
  /* The library is waiting, so the driver gets no time to shut down. */
  _exit (device && compile (device, source, argv[3], output) ? 0 : 1);
}
