#include "trackster.h"

#include <stdcountof.h>
#include <stdlib.h>

#include "table.h"

float reference_trackster_atan2(float y, float x) {
  static const float coefficients[] = {-0x1.c7dc84p-10f, 0x1.5d871ap-7f,  -0x1.f722e6p-6f,
                                       0x1.d6de14p-5f,   -0x1.5709bap-4f, 0x1.c0317ep-4f,
                                       -0x1.24177ap-3f,  0x1.9991p-3f,    -0x1.55553ap-2f};
  const float right_angle = 0x1.921fb6p+0f, right_angle_low = -0x1.777a5cp-25f;
  if (x == 0 && y == 0)
    return 0;
  const float t = fminf(fabsf(x), fabsf(y)) / fmaxf(fabsf(x), fabsf(y));
  float p = 0;
  for (size_t i = 0; i < countof(coefficients); i++)
    p = p * (t * t) + coefficients[i];
  float angle = t + (p * (t * t)) * t;
  if (fabsf(y) > fabsf(x))
    angle = (right_angle_low + (x < 0 ? angle : -angle)) + right_angle;
  else if (x < 0)
    angle = (2 * right_angle_low - angle) + 2 * right_angle;
  return y < 0 ? -angle : angle;
}

static layer_cluster read_cluster(const hgclue_trackster_params *params, const hgclue_trackster_clusters_const *in,
                                  uint32_t row, uint32_t index) {
  const float x = flush_tiny(in->x[row]), y = flush_tiny(in->y[row]);
  const uint8_t class_index = in->class_index ? in->class_index[row] : 0;
  const bool is_scintillator = class_index == HGCLUE_CLASS_SCINTILLATOR;
  layer_cluster c = {.position = {x, y, in->z[row]},
                     .phi = flush_tiny(in->phi ? in->phi[row] : reference_trackster_atan2(y, x)),
                     .u = sqrtf(x * x + y * y) / fabsf(in->z[row]),
                     .energy = flush_subnormal(in->energy[row]),
                     .endcap = in->layer[row] / (int)params->layers_per_endcap,
                     .depth = in->layer[row] % (int)params->layers_per_endcap,
                     .index = index,
                     .detid = in->detid ? in->detid[row] : index,
                     .rules = params->classes[class_index],
                     .delta = FLT_MAX,
                     .trackster_index = -1};
  if (in->time)
    c.time = (time_estimate){flush_tiny(in->time[row]), flush_subnormal(in->time_error[row])};
  if (in->size)
    c.is_masked = in->size[row] > params->max_size || (!is_scintillator && in->size[row] < params->min_size);
  c.outlier_distance = c.rules.outlier_factor * c.rules.seed_distance;
  if (is_scintillator) {
    c.rules.seed_distance = flush_tiny(in->radius[row]);
    c.rules.dc2 = c.rules.seed_distance * c.rules.seed_distance;
  }
  return c;
}

static uint32_t count_layer_gap(const layer_cluster *a, const layer_cluster *b) {
  return (uint32_t)abs(a->depth - b->depth);
}

static bool is_candidate(const layer_cluster *own, const layer_cluster *other, bool on_same_layer) {
  const uint32_t gap = count_layer_gap(own, other);
  return other->endcap == own->endcap && gap <= own->rules.layer_range && (gap > 0 || on_same_layer) && other != own &&
         !other->is_masked;
}

static float compute_d2(const layer_cluster *own, const layer_cluster *other) {
  const float a = own->u * own->position[2], b = other->u * own->position[2], direct = fabsf(own->phi - other->phi);
  const float p = fminf(direct, (float)(2 * 3.14159265358979323846) - direct);
  const float d2 = (a - b) * (a - b) + ((b * b) * p) * p;
  return d2 <= 0x1p-90f ? 0 : d2;
}

static float multiply_flushed(float a, float b) { return flush_subnormal(flush_subnormal(a) * b); }

static float compute_density(const hgclue_trackster_params *params, const layer_cluster *clusters, uint32_t count,
                             const layer_cluster *own) {
  exact_sum sum = {};
  exact_sum_add(&sum, own->energy);
  for (const layer_cluster *other = clusters; other < clusters + count; other++)
    if (is_candidate(own, other, params->density_on_same_layer) && compute_d2(own, other) < own->rules.dc2)
      exact_sum_add(&sum, multiply_flushed(own->rules.neighbour_weight, other->energy));
  return exact_sum_round(&sum);
}

static bool is_higher(const layer_cluster *a, const layer_cluster *b) { return ranks_above(a, a->rho, b, b->rho); }

static void find_nearest_higher(const hgclue_trackster_params *params, const layer_cluster *clusters, uint32_t count,
                                layer_cluster *own) {
  float min_d2 = INFINITY;
  for (const layer_cluster *other = clusters; other < clusters + count; other++) {
    if (!is_candidate(own, other, params->higher_on_same_layer) || !is_higher(other, own))
      continue;
    const float d2 = compute_d2(own, other);
    if (sqrtf(d2) <= fmaxf(own->rules.seed_distance, own->outlier_distance) &&
        (!own->nearest_higher || d2 < min_d2 || (d2 == min_d2 && is_higher(other, own->nearest_higher)))) {
      min_d2 = d2;
      own->nearest_higher = other;
      own->delta = sqrtf(d2);
    }
  }
}

static bool is_dense(const layer_cluster *c) { return c->rho >= flush_subnormal(c->rules.rho_c); }

static bool is_seed(const layer_cluster *c) {
  return is_dense(c) && c->energy > multiply_flushed(c->rules.self_fraction, c->rho) &&
         (!c->nearest_higher || c->delta > c->rules.seed_distance ||
          count_layer_gap(c, c->nearest_higher) > c->rules.seed_layer_gap);
}

static const layer_cluster *find_seed(const layer_cluster *c) {
  while (c && !c->is_seed)
    c = !is_dense(c) && c->delta > c->outlier_distance ? nullptr : c->nearest_higher;
  return c;
}

static void label_clusters(const hgclue_trackster_params *params, layer_cluster *clusters, uint32_t count) {
  for (layer_cluster *c = clusters; c < clusters + count; c++)
    c->rho = c->is_masked ? 0 : compute_density(params, clusters, count, c);
  for (layer_cluster *c = clusters; c < clusters + count; c++)
    if (!c->is_masked) {
      find_nearest_higher(params, clusters, count, c);
      c->is_seed = is_seed(c);
    }
  for (layer_cluster *c = clusters; c < clusters + count; c++) {
    c->seed = find_seed(c);
    if (c->seed)
      clusters[c->seed->index].member_count++;
  }
}

static void write_labels(const hgclue_trackster_labels *out, uint32_t row, const layer_cluster *c) {
  write_float(out->rho, row, c->rho);
  write_float(out->delta, row, c->delta);
  write_index(out->nearest_higher, row, c->nearest_higher ? c->nearest_higher->index : HGCLUE_NONE);
  if (out->trackster_index)
    out->trackster_index[row] = c->seed ? c->seed->trackster_index : -1;
  if (out->is_seed)
    out->is_seed[row] = c->is_seed;
}

/* Returns the event's trackster count. Its first row of the table is `first_trackster`. */
static uint32_t process_event(const hgclue_trackster_params *params, const hgclue_trackster_arrays *arrays,
                              uint32_t begin, uint32_t count, uint32_t first_trackster) {
  layer_cluster *clusters = allocate_or_abort(count, sizeof *clusters);
  const layer_cluster **members = (const layer_cluster **)allocate_or_abort(count, sizeof *members);
  for (uint32_t i = 0; i < count; i++)
    clusters[i] = read_cluster(params, &arrays->clusters, begin + i, i);
  label_clusters(params, clusters, count);
  uint32_t trackster_count = 0, member_count = 0;
  for (layer_cluster *seed = clusters; seed < clusters + count; seed++) {
    if (!seed->is_seed || seed->member_count < seed->rules.min_cluster_count)
      continue;
    const trackster t = {seed, members + member_count, seed->member_count};
    const uint32_t row = first_trackster + trackster_count;
    seed->trackster_index = (int32_t)trackster_count++;
    write_index(arrays->tracksters.seed, row, seed->index);
    write_index(arrays->tracksters.size, row, t.size);
    write_index(arrays->tracksters.first_member, row, member_count);
    for (uint32_t i = 0; i < count; i++)
      if (clusters[i].seed == seed)
        members[member_count++] = &clusters[i];
    describe_trackster(params, &t, &arrays->tracksters, row);
  }
  for (uint32_t i = 0; i < count; i++) {
    write_labels(&arrays->labels, begin + i, &clusters[i]);
    write_index(arrays->labels.members, begin + i, members[i] ? members[i]->index : HGCLUE_NONE);
  }
  free((void *)members);
  free(clusters);
  return trackster_count;
}

void reference_trackster(const hgclue_trackster_params *params, const hgclue_trackster_arrays *arrays,
                         hgclue_trackster_summary *summary) {
  const uint32_t single_event[] = {0, arrays->cluster_count};
  const uint32_t *offsets = arrays->event_count ? arrays->event_offsets : single_event;
  uint32_t trackster_count = 0;
  write_index(arrays->trackster_offsets, 0, 0);
  for (uint32_t event = 0; event == 0 || event < arrays->event_count; event++) {
    trackster_count +=
        process_event(params, arrays, offsets[event], offsets[event + 1] - offsets[event], trackster_count);
    write_index(arrays->trackster_offsets, event + 1, trackster_count);
  }
  *summary = (hgclue_trackster_summary){trackster_count, arrays->cluster_count, 0, HGCLUE_NO_FAULT};
}
