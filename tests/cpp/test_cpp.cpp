// Tests <hgclue/hgclue.hpp>: the binding of each module's columns, the length checks, and ownership.
#include <hgclue/hgclue.hpp>

#include <array>
#include <cmath>
#include <csetjmp>
#include <cstdarg>
#include <future>
#include <vector>

extern "C" {
#include <cmocka.h>
}

namespace {

using std::vector;

static_assert(std::convertible_to<vector<float> &, hgclue::Column<const float>>);
static_assert(std::convertible_to<std::span<float>, hgclue::Column<const float>>);
static_assert(!std::convertible_to<vector<float>, hgclue::Column<const float>>, "a temporary would dangle");
static_assert(!std::convertible_to<const vector<float> &, hgclue::Column<float>>);
static_assert(!std::convertible_to<vector<double> &, hgclue::Column<const float>>);
static_assert(std::movable<hgclue::Clue> && !std::copyable<hgclue::Clue>);

constexpr std::array<float, 6> x{0, 1, 0, 10, 11, 30}, y{0, 0, 1, 10, 10, 30}, weight{8, 2, 2, 1, 6, 1};
constexpr std::array<float, 6> invalid_weight{8, 2, NAN, 1, 6, 1};
constexpr std::array expected_labels{0, 0, 0, 1, 1, -1};

const hgclue::Context &get_context(void **state) { return *static_cast<hgclue::Context *>(*state); }

hgclue::Clue create_clue(void **state) { return hgclue::Clue({1.3f, 5}, get_context(state)); }

hgclue::ClueArrays make_arrays(std::span<int> labels, std::span<const float> weights = weight) {
  return {.hits = {.dim = {x, y}, .weight = weights}, .labels = {.cluster_index = labels}};
}

// Compares the first rows of `actual`.
template <class Range>
void assert_starts_with(const Range &actual, const vector<typename Range::value_type> &expected) {
  assert_true(actual.size() >= expected.size());
  assert_memory_equal(actual.data(), expected.data(), expected.size() * sizeof expected[0]);
}

void assert_labels(std::span<const int> labels) { assert_true(std::ranges::equal(labels, expected_labels)); }

hgclue::Error catch_error(const std::function<void()> &action) {
  try {
    action();
  } catch (const hgclue::Error &error) {
    return error;
  }
  return {HGCLUE_OK, "no exception"};
}

void assert_rejected(const std::function<void()> &action, const char *message) {
  const hgclue::Error error = catch_error(action);
  assert_string_equal(error.what(), message);
  assert_int_equal(error.get_status(), HGCLUE_ERROR_ARGUMENT);
}

void assert_names_invalid_weight(const hgclue::Error &error) {
  assert_int_equal(error.get_status(), HGCLUE_ERROR_INPUT);
  assert_int_equal(error.get_row(), 2);
  assert_true(error.get_column() == "weight");
}

void test_params_default_and_preset_equal_c_values(void **) {
  assert_int_equal(hgclue::ClueParams().dimensions, 2);
  assert_true(hgclue::ClueParams("hgcal-silicon").kappa == 9);
  assert_int_equal(hgclue::PixelParams("phase1").module_count, 1856);
  assert_int_equal(catch_error([] { hgclue::PixelParams("phase9"); }).get_status(), HGCLUE_ERROR_ARGUMENT);
}

void test_context_device_is_listed_and_unknown_name_throws(void **state) {
  const auto devices = hgclue::list_devices();
  assert_true(std::ranges::contains(devices, get_context(state).get_device().id, &hgclue_device_info::id));
  hgclue::ContextParams params;
  params.device = "no such device";
  assert_int_equal(catch_error([&] { hgclue::Context{params}; }).get_status(), HGCLUE_ERROR_NO_DEVICE);
}

void test_clue_batch_fills_cluster_table(void **state) {
  const vector<uint32_t> event_offsets{0, 3, 3, 6};
  vector<int> labels(6);
  vector<float> energy(6), position(6);
  vector<uint32_t> cluster_offsets(4);
  auto arrays = make_arrays(labels);
  arrays.event_offsets = event_offsets;
  arrays.clusters = {.energy = energy, .position = {{}, position}};
  arrays.cluster_offsets = cluster_offsets;
  assert_int_equal(create_clue(state).run(arrays).clusters, 2);
  assert_starts_with(labels, {0, 0, 0, 0, 0, -1});
  assert_starts_with(energy, {12, 7});
  assert_true(position[1] == 10);
  assert_starts_with(cluster_offsets, {0, 1, 1, 2});
}

void test_clue_empty_event_has_no_clusters(void **state) {
  const vector<float> empty;
  assert_int_equal(create_clue(state).run({.hits = {.dim = {empty, empty}}}).clusters, 0);
}

void test_clue_invalid_lengths_are_rejected(void **state) {
  auto clue = create_clue(state);
  const vector<float> empty;
  const vector<double> wide(6);
  vector<int> labels(5);
  vector<uint32_t> offsets{0};
  auto assert_run_rejected = [&](const hgclue::ClueArrays &arrays, const char *message) {
    assert_rejected([&] { clue.run(arrays); }, message);
    assert_rejected([&] { std::ignore = clue.submit(arrays); }, message);
  };
  assert_run_rejected({.hits = {.dim = {x, y}, .weight = empty}}, "weight has 0 rows, and requires 6, as many as dim1");
  assert_run_rejected({.hits = {.dim = {std::span(x).first(1), y}}},
                      "dim2 has 6 rows, and requires 1, as many as dim1");
  assert_run_rejected(make_arrays(labels), "cluster_index has 5 rows, and requires a capacity of 6");
  assert_run_rejected({.hits = {.dim = {x, y, x}}}, "dim3 is given, but dimensions is 2");
  assert_run_rejected({.hits = {.dim = {x}}}, "column dim2 is required");
  assert_run_rejected({.hits_f64 = {.dim = {wide, wide}}},
                      "hits_f64 or clusters_f64 is given, but precision is single");
  assert_run_rejected({.hits = {.dim = {x, y}}, .event_offsets = offsets},
                      "event_offsets has 1 row, and requires one for each event and one more");
  assert_run_rejected({.hits = {.dim = {x, y}}, .cluster_offsets = offsets},
                      "cluster_offsets has 1 row, and requires a capacity of 2");
}

void test_clue_double_columns_are_bound(void **) {
  hgclue::ClueParams params(1, 1);
  params.precision = HGCLUE_PRECISION_DOUBLE;
  vector<double> first(3), second(3), position(3);
  const auto arrays =
      hgclue::ClueArrays{.hits_f64 = {.dim = {first, second}}, .clusters_f64 = {.position = {position}}}.bind_columns(
          params);
  assert_int_equal(arrays.hit_count, 3);
  assert_ptr_equal(arrays.hits_f64.dim[1], second.data());
  assert_ptr_equal(arrays.clusters_f64.position[0], position.data());
}

void test_column_conversion_to_const_keeps_absence(void **) {
  const hgclue::Column<float> absent;
  assert_false(hgclue::Column<const float>(absent).is_present());
}

void test_clue_invalid_value_throws_and_worker_stays_usable(void **state) {
  auto clue = create_clue(state);
  vector<int> labels(6);
  assert_names_invalid_weight(catch_error([&] { clue.run(make_arrays(labels, invalid_weight)); }));
  clue.run(make_arrays(labels));
  assert_labels(labels);
}

void test_request_after_worker_destruction_repeats_outcome(void **state) {
  vector<int> labels(6), unused_labels(6);
  std::optional clue = create_clue(state);
  auto valid = clue->submit(make_arrays(labels)), invalid = clue->submit(make_arrays(unused_labels, invalid_weight));
  clue.reset();
  for (int repeat = 0; repeat < 2; repeat++) {
    assert_names_invalid_weight(catch_error([&] { invalid.wait(); }));
    assert_int_equal(valid.wait().clusters, 2);
  }
  assert_labels(labels);
}

void test_request_destructor_waits(void **state) {
  auto clue = create_clue(state);
  hgclue::PinnedVector<int> labels(6, get_context(state));
  {
    const auto request = clue.submit(make_arrays(labels));
  }
  assert_labels(labels);
}

void test_callback_receives_outcome_and_is_destroyed(void **state) {
  vector<int> labels(6), unused_labels(6);
  const auto outcomes = std::make_shared<vector<std::expected<hgclue::Clue::Summary, hgclue::Error>>>();
  {
    auto clue = create_clue(state);
    auto submit = [&](const hgclue::ClueArrays &arrays) {
      clue.submit(arrays, [outcomes](const auto &outcome) { outcomes->push_back(outcome); });
    };
    submit(make_arrays(labels));
    assert_rejected([&] { submit({.hits = {.dim = {x}}}); }, "column dim2 is required");
    assert_rejected([&] { clue.submit(make_arrays(labels), nullptr); }, "callback is empty");
    submit(make_arrays(unused_labels, invalid_weight));
  }
  assert_int_equal(outcomes.use_count(), 1);
  assert_int_equal(outcomes->size(), 2);
  assert_int_equal(outcomes->at(0).value().clusters, 2);
  assert_names_invalid_weight(outcomes->at(1).error());
  assert_labels(labels);
}

void test_pool_worker_returns_on_destruction_and_outlives_pool(void **state) {
  std::optional pool = hgclue::Pool<hgclue::Clue>(2, {1.3f, 5}, get_context(state));
  auto first = pool->acquire();
  auto second = pool->try_acquire();
  assert_true(second.has_value());
  assert_false(pool->try_acquire().has_value());
  auto waiting = std::async(std::launch::async, [&] { return pool->acquire(); });
  second.reset();
  first = waiting.get();
  assert_true(pool->try_acquire().has_value());
  pool.reset();
  vector<int> labels(6);
  first.run(make_arrays(labels));
  assert_labels(labels);
}

void test_enqueue_on_collections_gives_labels(void **state) {
  const auto &context = get_context(state);
  hgclue::Clue clue({1.3f, 5}, context, 6);
  hgclue::Collection hits, labels;
  hgclue::call_checked(hgclue_clue_hits_create, context.get(), nullptr, 6, std::out_ptr(hits));
  hgclue::call_checked(hgclue_clue_labels_create, context.get(), nullptr, 6, std::out_ptr(labels));
  vector<int> cluster_index(6);
  const auto arrays = make_arrays(cluster_index).bind_columns(hgclue::ClueParams());
  hgclue::call_checked(hgclue_clue_hits_upload, hits.get(), clue.get_queue(), &arrays.hits, 6);

  const auto inputs = hgclue_clue_hits_const_view_of(hits.get());
  const auto outputs = hgclue_clue_labels_view_of(labels.get());
  hgclue::Clue::Views views{};
  views.hit_count = 6;
  views.hits.dim[0] = inputs.dim[0];
  views.hits.dim[1] = inputs.dim[1];
  views.hits.weight = inputs.weight;
  views.labels.cluster_index = outputs.cluster_index;
  views.summary = outputs.nearest_higher;
  const hgclue::Event first = clue.enqueue(views);
  const std::array wait_list{first.get()};
  const hgclue::Event second = clue.enqueue(views, wait_list);
  assert_non_null(second.get());
  hgclue::call_checked(hgclue_clue_labels_download, labels.get(), clue.get_queue(), &arrays.labels, 6);
  assert_labels(cluster_index);
  hgclue::Clue::check_summary({2, HGCLUE_NO_FAULT});
  assert_names_invalid_weight(
      catch_error([] { hgclue::Clue::check_summary({0, HGCLUE_FAULT(2, HGCLUE_CLUE_FAULT_WEIGHT)}); }));
}

void test_pixels_event_batch_and_duplicates_give_labels(void **state) {
  hgclue::Pixels pixels({}, get_context(state));
  const vector<uint16_t> rows{1, 2, 9, 9, 20}, columns{1, 1, 9, 9, 20}, adc(5, 5000), modules(5, 3);
  const hgclue::PixelDigis digis{.xx = rows, .yy = columns, .adc = adc, .module_ind = modules};
  const vector<uint32_t> event_offsets{0, 3, 5};
  vector<int> labels(5);
  vector<uint32_t> size(5), counts(1857), cluster_offsets(3), bitmap(hgclue_pixel_bitmap_words(160, 416));
  const hgclue::PixelArrays arrays{
      .digis = digis, .labels = {.clus = labels}, .modules = {.clus_in_module = counts}, .clusters = {.size = size}};
  assert_int_equal(pixels.submit(arrays).wait().clusters, 2);
  assert_starts_with(labels, {0, 0, HGCLUE_PIXEL_DUPLICATE, HGCLUE_PIXEL_DUPLICATE, 1});
  assert_starts_with(counts, {0, 0, 0, 2});
  assert_starts_with(size, {2, 1});
  pixels.run(
      hgclue::PixelBatchArrays{.digis = digis, .event_offsets = event_offsets, .cluster_offsets = cluster_offsets});
  assert_starts_with(cluster_offsets, {0, 2, 4});
  const hgclue::PixelDuplicatesArrays duplicates{
      .bitmap_module = 3, .digis = digis, .labels = {.clus = labels}, .bitmap = bitmap};
  pixels.run(duplicates);
  assert_starts_with(labels, {0, 0, HGCLUE_PIXEL_DUPLICATE, HGCLUE_PIXEL_DUPLICATE, 0});
  assert_true(std::ranges::max(bitmap) > 0);
  assert_rejected([&] { pixels.run({.digis = digis, .modules = {.module_id = size}}); },
                  "module_id has 5 rows, and requires a capacity of 1857");
  assert_rejected([&] { pixels.run(hgclue::PixelDuplicatesArrays{.digis = digis, .bitmap = size}); },
                  "bitmap has 5 rows, and requires a capacity of 4160");
}

void test_strips_event_and_batch_give_clusters(void **state) {
  const vector<uint32_t> module_id{7}, detid(3, 7), event_offsets{0, 2, 3};
  const vector<uint16_t> strip_count{130}, raw_noise(130, 20), strip{4, 5, 90};
  const vector<float> gain{1, 1};
  const vector<uint8_t> adc{50, 60, 70};
  hgclue::StripCalibration calibration{
      .detid = module_id, .strip_count = strip_count, .raw_noise = raw_noise, .gain = gain};
  const hgclue::StripConditions conditions(calibration, get_context(state));
  hgclue::StripParams params;
  hgclue::Strips strips(params, get_context(state));
  const hgclue::StripDigis digis{.detid = detid, .strip = strip, .adc = adc};
  vector<float> charge(3);
  vector<uint8_t> amplitude(hgclue_strip_max_amplitudes(&params, 3));
  vector<uint32_t> cluster_offsets(3);
  const hgclue::StripArrays arrays{.digis = digis, .clusters = {.charge = charge}, .amplitudes = {amplitude}};
  assert_int_equal(strips.submit(conditions, arrays).wait().clusters, 2);
  assert_starts_with(charge, {110, 70});
  assert_starts_with(amplitude, adc);
  strips.run(conditions, hgclue::StripBatchArrays{
                             .digis = digis, .event_offsets = event_offsets, .cluster_offsets = cluster_offsets});
  assert_starts_with(cluster_offsets, {0, 1, 2});
  assert_rejected([&] { strips.run(conditions, {.digis = digis, .amplitudes = {std::span(amplitude).first(3)}}); },
                  "amplitude has 3 rows, and requires a capacity of 6");
  calibration.gain = std::span(gain).first(1);
  assert_rejected([&] { hgclue::StripConditions(calibration, get_context(state)); },
                  "gain has 1 row, and requires 2, one for each APV");
  calibration.raw_noise = strip;
  assert_rejected([&] { hgclue::StripConditions(calibration, get_context(state)); },
                  "raw_noise has 3 rows, and requires 130, the sum of strip_count");
}

void test_pulses_from_pool_equal_c_call(void **state) {
  const vector<uint32_t> param1{105u << 18}, param2{0}, shape_id{105}, channel{0, 0};
  const vector<float> bins(HGCLUE_HCAL_SHAPE_BINS, 1.f / 256), time{0, 7};
  hgclue::HcalCalibration calibration{.param1 = param1, .param2 = param2, .shape_id = shape_id, .shape_bins = bins};
  const hgclue::HcalConditions conditions(calibration, get_context(state));
  auto pulses = hgclue::Pool<hgclue::Pulses>(1, {}, get_context(state)).acquire();
  vector<hgclue_hcal_pulse> actual(2), expected(2);
  pulses.run(conditions, {.queries = {.channel = channel, .time = time}, .pulses = {actual}});
  const hgclue_hcal_arrays arrays{2, {channel.data(), time.data()}, {expected.data()}};
  hgclue::call_checked(hgclue_hcal_run, pulses.get(), conditions.get(), &arrays, nullptr);
  assert_true(std::ranges::max(expected[1].sample) > 0);
  assert_starts_with(actual, expected);
  calibration.shape_bins = time;
  assert_rejected([&] { hgclue::HcalConditions(calibration, get_context(state)); },
                  "shape_bins has 2 rows, and requires 256, HGCLUE_HCAL_SHAPE_BINS for each shape_id");
}

// Two events. Each has a shower with a cluster of two hits in each of three layers.
struct Showers {
  vector<float> x, y, z, weight, sigma_noise;
  vector<int> layer;
  vector<uint32_t> event_offsets{0, 6, 12};

  Showers() : y(12, 0), sigma_noise(12, 0.01f) {
    for (int hit = 0; hit < 12; hit++) {
      const int depth = hit % 6 / 2;
      x.push_back(static_cast<float>(100 + hit % 2));
      z.push_back(static_cast<float>(322 + depth));
      weight.push_back(static_cast<float>((hit < 6 ? 1 : 2) * (1 + hit % 2)));
      layer.push_back(47 + depth);
    }
  }

  [[nodiscard]] hgclue::LayerHits get_hits() const {
    return {.x = x, .y = y, .z = z, .weight = weight, .layer = layer, .sigma_noise = sigma_noise};
  }
};

void test_layer_clusters_then_tracksters_give_showers(void **state) {
  const Showers showers;
  vector<float> cluster_x(12), cluster_y(12), cluster_z(12), energy(12), raw_energy(6), depth(6);
  vector<int> layer(12), cluster_index(12), trackster_index(6);
  vector<uint32_t> cluster_offsets(3), trackster_offsets(3);
  hgclue::LayerClusters layer_clusters(hgclue::LayerParams("hgcal"), get_context(state));
  const auto summary = layer_clusters.run(
      {.hits = showers.get_hits(),
       .event_offsets = showers.event_offsets,
       .labels = {.cluster_index = cluster_index},
       .clusters = {.x = cluster_x, .y = cluster_y, .z = cluster_z, .energy = energy, .layer = layer},
       .cluster_offsets = cluster_offsets});
  assert_int_equal(summary.cluster_count, 6);
  assert_starts_with(cluster_index, {0, 0, 1, 1, 2, 2, 0});

  for (auto *column : {&cluster_x, &cluster_y, &cluster_z, &energy})
    column->resize(summary.cluster_count);
  layer.resize(summary.cluster_count);
  hgclue::Tracksters tracksters(hgclue::TracksterParams("clue3d-high"), get_context(state));
  tracksters.run({.clusters = {.x = cluster_x, .y = cluster_y, .z = cluster_z, .energy = energy, .layer = layer},
                  .event_offsets = cluster_offsets,
                  .labels = {.trackster_index = trackster_index},
                  .tracksters = {.raw_energy = raw_energy, .barycenter = {{}, {}, depth}},
                  .trackster_offsets = trackster_offsets});
  assert_starts_with(trackster_index, {0, 0, 0, 0, 0, 0});
  assert_starts_with(raw_energy, {9, 18});
  assert_starts_with(depth, {323, 323});
  assert_starts_with(trackster_offsets, {0, 1, 2});
}

void test_chain_from_pool_gives_showers(void **state) {
  const Showers showers;
  vector<float> energy(12), raw_energy(12);
  vector<int> trackster_index(12, -1);
  vector<uint32_t> trackster_offsets(3);
  hgclue::ChainArrays arrays{.hits = showers.get_hits(),
                             .event_offsets = showers.event_offsets,
                             .clusters = {.energy = energy},
                             .cluster_labels = {.trackster_index = trackster_index},
                             .tracksters = {.raw_energy = raw_energy},
                             .trackster_offsets = trackster_offsets};
  auto chain = hgclue::Pool<hgclue::Chain>(1, {}, get_context(state)).acquire();
  assert_int_equal(chain.submit(arrays).wait().trackster.trackster_count, 2);
  assert_starts_with(energy, {3, 3, 3, 6, 6, 6});
  assert_starts_with(trackster_index, {0, 0, 0, 0, 0, 0});
  assert_starts_with(raw_energy, {9, 18});
  assert_starts_with(trackster_offsets, {0, 1, 2});
  arrays.trackster_offsets = std::span(trackster_offsets).first(2);
  assert_rejected([&] { chain.run(arrays); }, "trackster_offsets has 2 rows, and requires a capacity of 3");
}

int create_context(void **state) {
  *state = new hgclue::Context;
  return 0;
}

int destroy_context(void **state) {
  delete static_cast<hgclue::Context *>(*state);
  return 0;
}

} // namespace

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(test_params_default_and_preset_equal_c_values),
      cmocka_unit_test(test_context_device_is_listed_and_unknown_name_throws),
      cmocka_unit_test(test_clue_batch_fills_cluster_table),
      cmocka_unit_test(test_clue_empty_event_has_no_clusters),
      cmocka_unit_test(test_clue_invalid_lengths_are_rejected),
      cmocka_unit_test(test_clue_double_columns_are_bound),
      cmocka_unit_test(test_column_conversion_to_const_keeps_absence),
      cmocka_unit_test(test_clue_invalid_value_throws_and_worker_stays_usable),
      cmocka_unit_test(test_request_after_worker_destruction_repeats_outcome),
      cmocka_unit_test(test_request_destructor_waits),
      cmocka_unit_test(test_callback_receives_outcome_and_is_destroyed),
      cmocka_unit_test(test_pool_worker_returns_on_destruction_and_outlives_pool),
      cmocka_unit_test(test_enqueue_on_collections_gives_labels),
      cmocka_unit_test(test_pixels_event_batch_and_duplicates_give_labels),
      cmocka_unit_test(test_strips_event_and_batch_give_clusters),
      cmocka_unit_test(test_pulses_from_pool_equal_c_call),
      cmocka_unit_test(test_layer_clusters_then_tracksters_give_showers),
      cmocka_unit_test(test_chain_from_pool_gives_showers),
  };
  return cmocka_run_group_tests(tests, create_context, destroy_context);
}
