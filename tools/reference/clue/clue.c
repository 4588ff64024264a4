#include "clue.h"

#include <stdlib.h>

#include "arithmetic.h"
#include "event.h"

typedef float expression_function(float d);

static bool is_neighbour(const hgclue_clue_params *params, float distance_key, float dc) {
  if (params->inclusive)
    return clue_key_to_distance(params, distance_key) <= dc;
  return distance_key < (clue_is_key_squared(params) ? dc * dc : dc);
}

static float compute_density_term(const hgclue_clue_params *params, expression_function *expression, float distance_key,
                                  float weight) {
  float d = clue_key_to_distance(params, distance_key), amplitude = flush_subnormal(params->kernel_amplitude), kernel;
  if (params->kernel == HGCLUE_KERNEL_FLAT)
    return flush_subnormal(flush_subnormal(params->neighbour_weight) * weight);
  if (params->kernel == HGCLUE_KERNEL_GAUSSIAN) {
    float factor = (float)(-1 / (2 * (double)params->kernel_sigma * params->kernel_sigma));
    kernel = amplitude * reference_clue_exp(clue_key_to_squared_distance(params, distance_key) * factor);
  } else if (params->kernel == HGCLUE_KERNEL_EXPONENTIAL) {
    kernel = amplitude * reference_clue_exp(d * -flush_subnormal(params->kernel_decay));
  } else {
    kernel = expression ? expression(d) : NAN;
  }
  return flush_product(flush_product(kernel) * weight);
}

static uint32_t find_densities(clue_event *event, expression_function *expression) {
  clue_hit *hits = event->hits;
  for (uint32_t i = 0; i < event->hit_count; i++) {
    exact_sum sum = {0};
    exact_sum_add(&sum, hits[i].weight);
    for (uint32_t j = 0; j < event->hit_count; j++) {
      if (j == i || hits[j].layer != hits[i].layer)
        continue;
      float distance_key = clue_compute_distance_key(event->params, &hits[i], &hits[j]);
      if (is_neighbour(event->params, distance_key, hits[i].rules.dc))
        exact_sum_add(&sum, compute_density_term(event->params, expression, distance_key, hits[j].weight));
    }
    hits[i].rho = exact_sum_round(&sum);
    if (!isfinite(hits[i].rho))
      return HGCLUE_FAULT(event->first_row + i, HGCLUE_CLUE_FAULT_DENSITY);
  }
  return HGCLUE_NO_FAULT;
}

static bool is_higher(const clue_hit *a, const clue_hit *b) {
  if (a->rho != b->rho)
    return a->rho > b->rho;
  return a->detid != b->detid ? a->detid > b->detid : a > b;
}

static void find_nearest_higher(const clue_event *event, clue_hit *hit) {
  const clue_hit *nearest = nullptr;
  float min_key = INFINITY, search_radius = fmaxf(hit->rules.seed_distance, hit->rules.outlier_distance);
  for (const clue_hit *other = event->hits; other < event->hits + event->hit_count; other++) {
    bool is_excluded_tie = event->params->positive_ties && other->rho == hit->rho && other->rho <= 0;
    if (other->layer != hit->layer || !is_higher(other, hit) || is_excluded_tie)
      continue;
    float distance_key = clue_compute_distance_key(event->params, hit, other);
    if (clue_key_to_distance(event->params, distance_key) > search_radius)
      continue;
    if (!nearest || distance_key < min_key || (distance_key == min_key && is_higher(other, nearest))) {
      nearest = other;
      min_key = distance_key;
    }
  }
  hit->nearest_higher = nearest ? (uint32_t)(nearest - event->hits) : HGCLUE_NONE;
  hit->delta = nearest ? clue_key_to_distance(event->params, min_key) : FLT_MAX;
}

static void find_clusters(clue_event *event) {
  clue_hit *hits = event->hits;
  for (clue_hit *hit = hits; hit < hits + event->hit_count; hit++) {
    find_nearest_higher(event, hit);
    bool is_dense = hit->rho >= flush_subnormal(hit->rules.kappa * hit->noise);
    hit->is_seed = is_dense && hit->delta > hit->rules.seed_distance;
    hit->is_outlier = !is_dense && hit->delta > hit->rules.outlier_distance;
    hit->cluster = hit->is_seed ? (int32_t)event->cluster_count++ : -1;
  }
  for (clue_hit *hit = hits; hit < hits + event->hit_count; hit++) {
    const clue_hit *end = hit;
    while (!end->is_seed && !end->is_outlier)
      end = &hits[end->nearest_higher];
    hit->cluster = end->cluster;
  }
}

void clue_write_labels(const hgclue_clue_labels *out, uint32_t row, const clue_hit *hit) {
  if (out->rho)
    out->rho[row] = hit->rho;
  if (out->delta)
    out->delta[row] = hit->delta;
  if (out->nearest_higher)
    out->nearest_higher[row] = hit->nearest_higher;
  if (out->cluster_index)
    out->cluster_index[row] = hit->cluster;
  if (out->is_seed)
    out->is_seed[row] = hit->is_seed;
  if (out->cluster_hits)
    out->cluster_hits[row] = HGCLUE_NONE;
}

static void write_no_clusters(const hgclue_clue_arrays *arrays) {
  const clue_hit outlier = {.delta = FLT_MAX, .nearest_higher = HGCLUE_NONE, .cluster = -1};
  for (uint32_t row = 0; row < arrays->hit_count; row++)
    clue_write_labels(&arrays->labels, row, &outlier);
  for (uint32_t e = 0; arrays->cluster_offsets && e <= clue_count_events(arrays); e++)
    arrays->cluster_offsets[e] = 0;
}

void reference_clue_with_expression(const hgclue_clue_params *params, expression_function *expression,
                                    const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary) {
  uint32_t error = clue_find_input_error(params, arrays), energy_error = HGCLUE_NO_FAULT, cluster_count = 0;
  write_no_clusters(arrays);
  for (uint32_t e = 0; error == HGCLUE_NO_FAULT && e < clue_count_events(arrays); e++) {
    clue_event event = clue_read_event(params, arrays, e);
    event.first_cluster = cluster_count;
    error = find_densities(&event, expression);
    if (error == HGCLUE_NO_FAULT) {
      find_clusters(&event);
      for (uint32_t i = 0; i < event.hit_count; i++)
        clue_write_labels(&arrays->labels, event.first_row + i, &event.hits[i]);
      energy_error = clue_get_first_error(energy_error, clue_write_table(&event));
    }
    cluster_count += event.cluster_count;
    if (arrays->cluster_offsets)
      arrays->cluster_offsets[e + 1] = cluster_count;
    free(event.hits);
  }
  /* Without densities there are no clusters whose energy could overflow. */
  if (error == HGCLUE_NO_FAULT)
    error = energy_error;
  if (error != HGCLUE_NO_FAULT)
    write_no_clusters(arrays);
  *summary = (hgclue_clue_summary){error == HGCLUE_NO_FAULT ? cluster_count : 0, error};
}

void reference_clue(const hgclue_clue_params *params, const hgclue_clue_arrays *arrays, hgclue_clue_summary *summary) {
  reference_clue_with_expression(params, nullptr, arrays, summary);
}
