/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvkernel
 * @title: GstClvKernel
 * @short_description: Building and running OpenCL kernels
 *
 * Programs are OpenCL C 1.2. They are shared between the elements of a context, and cached on disk.
 * A program may include three files of the library:
 *
 * * `<pixel.cl>` has `Component`, which is a #GstClvComponent; `Components`, whose member `at` is
 *   the four of a #GstClvLayout; `sample_offset (component, x, y)`; and `load_integer`,
 *   `store_integer`, `load_float` and `store_float` for any sample type.
 * * `<lanes.cl>` has `FOR_EACH_RUN (x, y, width, height)`, a loop over runs of `LANES` pixels that
 *   suits both GPUs and CPUs, and the vector types `floatn`, `intn` and `uintn` of that length. A
 *   row's last run may reach past its end.
 * * `<colors.cl>` reads and writes runs of any picture as R, G, B and A. See #GstClvPictureLayout.
 *
 * The macro `SHAPE_CPU` is 1 where a work-item should loop over wide vectors, as on most CPUs, and
 * otherwise 0. Whatever else a program can include or name is private, and may change.
 *
 * A launch says which blocks it reads and writes. That orders it after their transfers, so an
 * element handles no OpenCL events.
 */

#pragma once

#include <gst/clvision/gstclvblock.h>

G_BEGIN_DECLS

/**
 * GstClvKernel:
 *
 * A kernel of a built program. One thread at a time may use it. The structure is opaque.
 *
 * Since: 0.2
 */
typedef struct _GstClvKernel GstClvKernel;

/**
 * GstClvArgKind:
 * @GST_CLV_ARG_VALUE: bytes that are passed by value
 * @GST_CLV_ARG_READ: a block that the kernel reads
 * @GST_CLV_ARG_WRITE: a block that it overwrites without reading it
 * @GST_CLV_ARG_UPDATE: a block that it reads and writes
 *
 * Since: 0.2
 */
typedef enum {
  GST_CLV_ARG_VALUE,
  GST_CLV_ARG_READ,
  GST_CLV_ARG_WRITE,
  GST_CLV_ARG_UPDATE
} GstClvArgKind;

/**
 * GstClvArg:
 * @kind: what the argument is
 * @block: the block, unless it is a value. %NULL is for a pointer that this launch does not use;
 *   the kernel cannot tell that from the pointer, so another argument must say so.
 * @value: the bytes of a value
 * @size: how many they are
 *
 * An argument of a kernel. Make it with GST_CLV_READ(), GST_CLV_WRITE(), GST_CLV_UPDATE() or
 * GST_CLV_VALUE(). It owns nothing.
 *
 * Since: 0.2
 */
typedef struct {
  GstClvArgKind kind;
  GstClvBlock *block;
  gconstpointer value;
  gsize size;

  /*< private >*/
  gpointer _gst_reserved[2];
} GstClvArg;

#ifdef __cplusplus
#define _GST_CLV_ARG(...) (GstClvArg{ __VA_ARGS__, { NULL } })
#else
#define _GST_CLV_ARG(...) ((GstClvArg){ __VA_ARGS__, { NULL } })
#endif

/**
 * GST_CLV_READ:
 * @block: a block that the kernel reads
 *
 * Since: 0.2
 */
#define GST_CLV_READ(block) _GST_CLV_ARG (GST_CLV_ARG_READ, (block), NULL, 0)

/**
 * GST_CLV_WRITE:
 * @block: a block that the kernel overwrites without reading it
 *
 * Since: 0.2
 */
#define GST_CLV_WRITE(block) _GST_CLV_ARG (GST_CLV_ARG_WRITE, (block), NULL, 0)

/**
 * GST_CLV_UPDATE:
 * @block: a block that the kernel reads and writes
 *
 * Since: 0.2
 */
#define GST_CLV_UPDATE(block) _GST_CLV_ARG (GST_CLV_ARG_UPDATE, (block), NULL, 0)

/**
 * GST_CLV_VALUE:
 * @variable: a variable of a `cl_` type, or a structure of them, which lasts until the launch
 *
 * Since: 0.2
 */
#define GST_CLV_VALUE(variable) \
  _GST_CLV_ARG (GST_CLV_ARG_VALUE, NULL, &(variable), sizeof (variable))

/**
 * GstClvGrid:
 * @groups: how many work-groups run along x and y
 * @items: how many work-items each has along x and y. Keep them the same from launch to launch, as
 *   some drivers compile anew for each size. With zeros, exactly @groups work-items run, in groups
 *   that the driver chooses.
 *
 * The work-items of a launch. Initialize it whole, so that its private members are zero.
 *
 * Since: 0.2
 */
typedef struct {
  gsize groups[2];
  gsize items[2];

  /*< private >*/
  gpointer _gst_reserved[GST_PADDING];
} GstClvGrid;

/**
 * gst_clv_kernel_ensure:
 * @kernel: (inout) (transfer full) (nullable): the caller's kernel, which starts as %NULL
 * @engine: the element's engine
 * @source: the program's text, which is copied
 * @options: (nullable): options for the compiler, such as `-DRADIUS=2`. Never put users' text here.
 * @name: the kernel's name in @source
 * @error: return location for an error, which holds the compiler's log if the build failed
 *
 * Keeps the kernel if it was made from the same arguments, and otherwise replaces it. Each new
 * pair of @source and @options is compiled, which can take seconds, so pass what varies as
 * arguments of the kernel.
 *
 * May be called from any thread, while no other uses the kernel.
 *
 * Returns: %FALSE if @error was set; the kernel is then %NULL
 *
 * Since: 0.2
 */
gboolean gst_clv_kernel_ensure (GstClvKernel **kernel, GstClvEngine *engine, const gchar *source,
    const gchar *options, const gchar *name, GError **error);

/**
 * gst_clv_kernel_free:
 * @kernel: (transfer full) (nullable): a kernel
 *
 * Frees @kernel. Its launches may still be pending.
 *
 * May be called from any thread.
 *
 * Since: 0.2
 */
void gst_clv_kernel_free (GstClvKernel *kernel);

/**
 * gst_clv_kernel_cover:
 * @kernel: a kernel
 * @width: the number of columns
 * @height: the number of rows
 *
 * Makes a grid with a work-item for each column of each row, in groups that @kernel allows. Groups
 * are whole, so the kernel must return early beyond @width and @height. On a CPU,
 * gst_clv_kernel_run_over() is faster.
 *
 * May be called from any thread.
 *
 * Returns: the grid, for gst_clv_kernel_run()
 *
 * Since: 0.2
 */
GstClvGrid gst_clv_kernel_cover (const GstClvKernel *kernel, gsize width, gsize height);

/**
 * gst_clv_kernel_run:
 * @kernel: a kernel
 * @grid: its work-items; a grid without groups does nothing
 * @args: (array length=n_args): all its arguments, in order, of which at most 16 are blocks
 * @n_args: how many they are
 * @error: return location for an error
 *
 * Enqueues @kernel after all earlier kernels of the context, with the uploads that it needs, and
 * does not wait for it. A failure on the device is reported later, before the host sees a result.
 *
 * Call it on the streaming thread of the element whose engine made @kernel.
 *
 * Returns: %FALSE if @error was set
 *
 * Since: 0.2
 */
gboolean gst_clv_kernel_run (GstClvKernel *kernel, const GstClvGrid *grid, const GstClvArg *args,
    guint n_args, GError **error);

/**
 * gst_clv_kernel_run_over:
 * @kernel: a kernel that loops with `FOR_EACH_RUN (x, y, width, height)` of `<lanes.cl>`
 * @width: the number of columns
 * @height: the number of rows
 * @args: (array length=n_args): all its arguments, in order, of which at most 16 are blocks
 * @n_args: how many they are
 * @error: return location for an error
 *
 * As gst_clv_kernel_run(), with the grid that suits the device: a work-item for each pixel on a
 * GPU, and one for each strip of rows on a CPU.
 *
 * Call it on the streaming thread of the element whose engine made @kernel.
 *
 * Returns: %FALSE if @error was set
 *
 * Since: 0.2
 */
gboolean gst_clv_kernel_run_over (GstClvKernel *kernel, gint width, gint height,
    const GstClvArg *args, guint n_args, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClvKernel, gst_clv_kernel_free)

G_END_DECLS
