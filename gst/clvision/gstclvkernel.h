/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvkernel
 * @title: GstClvKernel
 * @short_description: Building and running OpenCL kernels
 *
 * Programs are OpenCL C 1.2. They are shared between the elements of a context, and cached on disk.
 * A program may include three files of the library, each by an `#include` that starts its line:
 *
 * * `<pixel.cl>` reads and writes single samples of any type.
 * * `<lanes.cl>` has a loop over a frame that suits both GPUs and CPUs.
 * * `<colors.cl>` reads and writes runs of any picture as R, G, B and A. See #GstClvPictureLayout.
 *
 * `<pixel.cl>` has these names:
 *
 * * `Component` is the kernel's type for a #GstClvComponent that is passed by value.
 * * `Components` is its type for the whole array #GstClvLayout.components, as the member `at`.
 * * `sample_offset (component, x, y)` gives the bytes from the start of the frame's block to a
 *   sample.
 * * `load_integer (address, sample, shift)` and `load_float (address, sample, shift)` read a sample
 *   in its own units, such as 0 to 255. `load_integer` cannot read F32.
 * * `store_integer (address, sample, shift, value)` writes an integer sample without clipping.
 * * `store_float (address, sample, shift, max, value)` writes any sample. For an integer type it
 *   rounds the value, and clips it at 0 and `max`.
 *
 * An `address` is a `global uchar` pointer. For `sample`, `shift` and `max`, pass the macros of
 * gst_clv_layout_define().
 *
 * `<lanes.cl>` includes `<pixel.cl>`, and adds these names:
 *
 * * `FOR_EACH_RUN (x, y, width, height)` is a loop for a kernel that gst_clv_kernel_run_over()
 *   launches. It declares `x` and `y`, and its body handles a run: the `LANES` pixels of row `y`
 *   from column `x` on. The body must skip the pixels of a row's last run that lie past `width`.
 *   The body must not `return`, since one work-item may have many runs.
 * * `floatn`, `intn` and `uintn` are vectors of `LANES` numbers, or scalars if `LANES` is 1.
 *
 * The macro `SHAPE_CPU` is 1 where a work-item should loop over wide vectors, as on most CPUs, and
 * otherwise 0. All other files and names of the library's OpenCL C are private, and may change.
 *
 * A launch says which blocks it reads and writes. The library then orders the launch after the
 * transfers of those blocks, so an element handles no OpenCL events.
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
 * @GST_CLV_ARG_WRITE: a block that the kernel overwrites without reading it
 * @GST_CLV_ARG_UPDATE: a block that the kernel reads and writes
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
 * @kind: whether the argument is a value, or how the kernel uses the block
 * @block: the block, unless the argument is a value. Pass %NULL for a pointer that this launch does
 *   not use. The kernel may still get a pointer that is not null, so another argument must tell it
 *   not to use the pointer.
 * @value: the bytes of a value
 * @size: the size of @value in bytes
 *
 * An argument of a kernel. Make it with GST_CLV_READ(), GST_CLV_WRITE(), GST_CLV_UPDATE() or
 * GST_CLV_VALUE(). The structure owns nothing, so it needs no freeing.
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
 * Makes the #GstClvArg for a `global` pointer that the kernel only reads, such as an input frame.
 *
 * Since: 0.2
 */
#define GST_CLV_READ(block) _GST_CLV_ARG (GST_CLV_ARG_READ, (block), NULL, 0)

/**
 * GST_CLV_WRITE:
 * @block: a block that the kernel overwrites without reading it
 *
 * Makes the #GstClvArg for a `global` pointer that the kernel only writes. Bytes that the host has
 * written to @block are not uploaded first; to keep any of them, use GST_CLV_UPDATE().
 *
 * Since: 0.2
 */
#define GST_CLV_WRITE(block) _GST_CLV_ARG (GST_CLV_ARG_WRITE, (block), NULL, 0)

/**
 * GST_CLV_UPDATE:
 * @block: a block that the kernel reads and writes
 *
 * Makes the #GstClvArg for a `global` pointer whose current bytes the kernel needs and changes.
 *
 * Since: 0.2
 */
#define GST_CLV_UPDATE(block) _GST_CLV_ARG (GST_CLV_ARG_UPDATE, (block), NULL, 0)

/**
 * GST_CLV_VALUE:
 * @variable: a variable of a `cl_` type, or a structure of such types
 *
 * Makes the #GstClvArg for an argument that is passed by value. The macro takes the address of
 * @variable, so the variable must exist until the call that launches the kernel has returned.
 *
 * Since: 0.2
 */
#define GST_CLV_VALUE(variable) \
  _GST_CLV_ARG (GST_CLV_ARG_VALUE, NULL, &(variable), sizeof (variable))

/**
 * GstClvGrid:
 * @groups: how many work-groups run along x and y
 * @items: how many work-items each group has along x and y. Keep the numbers the same from launch
 *   to launch, as some drivers compile anew for each size. If both are 0, exactly @groups
 *   work-items run, in groups that the driver chooses.
 *
 * The work-items of a launch. Get a grid from gst_clv_kernel_cover(), or declare one with an
 * initializer, so that its private members are zero.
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
 * Makes sure that *@kernel is the kernel @name of @source, built with @options. A kernel that was
 * made from the same arguments is kept, and any other is freed and replaced. Free the last kernel
 * in #GstClvFilterClass.release.
 *
 * Each new pair of @source and @options is compiled, which can take seconds. So pass values that
 * change often as arguments of the kernel, not as options.
 *
 * May be called from any thread, while no other thread uses the kernel.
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
 * Frees @kernel. The caller need not wait for its launches to end.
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
 * Makes a grid with a work-item for each column of each row, in groups that @kernel allows. The
 * column is `get_global_id (0)` and the row is `get_global_id (1)`. The grid is rounded up to whole
 * groups, so a work-item beyond @width or @height must return at once. On a CPU,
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
 * @grid: the work-items to run; a grid without groups does nothing
 * @args: (array length=n_args): all arguments of @kernel, in order, of which at most 16 are blocks
 * @n_args: the number of @args
 * @error: return location for an error
 *
 * Enqueues @kernel after all earlier kernels of the context, with the uploads that it needs, and
 * returns without waiting. If the kernel fails on the device, a later call reports the failure
 * before the host can read a result.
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
 * @args: (array length=n_args): all arguments of @kernel, in order, of which at most 16 are blocks
 * @n_args: the number of @args
 * @error: return location for an error
 *
 * As gst_clv_kernel_run(), with the grid that suits the device: a work-item for each pixel on a
 * GPU, and one for each strip of rows on a CPU. The kernel's loop must have the same @width and
 * @height. They are not passed to the kernel unless @args has them.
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
