#include "bandwidth.h"

#include <hgclue/host.h>
#include <string.h>

#include "stopwatch.h"

constexpr size_t REPEATS = 15;
constexpr size_t ITEM_STEP = 4096;

static cl_kernel create_copy_kernel(hgclue_context *context) {
  const char *source = "kernel void copy(global const uint4 *restrict from, global uint4 *restrict to) {"
                       "  to[get_global_id(0)] = from[get_global_id(0)];"
                       "}";
  cl_int code;
  cl_program program = clCreateProgramWithSource(hgclue_context_opencl(context), 1, &source, nullptr, &code);
  check_opencl(code, "clCreateProgramWithSource");
  check_opencl(clBuildProgram(program, 1, &hgclue_context_device(context)->id, "", nullptr, nullptr), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "copy", &code);
  check_opencl(code, "clCreateKernel");
  clReleaseProgram(program);
  return kernel;
}

double measure_copy_rate(hgclue_context *context, cl_command_queue profiled_queue, size_t working_bytes) {
  size_t item_count = (working_bytes / 2 / sizeof(cl_uint4) / ITEM_STEP + 1) * ITEM_STEP,
         bytes = item_count * sizeof(cl_uint4);
  cl_kernel kernel = create_copy_kernel(context);
  cl_mem buffers[2];
  for (cl_uint i = 0; i < 2; i++) {
    cl_int code;
    buffers[i] = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_READ_WRITE, bytes, nullptr, &code);
    check_opencl(code, "clCreateBuffer");
    /* Unwritten pages all map to the zero page. */
    check_opencl(clEnqueueFillBuffer(profiled_queue, buffers[i], &i, sizeof i, 0, bytes, 0, nullptr, nullptr),
                 "clEnqueueFillBuffer");
    check_opencl(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]), "clSetKernelArg");
  }
  double ms[REPEATS];
  for (size_t repeat = 0; repeat < REPEATS; repeat++) {
    cl_event event;
    check_opencl(clEnqueueNDRangeKernel(profiled_queue, kernel, 1, nullptr, &item_count, nullptr, 0, nullptr, &event),
                 "clEnqueueNDRangeKernel");
    check_opencl(clFinish(profiled_queue), "clFinish");
    ms[repeat] = consume_event_ms(event);
  }
  clReleaseMemObject(buffers[0]);
  clReleaseMemObject(buffers[1]);
  clReleaseKernel(kernel);
  return 2.0 * (double)bytes / compute_median(ms, REPEATS);
}

constexpr size_t BUS_BYTES = 40 << 20;

static double measure_transfer_rate(cl_command_queue queue, cl_mem buffer, void *memory, bool is_upload) {
  double ms[REPEATS];
  for (size_t repeat = 0; repeat < REPEATS; repeat++) {
    double begin = get_time_ms();
    check_opencl(is_upload ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BUS_BYTES, memory, 0, nullptr, nullptr)
                           : clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BUS_BYTES, memory, 0, nullptr, nullptr),
                 is_upload ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
    check_opencl(clFinish(queue), "clFinish");
    ms[repeat] = get_time_ms() - begin;
  }
  return BUS_BYTES / compute_median(ms, REPEATS);
}

json_t *measure_bus(hgclue_context *context) {
  cl_int code;
  cl_command_queue queue =
      clCreateCommandQueue(hgclue_context_opencl(context), hgclue_context_device(context)->id, 0, &code);
  check_opencl(code, "clCreateCommandQueue");
  cl_mem buffer = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_READ_WRITE, BUS_BYTES, nullptr, &code);
  check_opencl(code, "clCreateBuffer");
  void *memory;
  check_status(hgclue_pinned_allocate(context, BUS_BYTES, &memory, &last_error));
  memset(memory, 1, BUS_BYTES);
  double upload_rate = measure_transfer_rate(queue, buffer, memory, true);
  double download_rate = measure_transfer_rate(queue, buffer, memory, false);
  hgclue_pinned_free(memory);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  return json_pack("{s:s, s:f, s:f}", "mode", "bus", "upload_bytes_per_ms", upload_rate, "download_bytes_per_ms",
                   download_rate);
}
