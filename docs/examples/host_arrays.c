/* Clusters host arrays with the blocking call. */
#include <hgclue/clue.h>
#include <stdio.h>

enum { HIT_COUNT = 6 };

int main(void) {
  const float x[HIT_COUNT] = {0, 1, 0, 10, 11, 30}, y[HIT_COUNT] = {0, 0, 1, 10, 10, 30},
              weight[HIT_COUNT] = {8, 2, 2, 1, 6, 1};
  int32_t cluster_index[HIT_COUNT];

  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = 1.3f;
  params.kappa = 5;

  hgclue_clue_arrays arrays = {
      .hit_count = HIT_COUNT,
      .hits = {.dim = {x, y}, .weight = weight},
      .labels = {.cluster_index = cluster_index},
  };
  hgclue_context *context = NULL;
  hgclue_clue *worker = NULL;
  hgclue_clue_summary summary;
  hgclue_error error;
  bool failed = hgclue_context_create(NULL, &context, &error) != HGCLUE_OK ||
                hgclue_clue_create(context, NULL, &worker, &error) != HGCLUE_OK ||
                hgclue_clue_reserve(worker, &params, HIT_COUNT, &error) != HGCLUE_OK ||
                hgclue_clue_run(worker, &arrays, &summary, &error) != HGCLUE_OK;
  hgclue_clue_destroy(worker);
  hgclue_context_destroy(context);
  if (failed) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }

  printf("%u clusters:", summary.clusters);
  for (int i = 0; i < HIT_COUNT; i++)
    printf(" %d", cluster_index[i]);
  printf("\n");
  return 0;
}
