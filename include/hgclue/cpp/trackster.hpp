/** @file
 * CLUE3D in C++. hgclue/trackster.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_TRACKSTER_HPP
#define HGCLUE_CPP_TRACKSTER_HPP

#include "../trackster.h"
#include "worker.hpp"

namespace hgclue {

/** An hgclue_trackster_params that starts with the defaults, or with a preset. */
using TracksterParams = Params<hgclue_trackster_params, hgclue_trackster_params_init, hgclue_trackster_params_preset>;

HGCLUE_CPP_TABLE(TracksterClusters, HGCLUE_TRACKSTER_CLUSTERS, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(TracksterLabels, HGCLUE_TRACKSTER_LABELS, HGCLUE_CPP_OUTPUT);
HGCLUE_CPP_TABLE(TracksterTable, HGCLUE_TRACKSTER_TABLE, HGCLUE_CPP_OUTPUT);

/** The columns of hgclue_trackster_arrays. Their lengths give the counts. */
struct TracksterArrays {
  TracksterClusters clusters = {};
  Column<const uint32_t> event_offsets = {};
  TracksterLabels labels = {};
  TracksterTable tracksters = {};
  Column<uint32_t> trackster_offsets = {};

  static constexpr auto run = hgclue_trackster_run;
  static constexpr auto submit = hgclue_trackster_submit;

  /** Returns the C struct. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_trackster_arrays bind_columns(const hgclue_trackster_params &) const {
    hgclue_trackster_arrays arrays{};
    detail::Binder binder;
    binder.bind_inputs(clusters, arrays.clusters);
    arrays.cluster_count = binder.get_row_count();
    binder.bind_outputs(labels, arrays.labels);
    binder.bind_outputs(tracksters, arrays.tracksters);
    binder.bind_output("trackster_offsets", trackster_offsets, arrays.trackster_offsets,
                       binder.bind_events(event_offsets, arrays));
    return arrays;
  }
};

namespace detail {
struct TracksterModule {
  HGCLUE_CPP_MODULE(hgclue_trackster);
  using Params = TracksterParams;
  using Arrays = TracksterArrays;
};
} // namespace detail

/** Joins HGCal's layer clusters into tracksters. */
using Tracksters = Worker<detail::TracksterModule>;

} // namespace hgclue

#endif
