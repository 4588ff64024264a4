#include "arithmetic.h"
#include "event.h"

typedef struct cluster {
  int32_t number;
  uint32_t size, seed;
  float energy;
  const clue_hit *reference;
} cluster;

static bool has_greater_weight(const clue_hit *a, const clue_hit *b) {
  if (a->weight != b->weight)
    return a->weight > b->weight;
  return a->detid != b->detid ? a->detid > b->detid : a > b;
}

static cluster gather_cluster(const clue_event *event, uint32_t seed, uint32_t *members) {
  cluster result = {.number = event->hits[seed].cluster, .seed = seed, .reference = &event->hits[seed]};
  exact_sum energy = {0};
  for (uint32_t i = 0; i < event->hit_count; i++) {
    const clue_hit *hit = &event->hits[i];
    if (hit->cluster != result.number)
      continue;
    if (members)
      members[result.size] = i;
    result.size++;
    exact_sum_add(&energy, hit->weight);
    if (has_greater_weight(hit, result.reference))
      result.reference = hit;
  }
  result.energy = exact_sum_round(&energy);
  return result;
}

static float compute_position_weight(const hgclue_clue_params *params, const cluster *c, const clue_hit *hit) {
  if (params->position == HGCLUE_POSITION_LINEAR)
    return hit->weight;
  float fraction = fminf(hit->weight / c->energy, FLT_MAX);
  float d2 = clue_key_to_squared_distance(params, clue_compute_distance_key(params, hit, c->reference));
  if (fraction <= FLT_MIN || d2 > flush_subnormal(params->position_radius2))
    return 0;
  return fmaxf(0, c->reference->rules.w0 + reference_clue_log(fraction));
}

static float compute_offset(const hgclue_clue_params *params, uint32_t axis, double x, double origin) {
  double offset = clue_round_coordinate(params, x - origin), period = params->period[axis];
  if (period > 0 && offset > period / 2)
    return (float)(offset - period);
  return (float)(period > 0 && offset < -period / 2 ? offset + period : offset);
}

static double compute_mean(const clue_event *event, const cluster *c, uint32_t axis) {
  double origin = c->reference->x[axis];
  if (!(c->energy > 0))
    return origin;
  exact_sum weights = {0}, moments = {0};
  for (const clue_hit *hit = event->hits; hit < event->hits + event->hit_count; hit++)
    if (hit->cluster == c->number) {
      float u = compute_position_weight(event->params, c, hit);
      exact_sum_add(&weights, u);
      exact_sum_add(&moments, flush_product(u * compute_offset(event->params, axis, hit->x[axis], origin)));
    }
  float total = exact_sum_round(&weights), moment = exact_sum_round(&moments);
  if (!(total > 0) || !isfinite(total) || !isfinite(moment))
    return origin;
  double mean = clue_round_coordinate(event->params, origin + flush_product(moment / total));
  return isfinite(mean) ? mean : origin;
}

static float find_interval_start(const clue_event *event, uint32_t axis) {
  if (!isnan(event->params->period_start[axis]))
    return flush_subnormal(event->params->period_start[axis]);
  for (uint32_t i = 0; i < event->hit_count; i++)
    if (event->hits[i].x[axis] < 0)
      return -event->params->period[axis] / 2;
  return 0;
}

static double compute_position(const clue_event *event, const cluster *c, uint32_t axis) {
  const hgclue_clue_params *params = event->params;
  double p = compute_mean(event, c, axis), period = params->period[axis];
  if (!(period > 0))
    return p;
  double start = find_interval_start(event, axis), end = clue_round_coordinate(params, start + period);
  if (p < start || p >= end) {
    double period_count = floor(clue_round_coordinate(params, clue_round_coordinate(params, p - start) / period));
    p = clue_round_coordinate(params, p - clue_round_coordinate(params, period * period_count));
  }
  return p >= start && p < end ? p : start;
}

static void write_row(const clue_event *event, const cluster *c, uint32_t first_hit) {
  const hgclue_clue_clusters *out = &event->arrays->clusters;
  uint32_t row = event->first_cluster + (uint32_t)c->number;
  if (out->energy)
    out->energy[row] = c->energy;
  if (out->size)
    out->size[row] = c->size;
  if (out->layer)
    out->layer[row] = event->hits[c->seed].layer;
  if (out->seed)
    out->seed[row] = c->seed;
  if (out->seed_detid)
    out->seed_detid[row] = event->hits[c->seed].detid;
  if (out->first_hit)
    out->first_hit[row] = first_hit;
  for (uint32_t axis = 0; axis < event->params->dimensions; axis++) {
    if (out->position[axis])
      out->position[axis][row] = (float)compute_position(event, c, axis);
    if (event->arrays->clusters_f64.position[axis])
      event->arrays->clusters_f64.position[axis][row] = compute_position(event, c, axis);
  }
}

static bool is_table_requested(const hgclue_clue_arrays *arrays) {
  const hgclue_clue_clusters *out = &arrays->clusters;
  for (uint32_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    if (out->position[axis] || arrays->clusters_f64.position[axis])
      return true;
  return arrays->labels.cluster_hits || out->energy || out->size || out->layer || out->seed || out->seed_detid ||
         out->first_hit;
}

uint32_t clue_write_table(const clue_event *event) {
  if (!is_table_requested(event->arrays))
    return HGCLUE_NO_FAULT;
  uint32_t *members = event->arrays->labels.cluster_hits, first_hit = 0;
  for (uint32_t seed = 0; seed < event->hit_count; seed++) {
    if (!event->hits[seed].is_seed)
      continue;
    cluster c = gather_cluster(event, seed, members ? members + event->first_row + first_hit : nullptr);
    if (!isfinite(c.energy))
      return HGCLUE_FAULT(event->first_row + seed, HGCLUE_CLUE_FAULT_ENERGY);
    write_row(event, &c, first_hit);
    first_hit += c.size;
  }
  return HGCLUE_NO_FAULT;
}
