/* Keeps an event on the device in collections, and enqueues the caller's kernel after CLUE. */
#include <hgclue/clue.h>
#include <stdio.h>
#include <stdlib.h>

enum { HIT_COUNT = 6 };

static const char *const trigger_source =
    "kernel void trigger(global const hgclue_clue_summary *summary, global const void *buffer, ulong offset,\n"
    "                    global uint *passed) {\n"
    "  global const float *energy = HGCLUE_COLUMN(const float, buffer, offset);\n"
    "  uint cluster = get_global_id(0);\n"
    "  if (cluster < summary->clusters && energy[cluster] > 10)\n"
    "    atomic_inc(passed);\n"
    "}\n";

static hgclue_error error;

static void check_status(hgclue_status status) {
  if (status != HGCLUE_OK) {
    fprintf(stderr, "%s\n", error.message);
    exit(1);
  }
}

static void check_opencl(cl_int code) {
  if (code != CL_SUCCESS) {
    fprintf(stderr, "OpenCL error %d\n", code);
    exit(1);
  }
}

static cl_kernel build_trigger(cl_context opencl) {
  cl_int code;
  char *header;
  check_status(hgclue_kernel_header("clue.h", &header, &error));
  const char *sources[] = {header, trigger_source};
  cl_program program = clCreateProgramWithSource(opencl, 2, sources, NULL, &code);
  free(header);
  check_opencl(code);
  check_opencl(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "trigger", &code);
  check_opencl(code);
  clReleaseProgram(program);
  return kernel;
}

static cl_mem create_zeroed_buffer(cl_context opencl) {
  cl_int code;
  hgclue_clue_summary zeros = {0};
  cl_mem buffer = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, sizeof zeros, &zeros, &code);
  check_opencl(code);
  return buffer;
}

int main(void) {
  const float x[HIT_COUNT] = {0, 1, 0, 10, 11, 30}, y[HIT_COUNT] = {0, 0, 1, 10, 10, 30},
              weight[HIT_COUNT] = {8, 2, 2, 1, 6, 1};

  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = 1.3f;
  params.kappa = 5;
  params.cluster_table = true;

  hgclue_context *context;
  hgclue_clue *worker;
  check_status(hgclue_context_create(NULL, &context, &error));
  check_status(hgclue_clue_create(context, NULL, &worker, &error));
  check_status(hgclue_clue_reserve(worker, &params, HIT_COUNT, &error));
  cl_command_queue queue = hgclue_clue_queue(worker);
  cl_context opencl = hgclue_context_opencl(context);
  cl_kernel trigger = build_trigger(opencl);
  cl_mem summary = create_zeroed_buffer(opencl), passed = create_zeroed_buffer(opencl);

  hgclue_collection *hits, *clusters;
  hgclue_clue_hits_wanted hit_columns = {.dim = {true, true}, .weight = true};
  hgclue_clue_clusters_wanted cluster_columns = {.energy = true};
  check_status(hgclue_clue_hits_create(context, &hit_columns, HIT_COUNT, &hits, &error));
  check_status(hgclue_clue_clusters_create(context, &cluster_columns, HIT_COUNT, &clusters, &error));

  hgclue_clue_hits_const event = {.dim = {x, y}, .weight = weight};
  check_status(hgclue_clue_hits_upload(hits, queue, &event, HIT_COUNT, &error));
  hgclue_clue_views views = {
      .hit_count = HIT_COUNT,
      .hits = hgclue_clue_hits_const_view_of(hits),
      .clusters = hgclue_clue_clusters_view_of(clusters),
      .summary = {summary, 0},
  };
  check_status(hgclue_clue_enqueue(worker, &views, 0, NULL, NULL, &error));

  cl_ulong offset = views.clusters.energy.offset;
  size_t max_cluster_count = HIT_COUNT;
  check_opencl(clSetKernelArg(trigger, 0, sizeof(cl_mem), &summary));
  check_opencl(clSetKernelArg(trigger, 1, sizeof(cl_mem), &views.clusters.energy.buffer));
  check_opencl(clSetKernelArg(trigger, 2, sizeof offset, &offset));
  check_opencl(clSetKernelArg(trigger, 3, sizeof(cl_mem), &passed));
  check_opencl(clEnqueueNDRangeKernel(queue, trigger, 1, NULL, &max_cluster_count, NULL, 0, NULL, NULL));

  hgclue_clue_summary result;
  cl_uint count;
  check_opencl(clEnqueueReadBuffer(queue, summary, CL_FALSE, 0, sizeof result, &result, 0, NULL, NULL));
  check_opencl(clEnqueueReadBuffer(queue, passed, CL_TRUE, 0, sizeof count, &count, 0, NULL, NULL));
  check_status(hgclue_clue_check(&result, &error));
  printf("%u of %u clusters passed\n", count, result.clusters);

  clReleaseKernel(trigger);
  clReleaseMemObject(passed);
  clReleaseMemObject(summary);
  hgclue_collection_destroy(clusters);
  hgclue_collection_destroy(hits);
  hgclue_clue_destroy(worker);
  hgclue_context_destroy(context);
  return 0;
}
