/** @file
 * HCAL pulses in C++. hgclue/hcal.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_HCAL_HPP
#define HGCLUE_CPP_HCAL_HPP

#include "../hcal.h"
#include "worker.hpp"

namespace hgclue {

/** An hgclue_hcal_params that starts with the defaults. */
using HcalParams = Params<hgclue_hcal_params, hgclue_hcal_params_init>;

/** The arrays of hgclue_hcal_calibration. Their lengths give the counts. */
struct HcalCalibration {
  Column<const uint32_t> param1 = {};
  Column<const uint32_t> param2 = {};
  Column<const uint32_t> shape_id = {};
  Column<const float> shape_bins = {};

  using Handle = hgclue_hcal_conditions;
  static constexpr auto create = hgclue_hcal_conditions_create;
  static constexpr auto destroy = hgclue_hcal_conditions_destroy;

  /** Returns the C struct. Throws Error for an array of invalid length. */
  [[nodiscard]] hgclue_hcal_calibration bind_columns() const {
    hgclue_hcal_calibration arrays{};
    detail::Binder binder;
    binder.bind_input("param1", param1, arrays.param1);
    binder.bind_input("param2", param2, arrays.param2);
    arrays.channel_count = binder.get_row_count();
    arrays.shape_count = binder.convert_count("shape_id", shape_id.size());
    arrays.shape_id = shape_id.data();
    arrays.shape_bins = binder.check_length("shape_bins", shape_bins, shape_id.size() * HGCLUE_HCAL_SHAPE_BINS,
                                            "HGCLUE_HCAL_SHAPE_BINS for each shape_id");
    return arrays;
  }
};

/** Owns an hgclue_hcal_conditions. */
using HcalConditions = Conditions<HcalCalibration>;

HGCLUE_CPP_TABLE(HcalQueries, HGCLUE_HCAL_QUERIES, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(HcalPulses, HGCLUE_HCAL_PULSES, HGCLUE_CPP_OUTPUT);

/** The columns of hgclue_hcal_arrays. Their lengths give the count. */
struct HcalArrays {
  HcalQueries queries = {};
  HcalPulses pulses = {};

  static constexpr auto run = hgclue_hcal_run;
  static constexpr auto submit = hgclue_hcal_submit;

  /** Returns the C struct. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_hcal_arrays bind_columns(const hgclue_hcal_params &) const {
    hgclue_hcal_arrays arrays{};
    detail::Binder binder;
    binder.bind_inputs(queries, arrays.queries);
    arrays.query_count = binder.get_row_count();
    binder.bind_outputs(pulses, arrays.pulses);
    return arrays;
  }
};

namespace detail {
struct HcalModule {
  HGCLUE_CPP_MODULE(hgclue_hcal);
  using Params = HcalParams;
  using Arrays = HcalArrays;
};
} // namespace detail

/** Evaluates HCAL pulses. */
using Pulses = Worker<detail::HcalModule, HcalConditions>;

} // namespace hgclue

#endif
