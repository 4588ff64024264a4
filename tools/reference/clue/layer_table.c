/* The table of layer clusters. */
#include <stdlib.h>

#include "arithmetic.h"
#include "layer_event.h"
#include "mean_time.h"

typedef struct cluster {
  const layer_hit **hits, *seed, *reference;
  uint32_t size;
  float energy;
} cluster;

static float get_offset(const cluster *c, const layer_hit *hit, bool is_y) {
  return is_y ? hit->y - c->reference->y : hit->x - c->reference->x;
}

static float compute_position_weight(const hgclue_layer_params *params, const cluster *c, const layer_hit *hit) {
  if (hit->is_scintillator)
    return hit->weight;
  const float dx = get_offset(c, hit, false), dy = get_offset(c, hit, true),
              fraction = fminf(hit->weight / c->energy, FLT_MAX);
  const bool counts = fraction > FLT_MIN && dx * dx + dy * dy <= flush_subnormal(params->position_radius2);
  return counts ? fmaxf(0, flush_subnormal(c->reference->rules.w0) + reference_clue_log(fraction)) : 0;
}

static float compute_position(const hgclue_layer_params *params, const cluster *c, bool is_y) {
  exact_sum weights = {}, moments = {};
  for (uint32_t i = 0; i < c->size; i++) {
    const float weight = compute_position_weight(params, c, c->hits[i]);
    exact_sum_add(&weights, weight);
    exact_sum_add(&moments, flush_product(weight * get_offset(c, c->hits[i], is_y)));
  }
  const float origin = is_y ? c->reference->y : c->reference->x, total = exact_sum_round(&weights);
  const float mean = origin + flush_product(exact_sum_round(&moments) / total);
  return c->energy > 0 && total > 0 && isfinite(total) && isfinite(mean) ? mean : origin;
}

static float compute_standard_deviation(const cluster *c, bool is_y) {
  exact_sum offsets = {}, squares = {};
  for (uint32_t i = 0; i < c->size; i++) {
    const float offset = get_offset(c, c->hits[i], is_y);
    exact_sum_add(&offsets, offset);
    exact_sum_add(&squares, offset * offset);
  }
  const float mean = exact_sum_round(&offsets) / (float)c->size;
  const float variance = flush_product(exact_sum_round(&squares) / (float)c->size) - flush_product(mean * mean);
  return variance > FLT_MIN ? sqrtf(variance) : 0;
}

static time_estimate estimate_time(const cluster *c) {
  time_estimate *times = calloc(c->size + 1, sizeof *times);
  if (!times)
    abort();
  uint32_t count = 0;
  for (uint32_t i = 0; i < c->size; i++)
    if (!c->hits[i]->is_scintillator && c->hits[i]->time_error > 0)
      times[count++] = (time_estimate){c->hits[i]->time, c->hits[i]->time_error};
  const time_estimate estimate = average_window_times(times, count);
  free(times);
  return estimate;
}

static void write_float(float *column, uint32_t row, float value) {
  if (column)
    column[row] = value;
}

static void write_integer(uint32_t *column, uint32_t row, uint32_t value) {
  if (column)
    column[row] = value;
}

static void write_row(const layer_event *event, const cluster *c, uint32_t first_hit) {
  const hgclue_layer_clusters *out = &event->arrays->clusters;
  const uint32_t row = event->first_cluster + c->seed->cluster;
  write_float(out->x, row, compute_position(event->params, c, false));
  write_float(out->y, row, compute_position(event->params, c, true));
  write_float(out->z, row, c->reference->z);
  write_float(out->energy, row, c->energy);
  write_float(out->radius, row,
              c->size == 1 ? 2 * c->seed->cell_size
                           : compute_standard_deviation(c, false) + compute_standard_deviation(c, true));
  write_integer((uint32_t *)out->layer, row, c->seed->layer);
  write_integer(out->size, row, c->size);
  write_integer(out->detid, row, c->seed->detid);
  write_integer(out->seed, row, c->seed - event->hits);
  write_integer(out->first_hit, row, first_hit);
  if (out->class_index)
    out->class_index[row] = c->seed->class_index;
  const time_estimate estimate = estimate_time(c);
  write_float(out->time, row, estimate.time);
  write_float(out->time_error, row, estimate.error);
}

void layer_write_table(const layer_event *event) {
  const layer_hit *end = event->hits + event->hit_count,
                  **hits = (const layer_hit **)calloc(event->hit_count + 1, sizeof *hits);
  if (!hits)
    abort();
  uint32_t first_hit = 0;
  for (const layer_hit *seed = event->hits; seed < end; seed++) {
    if (!seed->is_seed)
      continue;
    cluster c = {hits, seed, seed};
    exact_sum energy = {};
    for (const layer_hit *hit = event->hits; hit < end; hit++)
      if (hit->cluster == seed->cluster) {
        write_integer(event->arrays->labels.cluster_hits, event->first_row + first_hit + c.size, hit - event->hits);
        hits[c.size++] = hit;
        exact_sum_add(&energy, hit->weight);
        if (layer_exceeds(hit->weight, hit, c.reference->weight, c.reference))
          c.reference = hit;
      }
    c.energy = exact_sum_round(&energy);
    write_row(event, &c, first_hit);
    first_hit += c.size;
  }
  free((void *)hits);
}
