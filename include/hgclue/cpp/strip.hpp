/** @file
 * Strip clustering in C++. hgclue/strip.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_STRIP_HPP
#define HGCLUE_CPP_STRIP_HPP

#include "../strip.h"
#include "worker.hpp"

namespace hgclue {

/** An hgclue_strip_params that starts with the defaults. */
using StripParams = Params<hgclue_strip_params, hgclue_strip_params_init>;

/** The arrays of hgclue_strip_calibration. Their lengths give the count. */
struct StripCalibration {
  Column<const uint32_t> detid = {};
  Column<const uint16_t> strip_count = {};
  Column<const float> thickness = {};
  Column<const uint8_t> bad_module = {};
  Column<const uint16_t> raw_noise = {};
  Column<const uint8_t> bad_strip = {};
  Column<const float> gain = {};

  using Handle = hgclue_strip_conditions;
  static constexpr auto create = hgclue_strip_conditions_create;
  static constexpr auto destroy = hgclue_strip_conditions_destroy;

  /** Returns the C struct. Throws Error for an array of invalid length. */
  [[nodiscard]] hgclue_strip_calibration bind_columns() const {
    hgclue_strip_calibration arrays{};
    detail::Binder binder;
    binder.bind_input("detid", detid, arrays.detid);
    binder.bind_input("strip_count", strip_count, arrays.strip_count);
    binder.bind_input("thickness", thickness, arrays.thickness);
    binder.bind_input("bad_module", bad_module, arrays.bad_module);
    arrays.module_count = binder.get_row_count();
    size_t total_strip_count = 0, apv_count = 0;
    for (const size_t count : strip_count) {
      total_strip_count += count;
      apv_count += (count + HGCLUE_STRIP_APV_STRIPS - 1) / HGCLUE_STRIP_APV_STRIPS;
    }
    arrays.raw_noise = binder.check_length("raw_noise", raw_noise, total_strip_count, "the sum of strip_count");
    arrays.bad_strip = binder.check_length("bad_strip", bad_strip, total_strip_count, "the sum of strip_count");
    arrays.gain = binder.check_length("gain", gain, apv_count, "one for each APV");
    return arrays;
  }
};

/** Owns an hgclue_strip_conditions. */
using StripConditions = Conditions<StripCalibration>;

HGCLUE_CPP_TABLE(StripDigis, HGCLUE_STRIP_DIGIS, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(StripClusters, HGCLUE_STRIP_CLUSTERS, HGCLUE_CPP_OUTPUT);
HGCLUE_CPP_TABLE(StripAmplitudes, HGCLUE_STRIP_AMPLITUDES, HGCLUE_CPP_OUTPUT);

namespace detail {

/* Returns the C struct `Struct` with the tables of `columns`. */
template <class Struct> Struct bind_strip_tables(const auto &columns, const hgclue_strip_params &params) {
  Struct arrays{};
  Binder binder;
  binder.bind_inputs(columns.digis, arrays.digis);
  arrays.digi_count = binder.get_row_count();
  binder.bind_outputs(columns.clusters, arrays.clusters);
  binder.bind_outputs(columns.amplitudes, arrays.amplitudes, hgclue_strip_max_amplitudes(&params, arrays.digi_count));
  return arrays;
}

} // namespace detail

/** The columns of hgclue_strip_arrays. Their lengths give the count. */
struct StripArrays {
  StripDigis digis = {};
  StripClusters clusters = {};
  StripAmplitudes amplitudes = {};

  static constexpr auto run = hgclue_strip_run;
  static constexpr auto submit = hgclue_strip_submit;

  /** Returns the C struct for a worker with `params`. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_strip_arrays bind_columns(const hgclue_strip_params &params) const {
    return detail::bind_strip_tables<hgclue_strip_arrays>(*this, params);
  }
};

/** The columns of hgclue_strip_batch_arrays, for `run` only. Their lengths give the counts. */
struct StripBatchArrays {
  StripDigis digis = {};
  Column<const uint32_t> event_offsets = {};
  StripClusters clusters = {};
  StripAmplitudes amplitudes = {};
  Column<uint32_t> cluster_offsets = {};

  static constexpr auto run = hgclue_strip_batch_run;

  /** Returns the C struct for a worker with `params`. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_strip_batch_arrays bind_columns(const hgclue_strip_params &params) const {
    auto arrays = detail::bind_strip_tables<hgclue_strip_batch_arrays>(*this, params);
    detail::Binder::bind_output("cluster_offsets", cluster_offsets, arrays.cluster_offsets,
                                detail::Binder::bind_events(event_offsets, arrays));
    return arrays;
  }
};

namespace detail {
struct StripModule {
  HGCLUE_CPP_MODULE(hgclue_strip);
  using Params = StripParams;
  using Arrays = StripArrays;
};
} // namespace detail

/** Clusters strip digis. Its `run` also accepts StripBatchArrays. */
using Strips = Worker<detail::StripModule, StripConditions>;

} // namespace hgclue

#endif
