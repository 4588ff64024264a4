#include "table.h"

#include <stdlib.h>

#include "pca.h"

static float compute_length(const float v[3]) { return sqrtf((v[0] * v[0] + v[1] * v[1]) + v[2] * v[2]); }

static bool is_near_line(const float p[3], const float barycenter[3]) {
  const float length = compute_length(barycenter);
  const float n[3] = {barycenter[0] / length, barycenter[1] / length, barycenter[2] / length};
  const float cross[3] = {p[1] * n[2] - p[2] * n[1], p[2] * n[0] - p[0] * n[2], p[0] * n[1] - p[1] * n[0]};
  return length > 0 && (cross[0] * cross[0] + cross[1] * cross[1]) + cross[2] * cross[2] < 9;
}

static time_estimate estimate_time(const hgclue_trackster_params *params, const trackster *t,
                                   const float barycenter[3]) {
  time_estimate *times = allocate_or_abort(t->size, sizeof *times);
  uint32_t count = 0;
  for (uint32_t i = 0; i < t->size; i++) {
    const float *p = t->members[i]->position;
    time_estimate member = t->members[i]->time;
    if (!(member.error > 0) || (params->local_time && !is_near_line(p, barycenter)))
      continue;
    if (params->local_time)
      member.time += compute_length(p) * (fabsf(barycenter[2]) - fabsf(p[2])) / fabsf(p[2]) / 29.9792458f;
    times[count++] = member;
  }
  const time_estimate result = params->local_time ? average_times(times, count) : average_window_times(times, count);
  free(times);
  return result;
}

void describe_trackster(const hgclue_trackster_params *params, const trackster *t, const hgclue_trackster_table *out,
                        uint32_t row) {
  float energy, mean[3];
  const float *b = compute_mean_position(t, &energy, mean) ? mean : t->seed->position;
  exact_sum em_energy = {};
  for (uint32_t i = 0; i < t->size; i++)
    if ((uint32_t)t->members[i]->depth < params->em_layer_count)
      exact_sum_add(&em_energy, t->members[i]->energy);
  const float length = compute_length(b), transverse = sqrtf(b[0] * b[0] + b[1] * b[1]);
  const time_estimate time = estimate_time(params, t, b);
  write_float(out->raw_energy, row, energy);
  write_float(out->raw_em_energy, row, exact_sum_round(&em_energy));
  write_float(out->raw_pt, row, length > 0 ? flush_product(flush_product(energy * transverse) / length) : 0);
  write_float(out->time, row, time.time);
  write_float(out->time_error, row, time.error);
  for (int axis = 0; axis < 3; axis++)
    write_float(out->barycenter[axis], row, b[axis]);
  write_pca(params, t, b[2], out, row);
}
