/** @file
 * CLUE in C++. hgclue/clue.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_CLUE_HPP
#define HGCLUE_CPP_CLUE_HPP

#include "../clue.h"
#include "worker.hpp"

namespace hgclue {

/** An hgclue_clue_params that starts with the defaults, or with a preset. */
struct ClueParams : Params<hgclue_clue_params, hgclue_clue_params_init, hgclue_clue_params_preset> {
  using Params::Params;

  /** Sets the required fields `dc` and `kappa`, and the others to their defaults. */
  ClueParams(float density_radius, float min_density) noexcept {
    dc = density_radius;
    kappa = min_density;
  }
};

HGCLUE_CPP_TABLE(ClueHits, HGCLUE_CLUE_HITS, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(ClueLabels, HGCLUE_CLUE_LABELS, HGCLUE_CPP_OUTPUT);
HGCLUE_CPP_TABLE(ClueClusters, HGCLUE_CLUE_CLUSTERS, HGCLUE_CPP_OUTPUT);
HGCLUE_CPP_TABLE(ClueHitsF64, HGCLUE_CLUE_HITS_F64, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(ClueClustersF64, HGCLUE_CLUE_CLUSTERS_F64, HGCLUE_CPP_OUTPUT);

namespace detail {

/* Binds the members that all calls on hits have. Returns the length of an output of offsets. */
size_t bind_hit_tables(Binder &binder, const auto &columns, auto &arrays) {
  binder.bind_inputs(columns.hits, arrays.hits);
  arrays.hit_count = binder.get_row_count();
  binder.bind_outputs(columns.labels, arrays.labels);
  binder.bind_outputs(columns.clusters, arrays.clusters);
  const size_t offset_count = Binder::bind_events(columns.event_offsets, arrays);
  Binder::bind_output("cluster_offsets", columns.cluster_offsets, arrays.cluster_offsets, offset_count);
  return offset_count;
}

} // namespace detail

/** The columns of hgclue_clue_arrays. Their lengths give the counts. */
struct ClueArrays {
  ClueHits hits = {};
  ClueHitsF64 hits_f64 = {};
  Column<const uint32_t> event_offsets = {};
  ClueLabels labels = {};
  ClueClusters clusters = {};
  ClueClustersF64 clusters_f64 = {};
  Column<uint32_t> cluster_offsets = {};

  static constexpr auto run = hgclue_clue_run;
  static constexpr auto submit = hgclue_clue_submit;

  /** Returns the C struct for a worker with `params`. Throws Error for a column of invalid length or axis. */
  [[nodiscard]] hgclue_clue_arrays bind_columns(const hgclue_clue_params &params) const {
    hgclue_clue_arrays arrays{};
    detail::Binder binder(params.dimensions);
    binder.bind_inputs(hits_f64, arrays.hits_f64);
    detail::bind_hit_tables(binder, *this, arrays);
    binder.bind_outputs(clusters_f64, arrays.clusters_f64);
    if (params.precision != HGCLUE_PRECISION_DOUBLE)
      for (size_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
        if (hits_f64.dim[axis].is_present() || clusters_f64.position[axis].is_present())
          throw Error(HGCLUE_ERROR_ARGUMENT, "hits_f64 or clusters_f64 is given, but precision is single");
    return arrays;
  }
};

namespace detail {
struct ClueModule {
  HGCLUE_CPP_MODULE(hgclue_clue);
  using Params = ClueParams;
  using Arrays = ClueArrays;
};
} // namespace detail

/** Clusters the hits of each layer by density. */
using Clue = Worker<detail::ClueModule>;

} // namespace hgclue

#endif
