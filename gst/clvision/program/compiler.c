/* SPDX-License-Identifier: LGPL-2.1-or-later */

#define _GNU_SOURCE

#include "compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clvision/context/call.h"

#define PROGRAM_NAME "gst-clvision-compiler"
#define CANCEL_CHECK_MS 10

/* The compiler program is installed in a folder beside the library, so that the two can be moved
 * together. In a build tree it lies beside the library itself. */
static gchar *
find_program (void)
{
  static const gchar *const folders[] = { "gstreamer-clvision-1.0", "." };
  const gchar *chosen = g_getenv ("GST_CLVISION_COMPILER");
  Dl_info library;

  if (chosen)
    return *chosen ? g_strdup (chosen) : NULL;
  if (!dladdr (folders, &library))
    return NULL;

  g_autofree gchar *parent = g_path_get_dirname (library.dli_fname);
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++) {
    g_autofree gchar *path = g_build_filename (parent, folders[i], PROGRAM_NAME, NULL);

    if (g_file_test (path, G_FILE_TEST_IS_EXECUTABLE))
      return g_steal_pointer (&path);
  }
  GST_WARNING ("There is no " PROGRAM_NAME " in %s/%s", parent, folders[0]);
  return NULL;
}

/* With the child in a group of its own, Ctrl+C reaches only the application, and one signal ends
 * both the child and the driver's linker. */
static void
start_process_group (gpointer unused)
{
  setpgid (0, 0);
}

/* Starts the child with @channel as its standard input and output. Returns 0 on failure. */
static GPid
spawn (cl_device_id device, const gchar *options, gint channel)
{
  g_autofree gchar *program = find_program ();
  gchar name[1024] = "", version[1024] = "";
  const gchar *const argv[] = { program, name, version, options, NULL };
  g_autoptr (GError) error = NULL;
  GPid child = 0;

  if (!program)
    return 0;
  clGetDeviceInfo (device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
  clGetDeviceInfo (device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
  if (!g_spawn_async_with_pipes_and_fds (NULL, argv, NULL,
          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, start_process_group, NULL,
          channel, channel, -1, NULL, NULL, 0, &child, NULL, NULL, NULL, &error))
    GST_WARNING ("%s", error->message);
  return child;
}

/* Sends @source with its final NUL, and receives until the child closes its end. */
static gboolean
exchange (gint channel, const gchar *source, GByteArray *binary, const gint *cancelled)
{
  gsize unsent = strlen (source) + 1;

  while (!g_atomic_int_get (cancelled)) {
    struct pollfd wanted = { channel, unsent ? POLLOUT : POLLIN };
    guint8 chunk[16384];

    if (poll (&wanted, 1, CANCEL_CHECK_MS) <= 0)
      continue;

    const gssize count = unsent ? send (channel, source, unsent, MSG_DONTWAIT | MSG_NOSIGNAL)
                                : recv (channel, chunk, sizeof chunk, MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN)
      continue;
    if (count <= 0)
      return count == 0;
    if (unsent) {
      source += count;
      unsent -= count;
    } else {
      g_byte_array_append (binary, chunk, count);
    }
  }
  return FALSE;
}

/* Removes the size that ends a complete answer, and returns whether the answer is complete. The
 * child's exit status cannot serve, since it is lost in an application that ignores SIGCHLD or
 * reaps all children. */
static gboolean
strip_size (GByteArray *binary)
{
  gsize size;

  if (binary->len <= sizeof size)
    return FALSE;

  const guint length = binary->len - sizeof size;
  memcpy (&size, binary->data + length, sizeof size);
  g_byte_array_set_size (binary, length);
  return size == length;
}

GBytes *
gst_clv_compile_in_child (
    cl_device_id device, const gchar *source, const gchar *options, const gint *cancelled)
{
  g_autoptr (GByteArray) binary = g_byte_array_new ();
  gint ends[2], status = -1;

  /* Unlike a pipe, a socket can be written without raising SIGPIPE when the child has died. */
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return NULL;

  const GPid child = spawn (device, options, ends[1]);
  close (ends[1]);
  const gboolean has_ended = child && exchange (ends[0], source, binary, cancelled);
  close (ends[0]);
  if (!child)
    return NULL;

  if (!has_ended)
    kill (-child, SIGKILL);
  (void) TEMP_FAILURE_RETRY (waitpid (child, &status, 0));
  GST_INFO (PROGRAM_NAME " gave %u bytes and the status %d", binary->len, status);
  return has_ended && strip_size (binary) ? g_byte_array_free_to_bytes (g_steal_pointer (&binary))
                                          : NULL;
}
