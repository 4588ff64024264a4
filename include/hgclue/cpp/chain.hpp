/** @file
 * HGCal from hits to tracksters in C++. hgclue/chain.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_CHAIN_HPP
#define HGCLUE_CPP_CHAIN_HPP

#include "../chain.h"
#include "layer.hpp"
#include "trackster.hpp"

namespace hgclue {

/** An hgclue_chain_params that starts with CMS's production values. */
using ChainParams = Params<hgclue_chain_params, hgclue_chain_params_init>;

/** The columns of hgclue_chain_arrays. Their lengths give the counts. */
struct ChainArrays {
  LayerHits hits = {};
  Column<const uint32_t> event_offsets = {};
  ClueLabels labels = {};
  LayerClusterTable clusters = {};
  Column<uint32_t> cluster_offsets = {};
  TracksterLabels cluster_labels = {};
  TracksterTable tracksters = {};
  Column<uint32_t> trackster_offsets = {};

  static constexpr auto run = hgclue_chain_run;
  static constexpr auto submit = hgclue_chain_submit;

  /** Returns the C struct. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_chain_arrays bind_columns(const hgclue_chain_params &) const {
    hgclue_chain_arrays arrays{};
    detail::Binder binder;
    const size_t offset_count = detail::bind_hit_tables(binder, *this, arrays);
    binder.bind_outputs(cluster_labels, arrays.cluster_labels);
    binder.bind_outputs(tracksters, arrays.tracksters);
    binder.bind_output("trackster_offsets", trackster_offsets, arrays.trackster_offsets, offset_count);
    return arrays;
  }
};

namespace detail {
struct ChainModule {
  HGCLUE_CPP_MODULE(hgclue_chain);
  using Params = ChainParams;
  using Arrays = ChainArrays;
};
} // namespace detail

/** Runs LayerClusters and then Tracksters on one queue. */
using Chain = Worker<detail::ChainModule>;

} // namespace hgclue

#endif
