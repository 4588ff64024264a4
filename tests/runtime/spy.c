/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's --wrap fixes the names */
#define _GNU_SOURCE
#include "spy.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdcountof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool is_recording;
static atomic_size_t counts[SPY_KINDS], transferred_bytes[SPY_KINDS], device_bytes, calls_until_failure;
static atomic_long references;
static spy_kind exempt_kind;
static const char *failed;
static bool launches_suppressed;

static struct device_override {
  cl_device_id device;
  cl_device_info key;
  const void *value;
  size_t bytes;
} override;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the following */
static cl_kernel launched_kernels[256];
static size_t launched_count, overlap_count;
static struct host_buffer {
  cl_mem buffer;
  uintptr_t begin, end;
  long reference_count;
} host_buffers[512];

void start_spy(void) {
  for (int kind = 0; kind < SPY_KINDS; kind++)
    counts[kind] = transferred_bytes[kind] = 0;
  device_bytes = 0;
  is_recording = true;
}

void resume_spy(void) { is_recording = true; }
void stop_spy(void) { is_recording = false; }
size_t get_call_count(spy_kind kind) { return counts[kind]; }
size_t get_allocated_device_bytes(void) { return device_bytes; }
size_t get_transferred_bytes(spy_kind kind) { return transferred_bytes[kind]; }
const char *get_failed_function(void) { return failed; }
long count_open_references(void) { return references; }
void suppress_launches(bool suppress) { launches_suppressed = suppress; }
size_t count_overlapping_buffers(void) { return overlap_count; }

void override_device_info(cl_device_id device, cl_device_info key, const void *value, size_t bytes) {
  override = (struct device_override){device, key, value, bytes};
}

static void add_host_buffer(cl_mem buffer, uintptr_t begin, size_t bytes) {
  pthread_mutex_lock(&lock);
  struct host_buffer *unused = nullptr;
  for (struct host_buffer *other = host_buffers; other < host_buffers + countof(host_buffers); other++)
    if (other->reference_count)
      overlap_count += begin < other->end && other->begin < begin + bytes;
    else
      unused = other;
  if (!unused)
    abort();
  *unused = (struct host_buffer){buffer, begin, begin + bytes, 1};
  pthread_mutex_unlock(&lock);
}

static void change_host_buffer_references(cl_mem buffer, long change) {
  pthread_mutex_lock(&lock);
  for (struct host_buffer *entry = host_buffers; entry < host_buffers + countof(host_buffers); entry++)
    if (entry->reference_count && entry->buffer == buffer)
      entry->reference_count += change;
  pthread_mutex_unlock(&lock);
}

static void record_launch(cl_kernel kernel) {
  pthread_mutex_lock(&lock);
  size_t index = 0;
  while (index < launched_count && launched_kernels[index] != kernel)
    index++;
  if (index == launched_count && index < countof(launched_kernels)) {
    launched_kernels[launched_count++] = kernel;
    counts[SPY_FIRST_LAUNCH] += is_recording;
  }
  pthread_mutex_unlock(&lock);
}

static cl_uint forget_launches(cl_uint kernel_count) {
  pthread_mutex_lock(&lock);
  launched_count = 0;
  pthread_mutex_unlock(&lock);
  return kernel_count;
}

void inject_failure(size_t number, spy_kind exempt) {
  calls_until_failure = number;
  exempt_kind = exempt;
  failed = nullptr;
}

/* Returns whether the call must fail. */
static bool record_call(spy_kind kind, const char *function) {
  if (!is_recording)
    return false;
  counts[kind]++;
  counts[SPY_ANY_OPENCL] += kind != SPY_HOST_ALLOCATION && kind != SPY_THREAD;
  if (kind == exempt_kind || !calls_until_failure || --calls_until_failure)
    return false;
  failed = function;
  errno = ENOMEM;
  return true;
}

#define WRAPPER(type, name, parameters)                                                                                \
  type __real_##name parameters;                                                                                       \
  type __wrap_##name parameters;                                                                                       \
  type __wrap_##name parameters

#define WRAP_ALLOCATOR(type, name, parameters, arguments)                                                              \
  WRAPPER(type, name, parameters) {                                                                                    \
    return record_call(SPY_HOST_ALLOCATION, #name) ? nullptr : __real_##name arguments;                                \
  }

WRAP_ALLOCATOR(void *, malloc, (size_t a), (a))
WRAP_ALLOCATOR(void *, calloc, (size_t a, size_t b), (a, b))
WRAP_ALLOCATOR(void *, realloc, (void *a, size_t b), (a, b))
WRAP_ALLOCATOR(void *, aligned_alloc, (size_t a, size_t b), (a, b))
WRAP_ALLOCATOR(char *, strdup, (const char *a), (a))
WRAP_ALLOCATOR(FILE *, fmemopen, (void *a, size_t b, const char *c), (a, b, c))
WRAP_ALLOCATOR(FILE *, open_memstream, (char **a, size_t *b), (a, b))

WRAPPER(int, pthread_create, (pthread_t * a, const pthread_attr_t *b, void *(*c)(void *), void *d)) {
  return record_call(SPY_THREAD, "pthread_create") ? EAGAIN : __real_pthread_create(a, b, c, d);
}

WRAPPER(ssize_t, getline, (char **line, size_t *capacity, FILE *file)) {
  return !*line && record_call(SPY_HOST_ALLOCATION, "getline") ? -1 : __real_getline(line, capacity, file);
}

WRAPPER(int, asprintf, (char **text, const char *format, ...)) {
  if (record_call(SPY_HOST_ALLOCATION, "asprintf"))
    return -1;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(text, format, arguments);
  va_end(arguments);
  return length;
}

/* `added` is the number of references that a success gives the caller. */
#define WRAP_CALL(kind, added, name, parameters, arguments)                                                            \
  WRAPPER(cl_int, name, parameters) {                                                                                  \
    cl_int code = record_call(kind, #name) ? CL_OUT_OF_HOST_MEMORY : __real_##name arguments;                          \
    references += code == CL_SUCCESS ? (added) : 0;                                                                    \
    return code;                                                                                                       \
  }

#define WRAP_CREATOR(kind, added, type, name, parameters, arguments)                                                   \
  WRAPPER(type, name, parameters) {                                                                                    \
    if (record_call(kind, #name)) {                                                                                    \
      if (code)                                                                                                        \
        *code = CL_OUT_OF_HOST_MEMORY;                                                                                 \
      return nullptr;                                                                                                  \
    }                                                                                                                  \
    type created = __real_##name arguments;                                                                            \
    references += created ? (added) : 0;                                                                               \
    return created;                                                                                                    \
  }

#define WRAP_COUNTING(Name, type)                                                                                      \
  WRAP_CALL(SPY_OTHER, 1, clRetain##Name, (type a), (a))                                                               \
  WRAPPER(cl_int, clRelease##Name, (type a)) {                                                                         \
    counts[SPY_ANY_OPENCL] += is_recording;                                                                            \
    references--;                                                                                                      \
    return __real_clRelease##Name(a);                                                                                  \
  }

#define WRAP_QUERY(name, type)                                                                                         \
  WRAP_CALL(SPY_OTHER, 0, name, (type a, cl_uint b, size_t c, void *d, size_t *e), (a, b, c, d, e))
#define WRAP_DEVICE_QUERY(name, type)                                                                                  \
  WRAP_CALL(SPY_OTHER, 0, name, (type a, cl_device_id b, cl_uint c, size_t d, void *e, size_t *f), (a, b, c, d, e, f))

#define EVENTS cl_uint wait_count, const cl_event *wait_list, cl_event *done
#define PASS_EVENTS wait_count, wait_list, done

WRAP_COUNTING(Context, cl_context)
WRAP_COUNTING(CommandQueue, cl_command_queue)
WRAP_COUNTING(Program, cl_program)
WRAP_COUNTING(Kernel, cl_kernel)
WRAP_COUNTING(Event, cl_event)

WRAP_QUERY(clGetPlatformInfo, cl_platform_id)
WRAP_QUERY(clGetContextInfo, cl_context)
WRAP_QUERY(clGetCommandQueueInfo, cl_command_queue)
WRAP_QUERY(clGetMemObjectInfo, cl_mem)
WRAP_QUERY(clGetKernelInfo, cl_kernel)
WRAP_QUERY(clGetProgramInfo, cl_program)
WRAP_DEVICE_QUERY(clGetProgramBuildInfo, cl_program)
WRAP_DEVICE_QUERY(clGetKernelWorkGroupInfo, cl_kernel)

WRAPPER(cl_int, clGetDeviceInfo,
        (cl_device_id device, cl_device_info key, size_t capacity, void *value, size_t *bytes)) {
  if (record_call(SPY_OTHER, "clGetDeviceInfo"))
    return CL_OUT_OF_HOST_MEMORY;
  cl_int code = __real_clGetDeviceInfo(device, key, capacity, value, bytes);
  if (device == override.device && key == override.key)
    memcpy(value, override.value, override.bytes);
  return code;
}

WRAPPER(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t bytes, void *memory, cl_int *code)) {
  const bool wraps_memory = flags & CL_MEM_USE_HOST_PTR;
  device_bytes += is_recording && !wraps_memory ? bytes : 0;
  if (record_call(wraps_memory ? SPY_OTHER : SPY_DEVICE_ALLOCATION, "clCreateBuffer")) {
    *code = CL_OUT_OF_HOST_MEMORY;
    return nullptr;
  }
  cl_mem buffer = __real_clCreateBuffer(context, flags, bytes, memory, code);
  references += buffer != nullptr;
  if (buffer && wraps_memory)
    add_host_buffer(buffer, (uintptr_t)memory, bytes);
  return buffer;
}

WRAPPER(cl_int, clRetainMemObject, (cl_mem buffer)) {
  if (record_call(SPY_OTHER, "clRetainMemObject"))
    return CL_OUT_OF_HOST_MEMORY;
  references++;
  change_host_buffer_references(buffer, +1);
  return __real_clRetainMemObject(buffer);
}

WRAPPER(cl_int, clReleaseMemObject, (cl_mem buffer)) {
  counts[SPY_ANY_OPENCL] += is_recording;
  references--;
  change_host_buffer_references(buffer, -1);
  return __real_clReleaseMemObject(buffer);
}

WRAPPER(cl_int, clEnqueueNDRangeKernel,
        (cl_command_queue a, cl_kernel kernel, cl_uint b, const size_t *c, const size_t *d, const size_t *e, EVENTS)) {
  if (record_call(SPY_LAUNCH, "clEnqueueNDRangeKernel"))
    return CL_OUT_OF_HOST_MEMORY;
  record_launch(kernel);
  cl_int code = launches_suppressed ? CL_SUCCESS : __real_clEnqueueNDRangeKernel(a, kernel, b, c, d, e, PASS_EVENTS);
  references += code == CL_SUCCESS && done;
  return code;
}

static spy_kind count_transfer(spy_kind kind, size_t bytes) {
  transferred_bytes[kind] += is_recording ? bytes : 0;
  return kind;
}

typedef void CL_CALLBACK context_callback(const char *, const void *, size_t, void *);
typedef void CL_CALLBACK build_callback(cl_program, void *);

/* clang-format off */
WRAP_CREATOR(SPY_OTHER, 1, cl_context, clCreateContext,
  (const cl_context_properties *a, cl_uint b, const cl_device_id *c, context_callback *d, void *e, cl_int *code),
  (a, b, c, d, e, code))
WRAP_CREATOR(SPY_OTHER, 1, cl_command_queue, clCreateCommandQueue,
  (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *code), (a, b, c, code))
WRAP_CREATOR(SPY_COMPILE, 1, cl_program, clCreateProgramWithSource,
  (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *code), (a, b, c, d, code))
WRAP_CREATOR(SPY_COMPILE, 1, cl_program, clCreateProgramWithBinary,
  (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e, cl_int *f, cl_int *code),
  (a, b, c, d, e, f, code))
WRAP_CREATOR(blocking ? SPY_WAIT : SPY_OTHER, done != nullptr, void *, clEnqueueMapBuffer,
  (cl_command_queue a, cl_mem b, cl_bool blocking, cl_map_flags c, size_t d, size_t e, EVENTS, cl_int *code),
  (a, b, blocking, c, d, e, PASS_EVENTS, code))

WRAP_CALL(SPY_OTHER, 0, clGetPlatformIDs, (cl_uint a, cl_platform_id *b, cl_uint *c), (a, b, c))
WRAP_CALL(SPY_OTHER, 0, clGetDeviceIDs,
  (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), (a, b, c, d, e))
WRAP_CALL(SPY_COMPILE, 0, clBuildProgram,
  (cl_program a, cl_uint b, const cl_device_id *c, const char *d, build_callback *e, void *f), (a, b, c, d, e, f))
WRAP_CALL(SPY_COMPILE, kernels ? forget_launches(*count) : 0, clCreateKernelsInProgram,
  (cl_program a, cl_uint b, cl_kernel *kernels, cl_uint *count), (a, b, kernels, count))
WRAP_CALL(SPY_ARGUMENT, 0, clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
WRAP_CALL(blocking ? SPY_WAIT : count_transfer(SPY_DOWNLOAD, d), done != nullptr, clEnqueueReadBuffer,
  (cl_command_queue a, cl_mem b, cl_bool blocking, size_t c, size_t d, void *e, EVENTS),
  (a, b, blocking, c, d, e, PASS_EVENTS))
WRAP_CALL(blocking ? SPY_WAIT : count_transfer(SPY_UPLOAD, d), done != nullptr, clEnqueueWriteBuffer,
  (cl_command_queue a, cl_mem b, cl_bool blocking, size_t c, size_t d, const void *e, EVENTS),
  (a, b, blocking, c, d, e, PASS_EVENTS))
WRAP_CALL(SPY_FILL, done != nullptr, clEnqueueFillBuffer,
  (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, size_t f, EVENTS), (a, b, c, d, e, f, PASS_EVENTS))
WRAP_CALL(SPY_OTHER, done != nullptr, clEnqueueUnmapMemObject,
  (cl_command_queue a, cl_mem b, void *c, EVENTS), (a, b, c, PASS_EVENTS))
WRAP_CALL(SPY_OTHER, 0, clFlush, (cl_command_queue a), (a))
WRAP_CALL(SPY_WAIT, 0, clFinish, (cl_command_queue a), (a))
WRAP_CALL(SPY_WAIT, 0, clWaitForEvents, (cl_uint a, const cl_event *b), (a, b))
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
