/* Many events in one call. */
#include "harness.h"
#include "table_access.h"

static void skip_rows(const hgclue_layout *layout, void *arrays, uint32_t rows) {
  for (uint32_t c = 0; c < layout->column_count; c++)
    if (get_array(arrays, c))
      set_array(arrays, c, get_array(arrays, c) + rows * get_field(layout, c)->element_bytes);
}

static void assert_event_matches_single_call(hgclue_clue *worker, const sample *batch, const result *complete,
                                             uint32_t event) {
  sample one = *batch;
  one.event_count = 0;
  one.count = batch->offsets[event + 1] - batch->offsets[event];
  skip_rows(hgclue_clue_hits_layout(), &one.hits, batch->offsets[event]);
  result part = *complete, alone = run_sample(worker, &one);
  part.summary.clusters = complete->cluster_offsets[event + 1] - complete->cluster_offsets[event];
  part.cluster_offsets = (uint32_t[]){0, part.summary.clusters};
  skip_rows(hgclue_clue_labels_layout(), &part.labels, batch->offsets[event]);
  skip_rows(hgclue_clue_clusters_layout(), &part.clusters, complete->cluster_offsets[event]);
  assert_same_result(&one, &alone, &part);
  result_destroy(&alone);
}

static void test_batch_each_event_matches_single_call(void **state) {
  static const uint32_t counts[] = {0, 0, 300, 1, 0, 17, 2500, 16, 1, 1, 0, 700, 0};
  uint64_t seed = 1;
  sample s = sample_create(4000, 1, 2);
  for (uint32_t round = 0; round < select_test_size(4, 2); round++) {
    sample_clear(&s);
    s.absent = round % 2 ? NO_DETID | NO_LAYER : 0;
    s.params.period[1] = round / 2 ? 9 : 0;
    for (size_t e = 0; e < countof(counts); e++) {
      (e % 2 ? add_blobs : add_tied_blobs)(&s, &seed, select_test_size(counts[e], counts[e] % 23), 3);
      end_event(&s);
    }
    result complete = run_checked(*state, &s);
    assert_int_equal(complete.status, HGCLUE_OK);
    assert_int_equal(complete.cluster_offsets[s.event_count], complete.summary.clusters);
    for (uint32_t e = 0; e < s.event_count; e++)
      assert_event_matches_single_call(*state, &s, &complete, e);
    result_destroy(&complete);
  }
  sample_destroy(&s);
}

static void test_batch_many_small_events_match_reference(void **state) {
  uint64_t seed = 2;
  uint32_t events = select_test_size(5000, 20);
  sample s = sample_create(40 * events, 1, 2);
  for (uint32_t e = 0; e < events; e++) {
    add_blobs(&s, &seed, draw_integer(&seed, 4) ? draw_integer(&seed, 40) : 0, 2);
    end_event(&s);
  }
  assert_true(assert_matches_reference(*state, &s) > events / 4);
  sample_destroy(&s);
}

static void test_batch_more_events_than_hits_match_reference(void **state) {
  uint32_t events = select_test_size(70000, 300);
  sample s = sample_create(events, 1, 1);
  for (uint32_t hits = 0; hits < 2; hits++) {
    sample_clear(&s);
    for (uint32_t e = 0; e < events; e++) {
      if (hits && e == events / 2)
        add_hit(&s, 0, 0, 2);
      end_event(&s);
    }
    assert_int_equal(assert_matches_reference(*state, &s), hits);
  }
  sample_destroy(&s);
}

static void test_batch_equal_events_are_independent(void **state) {
  sample s = sample_create(8, 1, 1);
  for (int e = 0; e < 4; e++) {
    s.hits.layer[add_hit(&s, 0, 0, 2)] = e % 2 ? INT32_MAX : 0;
    s.hits.layer[add_hit(&s, 0, 0, 1)] = e % 2 ? INT32_MAX : 0;
    end_event(&s);
  }
  result r = run_checked(*state, &s);
  for (uint32_t e = 0; e < 4; e++) {
    assert_same_float(r.labels.rho[2 * e], 2.5f);
    assert_int_equal(r.labels.nearest_higher[2 * e + 1], 0);
    assert_int_equal(r.labels.cluster_index[2 * e + 1], 0);
    assert_int_equal(r.cluster_offsets[e + 1], e + 1);
  }
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_batch_invalid_offsets_are_reported(void **state) {
  static const struct {
    uint32_t offsets[4], entry;
  } cases[] = {{{1, 10, 20, 30}, 0}, {{0, 20, 10, 30}, 2},         {{0, 10, 20, 29}, 3},
               {{0, 10, 20, 31}, 3}, {{0, UINT32_MAX, 20, 30}, 1}, {{0, 10, 4000000, 30}, 2}};
  uint64_t seed = 3;
  sample s = sample_create(30, 1, 1);
  add_blobs(&s, &seed, 30, 1);
  s.event_count = 3;
  for (size_t c = 0; c < countof(cases); c++) {
    memcpy(s.offsets, cases[c].offsets, sizeof cases[c].offsets);
    result r = run_checked(*state, &s);
    assert_int_equal(r.status, HGCLUE_ERROR_INPUT);
    assert_string_equal(r.error.column, "event_offsets");
    assert_int_equal(r.error.row, cases[c].entry);
    result_destroy(&r);
  }
  s.offsets[2] = 20;
  assert_true(assert_matches_reference(*state, &s) > 0);
  sample_destroy(&s);
}

static void test_batch_invalid_hit_reports_call_row(void **state) {
  uint64_t seed = 4;
  sample s = sample_create(60, 1, 1);
  for (int e = 0; e < 3; e++) {
    add_blobs(&s, &seed, 20, 1);
    end_event(&s);
  }
  s.hits.weight[45] = NAN;
  result r = run_checked(*state, &s);
  assert_int_equal(r.error.row, 45);
  assert_int_equal(r.cluster_offsets[3], 0);
  result_destroy(&r);
  sample_destroy(&s);
}

static void test_run_more_events_grows_scratch(void **state) {
  uint64_t seed = 5;
  sample s = sample_create(200, 1, 1);
  assert_ok(hgclue_clue_reserve(*state, &s.params, 200, &error));
  for (int round = 0; round < 2; round++) {
    for (int e = 0; e < 10; e++) {
      add_blobs(&s, &seed, 10, 1);
      end_event(&s);
    }
    result expected = result_create(&s), r = result_create(&s);
    fill_by_reference(&s, &expected);
    free(r.cluster_offsets);
    r.cluster_offsets = nullptr;
    hgclue_clue_arrays arrays = get_arrays(&s, &r);
    assert_ok(hgclue_clue_run(*state, &arrays, &r.summary, &error));
    assert_same_result(&s, &r, &expected);
    arrays.event_offsets = nullptr;
    assert_rejected(hgclue_clue_run(*state, &arrays, nullptr, &error), HGCLUE_ERROR_ARGUMENT, "event_offsets");
    result_destroy(&expected);
    result_destroy(&r);
  }
  sample_destroy(&s);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_batch_each_event_matches_single_call),
                                     cmocka_unit_test(test_batch_many_small_events_match_reference),
                                     cmocka_unit_test(test_batch_more_events_than_hits_match_reference),
                                     cmocka_unit_test(test_batch_equal_events_are_independent),
                                     cmocka_unit_test(test_batch_invalid_offsets_are_reported),
                                     cmocka_unit_test(test_batch_invalid_hit_reports_call_row),
                                     cmocka_unit_test(test_run_more_events_grows_scratch)};
  return cmocka_run_group_tests(tests, worker_setup, worker_teardown);
}
