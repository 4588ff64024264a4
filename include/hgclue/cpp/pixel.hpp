/** @file
 * Pixel clustering in C++. hgclue/pixel.h describes the parameters and columns. */
#ifndef HGCLUE_CPP_PIXEL_HPP
#define HGCLUE_CPP_PIXEL_HPP

#include "../pixel.h"
#include "worker.hpp"

namespace hgclue {

/** An hgclue_pixel_params that starts with the defaults, or with a preset. */
using PixelParams = Params<hgclue_pixel_params, hgclue_pixel_params_init, hgclue_pixel_params_preset>;

HGCLUE_CPP_TABLE(PixelDigis, HGCLUE_PIXEL_DIGIS, HGCLUE_CPP_INPUT);
HGCLUE_CPP_TABLE(PixelLabels, HGCLUE_PIXEL_LABELS, HGCLUE_CPP_OUTPUT);
HGCLUE_CPP_TABLE(PixelModules, HGCLUE_PIXEL_MODULES, HGCLUE_CPP_OUTPUT);
HGCLUE_CPP_TABLE(PixelClusters, HGCLUE_PIXEL_CLUSTERS, HGCLUE_CPP_OUTPUT);

namespace detail {

/* Returns the C struct `Struct` with the digis and labels of `columns`. */
template <class Struct> Struct bind_pixel_digis(const auto &columns) {
  Struct arrays{};
  Binder binder;
  binder.bind_inputs(columns.digis, arrays.digis);
  arrays.digi_count = binder.get_row_count();
  binder.bind_outputs(columns.labels, arrays.labels);
  if constexpr (requires { columns.clusters; })
    binder.bind_outputs(columns.clusters, arrays.clusters);
  return arrays;
}

} // namespace detail

/** The columns of hgclue_pixel_arrays. Their lengths give the count. */
struct PixelArrays {
  PixelDigis digis = {};
  PixelLabels labels = {};
  PixelModules modules = {};
  PixelClusters clusters = {};

  static constexpr auto run = hgclue_pixel_run;
  static constexpr auto submit = hgclue_pixel_submit;

  /** Returns the C struct for a worker with `params`. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_pixel_arrays bind_columns(const hgclue_pixel_params &params) const {
    auto arrays = detail::bind_pixel_digis<hgclue_pixel_arrays>(*this);
    detail::Binder().bind_outputs(modules, arrays.modules, size_t{params.module_count} + 1);
    return arrays;
  }
};

/** The columns of hgclue_pixel_batch_arrays, for `run` only. Their lengths give the counts. */
struct PixelBatchArrays {
  PixelDigis digis = {};
  Column<const uint32_t> event_offsets = {};
  PixelLabels labels = {};
  PixelClusters clusters = {};
  Column<uint32_t> cluster_offsets = {};

  static constexpr auto run = hgclue_pixel_batch_run;

  /** Returns the C struct. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_pixel_batch_arrays bind_columns(const hgclue_pixel_params &) const {
    auto arrays = detail::bind_pixel_digis<hgclue_pixel_batch_arrays>(*this);
    detail::Binder::bind_output("cluster_offsets", cluster_offsets, arrays.cluster_offsets,
                                detail::Binder::bind_events(event_offsets, arrays));
    return arrays;
  }
};

/** The fields of hgclue_pixel_duplicates_arrays. The lengths of the columns give the count. */
struct PixelDuplicatesArrays {
  uint32_t bitmap_module = 0;
  PixelDigis digis = {};
  PixelLabels labels = {};
  Column<uint32_t> bitmap = {};

  static constexpr auto run = hgclue_pixel_duplicates_run;
  static constexpr auto submit = hgclue_pixel_duplicates_submit;

  /** Returns the C struct for a worker with `params`. Throws Error for a column of invalid length. */
  [[nodiscard]] hgclue_pixel_duplicates_arrays bind_columns(const hgclue_pixel_params &params) const {
    auto arrays = detail::bind_pixel_digis<hgclue_pixel_duplicates_arrays>(*this);
    arrays.bitmap_module = bitmap_module;
    detail::Binder::bind_output("bitmap", bitmap, arrays.bitmap,
                                hgclue_pixel_bitmap_words(params.rows, params.columns));
    return arrays;
  }
};

namespace detail {
struct PixelModule {
  HGCLUE_CPP_MODULE(hgclue_pixel);
  using Params = PixelParams;
  using Arrays = PixelArrays;
};
} // namespace detail

/** Clusters pixel digis. Its calls also accept PixelBatchArrays and PixelDuplicatesArrays. */
using Pixels = Worker<detail::PixelModule>;

} // namespace hgclue

#endif
