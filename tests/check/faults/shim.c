/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "shim.h"

#include <dlfcn.h>
#include <string.h>

#define FAULT CL_OUT_OF_RESOURCES

typedef struct {
  guint references;
  /* Only for events. */
  cl_command_queue unflushed_in;
  cl_command_type failed_as;
} Object;

static GMutex lock;
static GHashTable *objects;
static GHashTable *calls;
static GHashTable *answers;
static ClvMap last_map;
static guint created;
static guint references;
static ClvFaultKind armed_kind;
static guint countdown;
static const gchar *victim;
static gboolean is_paused;
static gboolean poses_as_gpu;
static guint64 largest_buffer;
static gsize largest_group;
static guint64 local_memory;
static void (*observe) (const gchar *function);

#define LOCK_UNTIL_RETURN G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock)
#define REAL(function) ((__typeof__ (&(function))) find_real (#function))

__attribute__ ((constructor)) static void
make_tables (void)
{
  objects = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  calls = g_hash_table_new (g_str_hash, g_str_equal);
  answers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
}

static gpointer
find_real (const gchar *function)
{
  static gpointer loader;

  if (g_once_init_enter (&loader))
    g_once_init_leave (&loader, dlopen ("libOpenCL.so.1", RTLD_NOW));
  return dlsym (loader, function);
}

void
clv_shim_arm (ClvFaultKind kind, guint skipped)
{
  LOCK_UNTIL_RETURN;
  armed_kind = kind;
  countdown = skipped + 1;
  victim = NULL;
}

const gchar *
clv_shim_disarm (void)
{
  LOCK_UNTIL_RETURN;
  countdown = 0;
  return victim;
}

void
clv_shim_pause (gboolean pauses)
{
  LOCK_UNTIL_RETURN;
  is_paused = pauses;
}

guint
clv_shim_count_calls (const gchar *function)
{
  LOCK_UNTIL_RETURN;
  return GPOINTER_TO_UINT (g_hash_table_lookup (calls, function));
}

guint
clv_shim_count_created (void)
{
  LOCK_UNTIL_RETURN;
  return created;
}

guint
clv_shim_count_references (void)
{
  LOCK_UNTIL_RETURN;
  return references;
}

void
clv_shim_pose_as_gpu (gboolean poses)
{
  poses_as_gpu = poses;
}

void
clv_shim_answer (cl_uint what, gconstpointer value, gsize size)
{
  if (what)
    g_hash_table_insert (answers, GUINT_TO_POINTER (what), g_bytes_new_static (value, size));
  else
    g_hash_table_remove_all (answers);
}

static gboolean
give_answer (cl_uint what, size_t room, void *value, size_t *needed)
{
  GBytes *answer = g_hash_table_lookup (answers, GUINT_TO_POINTER (what));

  if (answer && needed)
    *needed = g_bytes_get_size (answer);
  if (answer && value)
    memcpy (value, g_bytes_get_data (answer, NULL), MIN (room, g_bytes_get_size (answer)));
  return answer != NULL;
}

ClvMap
clv_shim_get_last_map (void)
{
  LOCK_UNTIL_RETURN;
  return last_map;
}

void
clv_shim_limit_buffers (guint64 size)
{
  largest_buffer = size;
}

void
clv_shim_limit_kernels (gsize items, guint64 local_bytes)
{
  largest_group = items;
  local_memory = local_bytes;
}

void
clv_shim_observe (void (*observer) (const gchar *function))
{
  observe = observer;
}

static gboolean
is_due (ClvFaultKind kind, const gchar *function)
{
  LOCK_UNTIL_RETURN;
  if (is_paused || kind != armed_kind || countdown == 0 || --countdown > 0)
    return FALSE;
  victim = function;
  return TRUE;
}

static gboolean
call_fails (const gchar *function)
{
  if (observe)
    observe (function);
  g_mutex_lock (&lock);
  const guint count = GPOINTER_TO_UINT (g_hash_table_lookup (calls, function));
  g_hash_table_insert (calls, (gpointer) function, GUINT_TO_POINTER (count + 1));
  g_mutex_unlock (&lock);
  return is_due (CLV_FAULT_CALL, function);
}

static gpointer
no_object (cl_int *status)
{
  if (status)
    *status = FAULT;
  return NULL;
}

static void
adopt (gpointer handle, Object object)
{
  LOCK_UNTIL_RETURN;
  object.references = 1;
  references++;
  g_assert_true (g_hash_table_insert (objects, handle, g_memdup2 (&object, sizeof (object))));
}

static gpointer
adopt_created (gpointer handle)
{
  if (handle) {
    adopt (handle, (Object){ 0 });
    LOCK_UNTIL_RETURN;
    created++;
  }
  return handle;
}

static Object
change_references (gpointer handle, gint change)
{
  LOCK_UNTIL_RETURN;
  Object *object = g_hash_table_lookup (objects, handle);

  if (!object)
    g_error ("The plugin uses an OpenCL object to which it holds no reference");
  object->references += change;
  references += change;

  const Object state = *object;
  if (state.references == 0)
    g_hash_table_remove (objects, handle);
  return state;
}

static Object
look_up (gpointer handle)
{
  return change_references (handle, 0);
}

static void
mark_flushed (cl_command_queue queue)
{
  LOCK_UNTIL_RETURN;
  GHashTableIter iterator;
  Object *object;

  g_hash_table_iter_init (&iterator, objects);
  while (g_hash_table_iter_next (&iterator, NULL, (gpointer *) &object)) {
    if (object->unflushed_in == queue)
      object->unflushed_in = NULL;
  }
}

static void
check_wait_list (cl_command_queue queue, cl_uint count, const cl_event *events)
{
  for (cl_uint i = 0; i < count; i++) {
    cl_command_queue other = look_up (events[i]).unflushed_in;

    if (other && other != queue)
      g_error ("A command waits for one in another queue, which was not flushed");
  }
}

static cl_int
adopt_command (cl_int status, cl_command_queue queue, cl_event *event, cl_command_type failed_as)
{
  if (status == CL_SUCCESS && event)
    adopt (*event, (Object){ .unflushed_in = queue, .failed_as = failed_as });
  return status;
}

static cl_kernel
check_fit (cl_kernel kernel, const size_t *items)
{
  cl_ulong bytes = 0;

  if (largest_group && items && items[0] * items[1] > largest_group)
    g_error ("A work-group has more work-items than its kernel allows");
  if (local_memory) {
    REAL (clGetKernelWorkGroupInfo)
    (kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof (bytes), &bytes, NULL);
    if (bytes > local_memory)
      g_error ("A kernel needs more local memory than the device has");
  }
  return kernel;
}

#define PLAIN(function, parameters, ...) \
  cl_int function parameters \
  { \
    return call_fails (#function) ? FAULT : REAL (function) (__VA_ARGS__); \
  }

#define CREATE(type, function, parameters, ...) \
  type function parameters \
  { \
    return call_fails (#function) ? no_object (status) \
                                  : adopt_created (REAL (function) (__VA_ARGS__, status)); \
  }

/* These fail only for handles that are not valid, which change_references() rules out. */
#define COUNT(type, function, change) \
  cl_int function (type handle) \
  { \
    change_references (handle, change); \
    return REAL (function) (handle); \
  }

/* A marker takes the place of a command that fails, so its work stays undone. */
#define ENQUEUE(function, type, parameters, ...) \
  cl_int function parameters \
  { \
    if (call_fails (#function)) \
      return FAULT; \
    check_wait_list (queue, n_waits, waits); \
    if (is_due (CLV_FAULT_COMMAND, #function)) { \
      return adopt_command ( \
          REAL (clEnqueueMarkerWithWaitList) (queue, n_waits, waits, event), queue, event, type); \
    } \
    return adopt_command ( \
        REAL (function) (queue, __VA_ARGS__, n_waits, waits, event), queue, event, 0); \
  }

#define WAITS cl_uint n_waits, const cl_event *waits, cl_event *event
#define ANSWER size_t size, void *value, size_t *needed

/* clang-format off */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
PLAIN (clGetPlatformIDs, (cl_uint room, cl_platform_id *ids, cl_uint *count), room, ids, count)
PLAIN (clGetDeviceIDs,
    (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count),
    platform, type, room, ids, count)
PLAIN (clGetContextInfo, (cl_context context, cl_context_info what, ANSWER),
    context, what, size, value, needed)
PLAIN (clGetMemObjectInfo, (cl_mem buffer, cl_mem_info what, ANSWER),
    buffer, what, size, value, needed)
PLAIN (clGetProgramInfo, (cl_program program, cl_program_info what, ANSWER),
    program, what, size, value, needed)
PLAIN (clGetProgramBuildInfo,
    (cl_program program, cl_device_id id, cl_program_build_info what, ANSWER),
    program, id, what, size, value, needed)
PLAIN (clBuildProgram,
    (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
        void (*notify) (cl_program, void *), void *data),
    program, count, ids, options, notify, data)
PLAIN (clGetKernelInfo, (cl_kernel kernel, cl_kernel_info what, ANSWER),
    kernel, what, size, value, needed)
PLAIN (clGetKernelArgInfo, (cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, ANSWER),
    kernel, index, what, size, value, needed)
PLAIN (clGetSupportedImageFormats,
    (cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
        cl_image_format *formats, cl_uint *count),
    context, flags, type, room, formats, count)
PLAIN (clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
    kernel, index, size, value)

CREATE (cl_command_queue, clCreateCommandQueue,
    (cl_context context, cl_device_id id, cl_command_queue_properties properties, cl_int *status),
    context, id, properties)
CREATE (cl_mem, clCreateBuffer,
    (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status),
    context, flags, size, host)
CREATE (cl_mem, clCreateImage,
    (cl_context context, cl_mem_flags flags, const cl_image_format *format,
        const cl_image_desc *description, void *host, cl_int *status),
    context, flags, format, description, host)
CREATE (cl_program, clCreateProgramWithSource,
    (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *status),
    context, count, texts, sizes)
CREATE (cl_program, clCreateProgramWithBinary,
    (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
        const unsigned char **binaries, cl_int *statuses, cl_int *status),
    context, count, ids, sizes, binaries, statuses)
CREATE (cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *status),
    program, name)

COUNT (cl_event, clRetainEvent, 1)
COUNT (cl_event, clReleaseEvent, -1)
COUNT (cl_context, clRetainContext, 1)
COUNT (cl_context, clReleaseContext, -1)
COUNT (cl_command_queue, clReleaseCommandQueue, -1)
COUNT (cl_mem, clRetainMemObject, 1)
COUNT (cl_mem, clReleaseMemObject, -1)
COUNT (cl_program, clReleaseProgram, -1)
COUNT (cl_kernel, clReleaseKernel, -1)

ENQUEUE (clEnqueueReadBuffer, CL_COMMAND_READ_BUFFER,
    (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host,
        WAITS),
    buffer, blocks, offset, size, host)
ENQUEUE (clEnqueueWriteBuffer, CL_COMMAND_WRITE_BUFFER,
    (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
        const void *host, WAITS),
    buffer, blocks, offset, size, host)
ENQUEUE (clEnqueueFillBuffer, CL_COMMAND_FILL_BUFFER,
    (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
        size_t size, WAITS),
    buffer, pattern, pattern_size, offset, size)
ENQUEUE (clEnqueueUnmapMemObject, CL_COMMAND_UNMAP_MEM_OBJECT,
    (cl_command_queue queue, cl_mem buffer, void *host, WAITS), buffer, host)
ENQUEUE (clEnqueueFillImage, CL_COMMAND_FILL_IMAGE,
    (cl_command_queue queue, cl_mem image, const void *color, const size_t *origin,
        const size_t *region, WAITS),
    image, color, origin, region)
ENQUEUE (clEnqueueCopyBufferToImage, CL_COMMAND_COPY_BUFFER_TO_IMAGE,
    (cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
        const size_t *region, WAITS),
    buffer, image, offset, origin, region)
ENQUEUE (clEnqueueCopyImageToBuffer, CL_COMMAND_COPY_IMAGE_TO_BUFFER,
    (cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
        const size_t *region, size_t offset, WAITS),
    image, buffer, origin, region, offset)
ENQUEUE (clEnqueueCopyBuffer, CL_COMMAND_COPY_BUFFER,
    (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
        size_t size, WAITS),
    from, to, from_offset, to_offset, size)
ENQUEUE (clEnqueueCopyBufferRect, CL_COMMAND_COPY_BUFFER_RECT,
    (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
        const size_t *to_origin, const size_t *region, size_t from_row, size_t from_slice,
        size_t to_row, size_t to_slice, WAITS),
    from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice)
ENQUEUE (clEnqueueNDRangeKernel, CL_COMMAND_NDRANGE_KERNEL,
    (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offsets,
        const size_t *total, const size_t *items, WAITS),
    check_fit (kernel, items), dimensions, offsets, total, items)
/* clang-format on */

cl_int
clEnqueueBarrierWithWaitList (cl_command_queue queue, WAITS)
{
  if (call_fails (__func__))
    return FAULT;
  check_wait_list (queue, n_waits, waits);

  const gboolean fails = is_due (CLV_FAULT_COMMAND, __func__);
  return adopt_command (REAL (clEnqueueBarrierWithWaitList) (queue, n_waits, waits, event), queue,
      event, fails ? CL_COMMAND_BARRIER : 0);
}

void *
clEnqueueMapBuffer (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
    size_t offset, size_t size, WAITS, cl_int *status)
{
  if (call_fails (__func__))
    return no_object (status);
  check_wait_list (queue, n_waits, waits);

  const gboolean fails = !blocks && is_due (CLV_FAULT_COMMAND, __func__);
  void *host = REAL (clEnqueueMapBuffer) (
      queue, buffer, blocks, flags, offset, size, n_waits, waits, event, status);
  adopt_command (*status, queue, event, fails ? CL_COMMAND_MAP_BUFFER : 0);

  LOCK_UNTIL_RETURN;
  last_map = (ClvMap){ flags, size };
  return host;
}

cl_int
clGetPlatformInfo (cl_platform_id id, cl_platform_info what, ANSWER)
{
  if (call_fails (__func__))
    return FAULT;
  return give_answer (what, size, value, needed)
      ? CL_SUCCESS
      : REAL (clGetPlatformInfo) (id, what, size, value, needed);
}

cl_int
clGetDeviceInfo (cl_device_id id, cl_device_info what, ANSWER)
{
  if (call_fails (__func__))
    return FAULT;
  if (give_answer (what, size, value, needed))
    return CL_SUCCESS;

  const cl_int status = REAL (clGetDeviceInfo) (id, what, size, value, needed);
  if (poses_as_gpu && what == CL_DEVICE_TYPE)
    *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
  if (poses_as_gpu && what == CL_DEVICE_HOST_UNIFIED_MEMORY)
    *(cl_bool *) value = CL_FALSE;
  if (largest_buffer && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE)
    *(cl_ulong *) value = largest_buffer;
  if (local_memory && what == CL_DEVICE_LOCAL_MEM_SIZE)
    *(cl_ulong *) value = local_memory;
  return status;
}

cl_int
clGetKernelWorkGroupInfo (cl_kernel kernel, cl_device_id id, cl_kernel_work_group_info what, ANSWER)
{
  if (call_fails (__func__))
    return FAULT;

  const cl_int status = REAL (clGetKernelWorkGroupInfo) (kernel, id, what, size, value, needed);
  if (largest_group && what == CL_KERNEL_WORK_GROUP_SIZE)
    *(size_t *) value = MIN (*(size_t *) value, largest_group);
  return status;
}

cl_int
clGetEventInfo (cl_event event, cl_event_info what, ANSWER)
{
  if (call_fails (__func__))
    return FAULT;

  const Object object = look_up (event);
  const cl_int status = REAL (clGetEventInfo) (event, what, size, value, needed);
  if (what == CL_EVENT_COMMAND_TYPE && object.failed_as)
    *(cl_command_type *) value = object.failed_as;
  /* A driver need not start a command before its queue is flushed. */
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && object.unflushed_in)
    *(cl_int *) value = CL_QUEUED;
  else if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && object.failed_as &&
      *(cl_int *) value == CL_COMPLETE)
    *(cl_int *) value = FAULT;
  return status;
}

cl_int
clWaitForEvents (cl_uint count, const cl_event *events)
{
  if (call_fails (__func__))
    return FAULT;
  check_wait_list (NULL, count, events);

  cl_int status = REAL (clWaitForEvents) (count, events);
  for (cl_uint i = 0; i < count; i++) {
    if (look_up (events[i]).failed_as)
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return status;
}

cl_int
clFlush (cl_command_queue queue)
{
  if (call_fails (__func__))
    return FAULT;
  mark_flushed (queue);
  return REAL (clFlush) (queue);
}

cl_int
clFinish (cl_command_queue queue)
{
  const cl_int status = REAL (clFinish) (queue);

  mark_flushed (queue);
  return call_fails (__func__) ? FAULT : status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static gboolean
is_held (gpointer handle)
{
  LOCK_UNTIL_RETURN;
  return g_hash_table_contains (objects, handle);
}

/* A GPU's driver takes a quarter of a second to make a context, and the tests ask for thousands. So
 * the first one is kept, and stands in for a new one whenever all its references have been
 * released. The plugin creates one context at a time. */
cl_context
clCreateContext (const cl_context_properties *properties, cl_uint num_devices,
    const cl_device_id *devices, void (*pfn_notify) (const char *, const void *, size_t, void *),
    void *user_data, cl_int *errcode_ret)
{
  static cl_context kept;
  static cl_device_id kept_device;

  if (call_fails ("clCreateContext"))
    return no_object (errcode_ret);
  if (kept && num_devices == 1 && devices[0] == kept_device && !is_held (kept)) {
    const cl_int status = REAL (clRetainContext) (kept);

    if (errcode_ret)
      *errcode_ret = status;
    return adopt_created (kept);
  }

  cl_context context =
      REAL (clCreateContext) (properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
  if (context && !kept && num_devices == 1) {
    REAL (clRetainContext) (context);
    kept = context;
    kept_device = devices[0];
  }
  return adopt_created (context);
}
