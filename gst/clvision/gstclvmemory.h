/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:gstclvmemory
 * @title: Device memory
 * @short_description: Exchanging frames with an application's own OpenCL code
 *
 * The elements' frames are #GstMemory that lies on the device. Mapping such memory downloads the
 * frame. The functions here leave the frame on the device: an application reads the `cl_mem` of a
 * frame from `appsink`, and wraps its own `cl_mem` for `appsrc`. None of the functions waits for
 * the device; events order the work.
 *
 * The bytes are laid out as in any buffer of the same caps: by its #GstVideoMeta if it has one, and
 * otherwise by the caps' default strides and offsets.
 *
 * The library flushes the queue of every event that it is given, and its own queue for every event
 * that it gives out. The library's commands run in order, so an application's event that is slow to
 * complete holds up every element of the context. If such an event ends in an error, the context is
 * lost: its elements post an error, and the context cannot be used again.
 */

#pragma once

#include <gst/clvision/gstclvcontext.h>

G_BEGIN_DECLS

/**
 * GstClvReleaseFunc:
 * @done: (type guintptr) (transfer none): the event after which no command of the pipeline reads
 *   the `cl_mem`, or %NULL if all such commands have ended. To use the event after the callback
 *   returns, call clRetainEvent().
 * @user_data: (closure): the data that was given to gst_clv_memory_new_wrapped()
 *
 * Hands a wrapped `cl_mem` back. The application may release the `cl_mem` at once, but may
 * overwrite it only after @done is complete.
 *
 * Called on the thread that frees the memory, which is usually a streaming thread.
 *
 * Since: 0.2
 */
typedef void (*GstClvReleaseFunc) (cl_event done, gpointer user_data);

/**
 * gst_clv_memory_new_wrapped:
 * @context: the context of the elements that will read the memory
 * @handle: (type guintptr): an OpenCL buffer in @context that kernels may read
 * @offset: where the bytes start in @handle
 * @size: how many bytes there are
 * @ready: (type guintptr): the event after which the bytes are valid, or %NULL if they are valid
 *   already
 * @release: (nullable) (scope async) (closure user_data): called once, when the memory is freed
 * @user_data: passed to @release
 * @error: return location for an error
 *
 * Makes read-only memory of the application's `cl_mem`, for gst_buffer_append_memory(). The library
 * retains @handle and @ready, and the caller keeps its own references. The bytes must not change
 * until @release has been called. The memory may outlive the pipeline.
 *
 * Elements read a frame where it lies if the frame is one memory, @offset is a multiple of 16, and
 * each row starts at a multiple of 4. Any other frame, such as one with a memory for each plane, is
 * first copied on the device.
 *
 * It is an error if @handle is too small, of another context, an image or %CL_MEM_WRITE_ONLY, or if
 * @ready is of another context or has failed. Then @release is not called.
 *
 * May be called from any thread.
 *
 * Returns: (transfer full): the memory, or %NULL with @error set
 *
 * Since: 0.2
 */
GstMemory *gst_clv_memory_new_wrapped (GstClvContext *context, cl_mem handle, gsize offset,
    gsize size, cl_event ready, GstClvReleaseFunc release, gpointer user_data, GError **error);

/**
 * gst_clv_memory_begin_read:
 * @memory: a memory of a buffer. A frame that an element has written is one memory, with all
 *   planes.
 * @context: the context that the application's commands run in
 * @offset: (out): where the bytes of @memory start in the returned buffer
 * @ready: (out) (type guintptr): the event that the application's commands must wait for. The event
 *   is never %NULL on success, and the caller releases it with clReleaseEvent().
 * @error: return location for an error
 *
 * Gives the OpenCL buffer that holds @memory, for commands that only read it. Enqueue those
 * commands, and then call gst_clv_memory_end_read(). Until then the library holds a reference to
 * @memory and keeps its bytes as they are, even if its buffer or the pipeline is freed. Several
 * reads of one memory may be under way at once.
 *
 * It is an error if @memory is of another context, or is not device memory at all, as when an
 * element has passed a frame in system memory through unchanged.
 *
 * May be called from any thread.
 *
 * Returns: (type guintptr) (transfer none): the OpenCL buffer, or %NULL with @error set
 *
 * Since: 0.2
 */
cl_mem gst_clv_memory_begin_read (
    GstMemory *memory, GstClvContext *context, gsize *offset, cl_event *ready, GError **error);

/**
 * gst_clv_memory_end_read:
 * @memory: memory for which gst_clv_memory_begin_read() has succeeded
 * @done: (type guintptr): the event of the last command that reads @memory, or %NULL if all have
 *   ended
 * @error: return location for an error
 *
 * Ends one read. Elements reuse the memory only after @done, which the library retains as needed;
 * the caller keeps its own reference. Call this function before unreffing the buffer, so that the
 * buffer can return to its pool.
 *
 * It is an error if @done is of another context or has failed. The read ends even then.
 *
 * May be called from any thread.
 *
 * Returns: %FALSE if @error was set
 *
 * Since: 0.2
 */
gboolean gst_clv_memory_end_read (GstMemory *memory, cl_event done, GError **error);

G_END_DECLS
