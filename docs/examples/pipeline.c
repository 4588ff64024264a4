/* Clusters a sequence of events in pinned memory, with several in flight on one thread. */
#include <hgclue/clue.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_HITS = 1000, EVENT_COUNT = 6 };

typedef struct columns {
  float x[MAX_HITS], y[MAX_HITS], weight[MAX_HITS];
  int32_t cluster_index[MAX_HITS];
} columns;

typedef struct slot {
  columns *pinned;
  hgclue_clue_summary summary;
  hgclue_request *request;
} slot;

static hgclue_error error;

static void check_status(hgclue_status status) {
  if (status == HGCLUE_OK)
    return;
  fprintf(stderr, "%s\n", error.message);
  exit(1);
}

/* Writes isolated hits, each of which becomes a cluster, and returns their count. */
static uint32_t read_event(uint32_t event, columns *pinned) {
  uint32_t hit_count = 100 * (event + 1);
  for (uint32_t i = 0; i < hit_count; i++) {
    pinned->x[i] = pinned->y[i] = 10.0f * (float)i;
    pinned->weight[i] = 8;
  }
  return hit_count;
}

int main(void) {
  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = 1.3f;
  params.kappa = 5;
  hgclue_context *context;
  hgclue_clue *worker;
  check_status(hgclue_context_create(NULL, &context, &error));
  check_status(hgclue_clue_create(context, NULL, &worker, &error));
  check_status(hgclue_clue_reserve(worker, &params, MAX_HITS, &error));

  slot slots[HGCLUE_MAX_REQUESTS] = {0};
  for (int i = 0; i < HGCLUE_MAX_REQUESTS; i++) {
    void *memory;
    check_status(hgclue_pinned_allocate(context, sizeof(columns), &memory, &error));
    slots[i].pinned = memory;
  }

  for (uint32_t event = 0; event < EVENT_COUNT + HGCLUE_MAX_REQUESTS; event++) {
    slot *s = &slots[event % HGCLUE_MAX_REQUESTS];
    if (event >= HGCLUE_MAX_REQUESTS) {
      check_status(hgclue_request_wait(s->request, &error));
      printf("%u clusters\n", s->summary.clusters);
    }
    if (event < EVENT_COUNT) {
      hgclue_clue_arrays arrays = {
          .hit_count = read_event(event, s->pinned),
          .hits = {.dim = {s->pinned->x, s->pinned->y}, .weight = s->pinned->weight},
          .labels = {.cluster_index = s->pinned->cluster_index},
      };
      check_status(hgclue_clue_submit(worker, &arrays, &s->summary, NULL, NULL, &s->request, &error));
    }
  }

  for (int i = 0; i < HGCLUE_MAX_REQUESTS; i++)
    hgclue_pinned_free(slots[i].pinned);
  hgclue_clue_destroy(worker);
  hgclue_context_destroy(context);
  return 0;
}
