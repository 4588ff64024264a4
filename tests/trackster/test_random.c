/* Seeded random events and parameters, compared bit for bit with the reference. */
#include <math.h>
#include <stdlib.h>

#include "harness.h"
#include "reference/trackster/trackster.h"

static void draw_params(hgclue_trackster_params *p, uint64_t *seed) {
  const bool has_one_weight = draw_integer(seed, 2);
  for (hgclue_trackster_class *c = p->classes; c < p->classes + countof(p->classes); c++)
    *c = (hgclue_trackster_class){.rho_c = draw_uniform(seed, 0, 3),
                                  .self_fraction = draw_uniform(seed, 0, 0.4f),
                                  .dc2 = exp2f(draw_uniform(seed, -3, 6)),
                                  .neighbour_weight = has_one_weight ? 0.25f : draw_uniform(seed, -0.1f, 1),
                                  .seed_distance = exp2f(draw_uniform(seed, -1, draw_integer(seed, 4) ? 3 : 12)),
                                  .outlier_factor = draw_uniform(seed, 0.5f, 3),
                                  .layer_range = draw_integer(seed, 8) ? draw_integer(seed, 9) : UINT32_MAX,
                                  .seed_layer_gap = draw_integer(seed, 6),
                                  .min_cluster_count = draw_integer(seed, 5)};
  p->min_size = draw_integer(seed, 4);
  p->layers_per_endcap = draw_integer(seed, 2) ? 47 : 1 + draw_integer(seed, 80);
  p->em_layer_count = draw_integer(seed, 50);
  p->pca_layer_range = draw_integer(seed, 12);
  p->density_on_same_layer = draw_integer(seed, 2);
  p->higher_on_same_layer = draw_integer(seed, 2);
  p->pca_cleaning = draw_integer(seed, 2);
  p->local_time = draw_integer(seed, 2);
}

enum distortion { NONE, TIES, WIDE_ENERGIES, POSITIVE_PHI, TINY_VALUES, SCATTERED_Z, DISTORTION_COUNT };

static void distort_row(const hgclue_trackster_clusters *c, uint32_t row, enum distortion kind, uint64_t *seed) {
  if (kind == TIES) {
    c->x[row] = rintf(c->x[row] / 2), c->y[row] = rintf(c->y[row] / 2), c->z[row] = copysignf(300, c->z[row]);
    c->phi[row] = atan2f(c->y[row], c->x[row]);
    c->energy[row] = (float)draw_integer(seed, 3);
    c->detid[row] %= 3;
    c->radius[row] = (float)draw_integer(seed, 3);
    c->time[row] = rintf(8 * c->time[row]) / 8;
  } else if (kind == WIDE_ENERGIES) {
    c->energy[row] =
        ldexpf(draw_uniform(seed, -0.5f, 1), 55 - (int)draw_integer(seed, draw_integer(seed, 2) ? 60 : 200));
  } else if (kind == POSITIVE_PHI) {
    c->phi[row] += c->phi[row] < 0 ? 6.2831853f : 0;
  } else if (kind == TINY_VALUES) {
    const int exponent = -(int)draw_integer(seed, draw_integer(seed, 2) ? 45 : 150);
    c->x[row] = ldexpf(c->x[row], exponent), c->y[row] = ldexpf(c->y[row], exponent);
    c->phi[row] = ldexpf(c->phi[row], exponent), c->time[row] = ldexpf(c->time[row], exponent);
    c->radius[row] = ldexpf(c->radius[row], exponent);
  } else if (kind == SCATTERED_Z) {
    c->z[row] = ldexpf(draw_integer(seed, 4) ? c->z[row] : -c->z[row], 10 - (int)draw_integer(seed, 37));
  }
}

static void remove_random_columns(sample *s, uint64_t *seed) {
  if (draw_integer(seed, 3) == 0)
    remove_column(s, phi);
  if (draw_integer(seed, 4) == 0)
    remove_column(s, size);
  if (draw_integer(seed, 4) == 0)
    remove_column(s, detid);
  if (draw_integer(seed, 6) == 0)
    remove_column(s, class_index), remove_column(s, radius);
  if (draw_integer(seed, 6) == 0)
    remove_column(s, time), remove_column(s, time_error);
}

static sample draw_sample(uint64_t seed) {
  const enum distortion kind = seed % DISTORTION_COUNT;
  const uint32_t count = 1 + draw_integer(&seed, select_test_size(seed % 5 ? 700 : 3000, 120));
  sample s = create_sample(count);
  if (draw_integer(&seed, 4))
    draw_params(&s.params, &seed);
  const float spacing = exp2f(draw_uniform(&seed, 0, 5));
  for (const bool is_batch = draw_integer(&seed, 3) == 0; s.count < count;) {
    const uint32_t left = count - s.count,
                   size = is_batch ? draw_integer(&seed, draw_integer(&seed, 2) ? 9 : count + 1) : left;
    add_showers(&s, size < left && s.event_count < count ? size : left, spacing, &seed);
    if (is_batch)
      end_event(&s);
  }
  for (uint32_t row = 0; row < count; row++)
    distort_row(&s.columns, row, kind, &seed);
  remove_random_columns(&s, &seed);
  return s;
}

static uint32_t seed_count;

static void test_run_random_samples_match_reference(void **state) {
  uint32_t trackster_count = 0;
  for (uint64_t seed = 0; seed < seed_count; seed++) {
    print_message("seed %u\n", (unsigned)seed);
    sample s = draw_sample(seed);
    trackster_count += compare_and_destroy(*state, &s);
  }
  assert_true(trackster_count > seed_count);
}

static void test_enqueue_device_count_matches_reference(void **state) {
  for (uint64_t seed = 1000; seed <= 1000 + seed_count / 5; seed++) {
    sample s = draw_sample(seed);
    result actual = create_result(&s), expected = create_result(&s);
    enqueue_sample(*state, &s, seed % 3 ? 9 * s.count : 0, &actual);
    reference_trackster(&s.params, &expected.arrays, &expected.summary);
    assert_same_result(&actual, &expected);
    destroy_result(&actual), destroy_result(&expected), destroy_sample(&s);
  }
}

/* The optional argument is the number of seeds. */
int main(int argc, char **argv) {
  seed_count = argc > 1 ? (uint32_t)strtoul(argv[1], nullptr, 10) : select_test_size(60, DISTORTION_COUNT);
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_run_random_samples_match_reference),
                                     cmocka_unit_test(test_enqueue_device_count_matches_reference)};
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
