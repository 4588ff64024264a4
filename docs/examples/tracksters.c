/* From HGCal hits on the device to tracksters, with one wait at the end. */
#include <hgclue/chain.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHOWER_COUNT = 2, LAYER_COUNT = 5, HIT_COUNT = 2 * SHOWER_COUNT * LAYER_COUNT };

static hgclue_error error;

static void check_status(hgclue_status status) {
  if (status == HGCLUE_OK)
    return;
  fprintf(stderr, "%s\n", error.message);
  exit(1);
}

/* Stands in for an earlier stage. Each shower points from the origin, and has two hits on each layer. */
static hgclue_collection *upload_hits(hgclue_context *context, cl_command_queue queue) {
  float x[HIT_COUNT], y[HIT_COUNT], z[HIT_COUNT], weight[HIT_COUNT], sigma_noise[HIT_COUNT];
  int32_t layer[HIT_COUNT];
  for (int i = 0; i < HIT_COUNT; i++) {
    const int shower = i / (2 * LAYER_COUNT);
    layer[i] = i / 2 % LAYER_COUNT;
    z[i] = -322 - 1.5f * (float)layer[i];
    x[i] = -0.2f * (float)(shower + 1) * z[i];
    y[i] = (float)(i % 2);
    weight[i] = (float)(shower + 1);
    sigma_noise[i] = 0.01f;
  }
  const hgclue_layer_hits_wanted columns = {
      .x = true, .y = true, .z = true, .weight = true, .layer = true, .sigma_noise = true};
  const hgclue_layer_hits_const arrays = {
      .x = x, .y = y, .z = z, .weight = weight, .layer = layer, .sigma_noise = sigma_noise};
  hgclue_collection *hits;
  check_status(hgclue_layer_hits_create(context, &columns, HIT_COUNT, &hits, &error));
  check_status(hgclue_layer_hits_upload(hits, queue, &arrays, HIT_COUNT, &error));
  return hits;
}

int main(void) {
  hgclue_chain_params params;
  hgclue_chain_params_init(&params);
  hgclue_context *context;
  hgclue_chain *worker;
  check_status(hgclue_context_create(NULL, &context, &error));
  check_status(hgclue_chain_create(context, NULL, &worker, &error));
  check_status(hgclue_chain_reserve(worker, &params, HIT_COUNT, &error));
  cl_command_queue queue = hgclue_chain_queue(worker);

  hgclue_collection *hits = upload_hits(context, queue), *tracksters;
  const hgclue_trackster_table_wanted columns = {.size = true, .raw_energy = true};
  check_status(hgclue_trackster_table_create(context, &columns, HIT_COUNT, &tracksters, &error));
  hgclue_chain_summary summary;
  cl_mem summary_buffer = clCreateBuffer(hgclue_context_opencl(context), CL_MEM_READ_WRITE, sizeof summary, NULL, NULL);

  const hgclue_chain_views views = {
      .hit_count = HIT_COUNT,
      .hits = hgclue_layer_hits_const_view_of(hits),
      .tracksters = hgclue_trackster_table_view_of(tracksters),
      .summary = {summary_buffer, 0},
  };
  check_status(hgclue_chain_enqueue(worker, &views, 0, NULL, NULL, &error));

  if (clEnqueueReadBuffer(queue, summary_buffer, CL_TRUE, 0, sizeof summary, &summary, 0, NULL, NULL) != CL_SUCCESS) {
    fputs("cannot read the summary\n", stderr);
    return 1;
  }
  check_status(hgclue_chain_check(&summary, &error));
  uint32_t size[HIT_COUNT];
  float raw_energy[HIT_COUNT];
  const hgclue_trackster_table table = {.size = size, .raw_energy = raw_energy};
  check_status(hgclue_trackster_table_download(tracksters, queue, &table, summary.trackster.trackster_count, &error));
  for (uint32_t i = 0; i < summary.trackster.trackster_count; i++)
    printf("%g GeV in %u layer clusters\n", raw_energy[i], size[i]);

  clReleaseMemObject(summary_buffer);
  hgclue_collection_destroy(tracksters);
  hgclue_collection_destroy(hits);
  hgclue_chain_destroy(worker);
  hgclue_context_destroy(context);
  return 0;
}
