#include "layer.h"

#include <stdlib.h>

#include "arithmetic.h"
#include "event.h"
#include "layer_event.h"

static constexpr float two_pi = (float)(2 * M_PI);

static float read_coordinate(const float *column, uint32_t row) {
  return !column || fabsf(column[row]) < 0x1p-40f ? 0 : column[row];
}

static layer_hit read_hit(const hgclue_layer_params *params, const hgclue_layer_hits_const *in, uint32_t row,
                          uint32_t index) {
  layer_hit hit = {.x = read_coordinate(in->x, row),
                   .y = read_coordinate(in->y, row),
                   .z = in->z ? in->z[row] : 0,
                   .eta = read_coordinate(in->eta, row),
                   .phi = read_coordinate(in->phi, row),
                   .weight = flush_subnormal(in->weight[row]),
                   .noise = flush_subnormal(in->sigma_noise[row]),
                   .time = read_coordinate(in->time, row),
                   .time_error = in->time ? in->time_error[row] : HGCLUE_NO_TIME_ERROR,
                   .layer = in->layer[row],
                   .ieta = in->ieta ? in->ieta[row] : 0,
                   .iphi = in->iphi ? in->iphi[row] : 0,
                   .detid = in->detid ? in->detid[row] : index,
                   .class_index = in->class_index ? in->class_index[row] : params->default_class};
  hit.is_scintillator = hit.class_index == HGCLUE_CLASS_SCINTILLATOR;
  hit.is_excluded =
      hit.weight < flush_subnormal(in->threshold ? in->threshold[row] : flush_subnormal(params->ecut) * hit.noise);
  hit.cell_size = in->cell_size         ? flush_subnormal(in->cell_size[row])
                  : hit.is_scintillator ? sqrtf(hit.x * hit.x + hit.y * hit.y) * (two_pi / (float)params->iphi_period)
                                        : params->silicon_cell_size;
  hit.rules = params->classes[hit.class_index];
  if (isnan(hit.rules.seed_distance))
    hit.rules.seed_distance = hit.rules.dc;
  if (isnan(hit.rules.outlier_distance))
    hit.rules.outlier_distance = params->outlier_factor * hit.rules.dc;
  if (isnan(hit.rules.w0))
    hit.rules.w0 = 2.9f;
  return hit;
}

static bool is_candidate(const layer_hit *hit, const layer_hit *other) {
  return other != hit && other->layer == hit->layer && other->is_scintillator == hit->is_scintillator &&
         !other->is_excluded && !hit->is_excluded;
}

static float compute_squared_distance(const layer_hit *a, const layer_hit *b) {
  const float first = a->is_scintillator ? a->eta - b->eta : a->x - b->x, direct = fabsf(a->phi - b->phi);
  const float second = a->is_scintillator ? fminf(direct, two_pi - direct) : a->y - b->y;
  return first * first + second * second;
}

/* The signs are -1 or 1. */
static bool is_in_quadrant(const layer_hit *hit, const layer_hit *other, int64_t period, int ieta_sign, int iphi_sign) {
  int64_t iphi_difference = (int64_t)other->iphi - hit->iphi;
  if (2 * llabs(iphi_difference) > period)
    iphi_difference += iphi_difference > 0 ? -period : period;
  return ((int64_t)other->ieta - hit->ieta) * ieta_sign >= 0 && iphi_difference * iphi_sign >= 0;
}

static float compute_density(const layer_event *event, const layer_hit *hit) {
  const hgclue_layer_params *params = event->params;
  const bool has_quadrants = hit->is_scintillator && params->use_2x2;
  float rho = -INFINITY;
  for (int quadrant = 0; quadrant < (has_quadrants ? 4 : 1); quadrant++) {
    exact_sum sum = {};
    exact_sum_add(&sum, hit->weight);
    for (const layer_hit *other = event->hits; other < event->hits + event->hit_count; other++) {
      if (!is_candidate(hit, other) || (has_quadrants && !is_in_quadrant(hit, other, params->iphi_period,
                                                                         quadrant < 2 ? -1 : 1, quadrant % 2 ? -1 : 1)))
        continue;
      const float d2 = compute_squared_distance(hit, other), dc = hit->rules.dc;
      if (params->inclusive ? sqrtf(d2) <= dc : d2 < dc * dc)
        exact_sum_add(&sum, flush_subnormal(flush_subnormal(params->neighbour_weight) * other->weight));
    }
    rho = fmaxf(rho, exact_sum_round(&sum));
  }
  return rho;
}

static void decide_hit(const layer_event *event, layer_hit *hit) {
  const layer_hit *nearest = nullptr;
  float min_d2 = INFINITY;
  for (const layer_hit *other = event->hits; other < event->hits + event->hit_count; other++) {
    if (!is_candidate(hit, other) || !layer_exceeds(other->rho, other, hit->rho, hit))
      continue;
    const float d2 = compute_squared_distance(hit, other);
    if (sqrtf(d2) <= fmaxf(hit->rules.seed_distance, hit->rules.outlier_distance) &&
        (!nearest || d2 < min_d2 || (d2 == min_d2 && layer_exceeds(other->rho, other, nearest->rho, nearest))))
      nearest = other, min_d2 = d2;
  }
  hit->nearest_higher = nearest ? (uint32_t)(nearest - event->hits) : HGCLUE_NONE;
  hit->delta = nearest ? sqrtf(min_d2) : FLT_MAX;
  const bool is_dense =
      !hit->is_excluded && hit->rho >= flush_subnormal(flush_subnormal(hit->rules.kappa) * hit->noise);
  hit->is_seed = is_dense && hit->delta > hit->rules.seed_distance;
  hit->is_outlier = !is_dense && hit->delta > hit->rules.outlier_distance;
}

/* Returns the cluster count. */
static uint32_t label_hits(const layer_event *event) {
  layer_hit *hits = event->hits, *end = hits + event->hit_count;
  int32_t cluster_count = 0;
  for (layer_hit *hit = hits; hit < end; hit++)
    hit->rho = hit->is_excluded ? 0 : compute_density(event, hit);
  for (layer_hit *hit = hits; hit < end; hit++) {
    decide_hit(event, hit);
    hit->cluster = hit->is_seed ? cluster_count++ : -1;
  }
  for (layer_hit *hit = hits; hit < end; hit++) {
    const layer_hit *root = hit;
    while (!root->is_seed && !root->is_outlier)
      root = &hits[root->nearest_higher];
    hit->cluster = root->cluster;
  }
  return cluster_count;
}

static void write_labels(const layer_event *event) {
  for (uint32_t i = 0; i < event->hit_count; i++) {
    const layer_hit *hit = &event->hits[i];
    clue_write_labels(&event->arrays->labels, event->first_row + i,
                      &(clue_hit){.rho = hit->rho,
                                  .delta = hit->delta,
                                  .nearest_higher = hit->nearest_higher,
                                  .cluster = hit->cluster,
                                  .is_seed = hit->is_seed});
  }
}

void reference_layer(const hgclue_layer_params *params, const hgclue_layer_arrays *arrays,
                     hgclue_layer_summary *summary) {
  layer_event event = {params, arrays, .hits = calloc(arrays->hit_count + 1, sizeof(layer_hit))};
  if (!event.hits)
    abort();
  if (arrays->cluster_offsets)
    arrays->cluster_offsets[0] = 0;
  for (uint32_t e = 0; e == 0 || e < arrays->event_count; e++) {
    event.first_row += event.hit_count;
    event.hit_count = (arrays->event_count ? arrays->event_offsets[e + 1] : arrays->hit_count) - event.first_row;
    for (uint32_t i = 0; i < event.hit_count; i++)
      event.hits[i] = read_hit(params, &arrays->hits, event.first_row + i, i);
    const uint32_t cluster_count = label_hits(&event);
    write_labels(&event);
    layer_write_table(&event);
    event.first_cluster += cluster_count;
    if (arrays->cluster_offsets)
      arrays->cluster_offsets[e + 1] = event.first_cluster;
  }
  free(event.hits);
  *summary = (hgclue_layer_summary){event.first_cluster, HGCLUE_NO_FAULT};
}
