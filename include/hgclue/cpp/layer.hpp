/** @file
 * HGCal's layer clusters in C++. hgclue/layer.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_LAYER_HPP
#define HGCLUE_CPP_LAYER_HPP

#include "../layer.h"
#include "clue.hpp"

namespace hgclue {

/** An hgclue_layer_params that starts with the defaults, or with a preset. */
using LayerParams = Params<hgclue_layer_params, hgclue_layer_params_init, hgclue_layer_params_preset>;

HGCLUE_CPP_TABLE(LayerHits, HGCLUE_LAYER_HITS, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(LayerClusterTable, HGCLUE_LAYER_CLUSTERS, HGCLUE_CPP_OUTPUT);

/** The columns of hgclue_layer_arrays. Their lengths give the counts. */
struct LayerArrays {
  LayerHits hits = {};
  Column<const uint32_t> event_offsets = {};
  ClueLabels labels = {};
  LayerClusterTable clusters = {};
  Column<uint32_t> cluster_offsets = {};

  static constexpr auto run = hgclue_layer_run;
  static constexpr auto submit = hgclue_layer_submit;

  /** Returns the C struct. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_layer_arrays bind_columns(const hgclue_layer_params &) const {
    hgclue_layer_arrays arrays{};
    detail::Binder binder;
    detail::bind_hit_tables(binder, *this, arrays);
    return arrays;
  }
};

namespace detail {
struct LayerModule {
  HGCLUE_CPP_MODULE(hgclue_layer);
  using Params = LayerParams;
  using Arrays = LayerArrays;
};
} // namespace detail

/** Makes HGCal's layer clusters from silicon and scintillator hits. */
using LayerClusters = Worker<detail::LayerModule>;

} // namespace hgclue

#endif
