#include "pca.h"

#include <stdlib.h>

bool compute_mean_position(const trackster *t, float *energy, float mean[3]) {
  exact_sum total = {}, moments[3] = {};
  for (uint32_t i = 0; i < t->size; i++) {
    exact_sum_add(&total, t->members[i]->energy);
    for (int axis = 0; axis < 3; axis++)
      exact_sum_add(&moments[axis], flush_product(t->members[i]->energy * t->members[i]->position[axis]));
  }
  *energy = exact_sum_round(&total);
  for (int axis = 0; axis < 3; axis++)
    mean[axis] = flush_tiny(exact_sum_round(&moments[axis]) / *energy);
  return *energy > 0 && fabsf(mean[0]) <= 2e6f && fabsf(mean[1]) <= 2e6f && fabsf(mean[2]) <= 2e6f;
}

/* The most energetic member at `depth`, or at any depth if that is -1. nullptr if there is none. */
static const layer_cluster *find_most_energetic(const trackster *t, int depth) {
  const layer_cluster *best = nullptr;
  for (uint32_t i = 0; i < t->size; i++) {
    const layer_cluster *c = t->members[i];
    if ((depth < 0 || c->depth == depth) && (!best || ranks_above(c, c->energy, best, best->energy)))
      best = c;
  }
  return best;
}

/* `kept` has capacity for the members of `t`. */
static trackster clean_members(const hgclue_trackster_params *params, const trackster *t, const layer_cluster **kept) {
  trackster cleaned = {t->seed, kept};
  const int top_depth = find_most_energetic(t, -1)->depth;
  for (int depth = 0; depth < (int)params->layers_per_endcap; depth++) {
    const layer_cluster *best = find_most_energetic(t, depth);
    if (best && (uint32_t)abs(depth - top_depth) <= params->pca_layer_range)
      kept[cleaned.size++] = best;
  }
  return cleaned;
}

/* Returns false, and leaves `c` unchanged, if the matrix is not defined. */
static bool compute_covariance(const trackster *t, float c[3][3]) {
  float energy, mean[3];
  if (!compute_mean_position(t, &energy, mean))
    return false;
  exact_sum squared_weights = {};
  for (uint32_t i = 0; i < t->size; i++) {
    const float w = t->members[i]->energy / energy;
    exact_sum_add(&squared_weights, flush_product(w * w));
  }
  const float divisor = 1 - exact_sum_round(&squared_weights);
  if (!(divisor > 0))
    return false;
  static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {2, 0}};
  for (int k = 0; k < 6; k++) {
    const int a = pairs[k][0], b = pairs[k][1];
    exact_sum sum = {};
    for (uint32_t i = 0; i < t->size; i++) {
      const float w = flush_product(t->members[i]->energy / energy), *p = t->members[i]->position;
      exact_sum_add(&sum, flush_product(flush_product(w * (p[a] - mean[a])) * (p[b] - mean[b])));
    }
    c[a][b] = c[b][a] = flush_product(exact_sum_round(&sum) / divisor);
  }
  return true;
}

typedef struct principal_axis {
  float eigenvalue, direction[3];
} principal_axis;

static void apply_rotation(float m[3][3], principal_axis axes[3], int p, int q) {
  if (m[p][q] == 0)
    return;
  const int r = 3 - p - q;
  const float theta = (m[q][q] - m[p][p]) / (2 * m[p][q]);
  const float t = (theta < 0 ? -1.0f : 1.0f) / (fabsf(theta) + sqrtf(theta * theta + 1));
  const float c = 1 / sqrtf(t * t + 1), s = t * c, rp = m[r][p], rq = m[r][q];
  m[p][p] = flush_tiny(m[p][p] - t * m[p][q]);
  m[q][q] = flush_tiny(m[q][q] + t * m[p][q]);
  m[p][q] = m[q][p] = 0;
  m[r][p] = m[p][r] = flush_tiny(c * rp - s * rq);
  m[r][q] = m[q][r] = flush_tiny(s * rp + c * rq);
  for (int k = 0; k < 3; k++) {
    const float vp = axes[p].direction[k], vq = axes[q].direction[k];
    axes[p].direction[k] = flush_tiny(c * vp - s * vq);
    axes[q].direction[k] = flush_tiny(s * vp + c * vq);
  }
}

/* Overwrites `m`. */
static void diagonalize(float m[3][3], principal_axis axes[3]) {
  float scale = FLT_MIN;
  for (int i = 0; i < 9; i++)
    scale = fmaxf(scale, fabsf(m[i / 3][i % 3]));
  for (int i = 0; i < 9; i++) {
    m[i / 3][i % 3] = flush_tiny(m[i / 3][i % 3] / scale);
    axes[i / 3].direction[i % 3] = i / 3 == i % 3 ? 1 : 0;
  }
  for (int i = 0; i < 15; i++)
    apply_rotation(m, axes, i % 3, (i + 1) % 3);
  for (int i = 0; i < 3; i++) {
    principal_axis inserted = axes[i];
    inserted.eigenvalue = m[i][i];
    int position = i;
    for (; position > 0 && axes[position - 1].eigenvalue < inserted.eigenvalue; position--)
      axes[position] = axes[position - 1];
    axes[position] = inserted;
  }
  for (int i = 0; i < 3; i++)
    axes[i].eigenvalue = flush_product(fmaxf(axes[i].eigenvalue, 0) * scale);
}

static bool needs_reversal(const float direction[3], float z_sign) {
  if (z_sign != 0 && direction[2] != 0)
    return (z_sign < 0) != (direction[2] < 0);
  int largest = 0;
  for (int k = 1; k < 3; k++)
    largest = fabsf(direction[k]) > fabsf(direction[largest]) ? k : largest;
  return direction[largest] < 0;
}

void write_pca(const hgclue_trackster_params *params, const trackster *t, float barycenter_z,
               const hgclue_trackster_table *out, uint32_t row) {
  const layer_cluster **kept = (const layer_cluster **)allocate_or_abort(t->size, sizeof *kept);
  const trackster used = params->pca_cleaning ? clean_members(params, t, kept) : *t;
  float c[3][3] = {};
  principal_axis axes[3] = {};
  const bool is_defined = t->size >= 3 && compute_covariance(&used, c);
  free((void *)kept);
  for (int i = 0; i < 3; i++)
    write_float(out->sigmas[i], row, c[i][i] > 0 ? sqrtf(c[i][i]) : 0);
  if (is_defined)
    diagonalize(c, axes);
  for (int i = 0; i < 3; i++) {
    const bool is_reversed = needs_reversal(axes[i].direction, i == 0 ? barycenter_z : 0);
    write_float(out->eigenvalues[i], row, axes[i].eigenvalue);
    write_float(out->sigmas_pca[i], row, sqrtf(axes[i].eigenvalue));
    for (int k = 0; k < 3; k++)
      write_float(out->axes[3 * i + k], row, is_reversed ? 0 - axes[i].direction[k] : axes[i].direction[k]);
  }
}
