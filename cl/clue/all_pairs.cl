/* Small events under the GPU schedule, in two launches. Building a grid would take longer than comparing all pairs.
 *
 * A group takes a few consecutive hits, and finds the range of input rows that holds their layers. Each of its
 * work-items pairs one of the hits with one slice of that range. The group that finishes the search last numbers and
 * labels the whole event in local memory. */
#include "gpu_density.cl"
#include "gpu_nearest.cl"
#include "keys.cl"
#include "label.cl"
#include "number.cl"
#include "plan.cl"

#if HG_GPU

enum {
  GROUP_HITS = HG_GROUP_SIZE < CLUE_PAIRS_GROUP_HITS ? HG_GROUP_SIZE : CLUE_PAIRS_GROUP_HITS,
  SLICE_COUNT = HG_GROUP_SIZE / GROUP_HITS,
  ROW_BATCH = 8 /* rows whose loads a work-item has in flight together */
};

/* May be past the last hit. The work-item that takes the hit's first slice merges the others. */
HG_INLINE uint get_own_hit(const kernel_args *args) {
  return hg_get_group_id() * GROUP_HITS + hg_get_item_id() % GROUP_HITS;
}

/* Every work-item calls this. */
HG_INLINE void open_slice(const kernel_args *args, window *w) {
  const uint hit_count = args->params.hit_count, first_hit = hg_get_group_id() * GROUP_HITS;
  uint begin = hit_count, end = 0;
  if (hit_count && args->layer) {
    int min_layer = INT_MAX, max_layer = INT_MIN;
    HG_UNROLL
    for (uint i = 0; i < GROUP_HITS; i++) {
      const int layer = args->layer[min(first_hit + i, hit_count - 1)];
      min_layer = min(min_layer, layer), max_layer = max(max_layer, layer);
    }
    for (uint first = hg_get_item_id(); first < hit_count; first += HG_GROUP_SIZE * ROW_BATCH) {
      HG_UNROLL
      for (uint i = 0; i < ROW_BATCH; i++) {
        const uint row = min(first + i * HG_GROUP_SIZE, hit_count - 1);
        const bool matches = (args->layer[row] >= min_layer) & (args->layer[row] <= max_layer);
        begin = matches ? min(begin, row) : begin;
        end = matches ? row + 1 : end;
      }
    }
  } else {
    begin = 0, end = hit_count;
  }
  begin = hg_group_min(begin, args->shared);
  const uint count = hg_group_max(end, args->shared) - begin, slice = hg_get_item_id() / GROUP_HITS;
  open_range(args, get_own_hit(args), begin + count * slice / SLICE_COUNT, begin + count * (slice + 1) / SLICE_COUNT,
             w);
}

/* The work of the plan and keys passes that does not concern the grid, in one group. */
HG_INLINE void check_event(const kernel_args *args) {
  const uint hit_count = args->params.hit_count;
  reset_state(args);
  find_extents(args);
  hg_global_barrier();
  uint error = HGCLUE_NO_FAULT;
  for (uint first = 0; first < hit_count; first += HG_GROUP_SIZE * ROW_BATCH) {
    HG_UNROLL
    for (uint i = 0; i < ROW_BATCH; i++) {
      const uint row = min(first + i * HG_GROUP_SIZE + hg_get_item_id(), hit_count - 1);
      point p;
      load_point(args, row, hit_count, &p);
      error = min(error, check_values(args, row, hit_count, &p, get_layers(args, row), find_event(args, row)));
    }
  }
  report_errors(args, CLUE_VALUE_ERROR, error);
}

/* An extra group validates the hits concurrently. A sweep is safe on any values. */
HG_INLINE void run_pairs_density_pass(const kernel_args *args) {
  if (hg_get_group_id() == hg_get_group_count() - 1) {
    kernel_args single_group = *args;
    single_group.group = 0, single_group.group_count = 1;
    check_event(&single_group);
    return;
  }
  const hg_scale scale = get_density_scale(args, find_mean_exponent(args, args->weight));
  const uint row = min(get_own_hit(args), args->params.hit_count - 1);
  const hit own = read_hit(args, row, ONE_ROW);
  window w;
  open_slice(args, &w);
  fixed_sum sum = {0};
  add_neighbours(args, &own, &w, scale, &sum);
  vstore4((uint4)(as_uint2(sum.total), as_uint2(sum.flags)), hg_get_item_id(), args->shared + HG_GROUP_SIZE);
  args->shared[hg_get_item_id()] = sum.term_count;
  hg_barrier();
  if (hg_get_item_id() >= GROUP_HITS || get_own_hit(args) >= args->params.hit_count)
    return;
  for (uint item = hg_get_item_id() + GROUP_HITS; item < HG_GROUP_SIZE; item += GROUP_HITS) {
    const uint4 words = vload4(item, args->shared + HG_GROUP_SIZE);
    sum.total += as_ulong(words.lo);
    sum.flags |= as_ulong(words.hi);
    sum.term_count += args->shared[item];
  }
  store_density(args, row, row + 1, &own, scale, &sum);
  if (CLUE_BATCH)
    args->event[row] = find_event(args, row);
}

/* Every group checks all densities, so that all agree on whether to write their outputs. */
HG_INLINE uint check_densities(const kernel_args *args) {
  const uint hit_count = args->params.hit_count;
  uint error = HGCLUE_NO_FAULT;
  for (uint first = 0; first < hit_count; first += HG_GROUP_SIZE * ROW_BATCH) {
    HG_UNROLL
    for (uint i = 0; i < ROW_BATCH; i++) {
      const uint row = min(first + i * HG_GROUP_SIZE + hg_get_item_id(), hit_count - 1);
      error = min(error, check_density(hg_from_ordered(args->sorted_rho[row]), row));
    }
  }
  return hg_group_min(error, args->shared);
}

/* Writes the outputs and the link of each of the group's hits below `hit_count`. Returns what the atomic returned. */
HG_INLINE int search_slices(const kernel_args *args, uint hit_count) {
  const uint row = get_own_hit(args);
  window w;
  open_slice(args, &w);
  nearest best = {0};
  if (row < hit_count) {
    const hit own = read_ranked_hit(args, row, ONE_ROW);
    search_window(args, &own, &w, 0, 1, &best);
  }
  merge_nearest(HG_GROUP_SIZE, GROUP_HITS, args->shared + HG_GROUP_SIZE, &best);
  if (hg_get_item_id() >= GROUP_HITS || row >= hit_count)
    return 0;
  const float rho = hg_from_ordered(args->sorted_rho[row]);
  return atomic_xchg(args->link + row,
                     decide_hits(args, row, row + 1, rho, best.distance_key, hg_get_rank_index(best.rank)));
}

/* The work of the numbering pass, in one group. Leaves the links in `links`, and returns the count of clusters. */
HG_INLINE uint number_event(const kernel_args *args, uint hit_count, volatile local int *links) {
  const uint item_rows = (hit_count + HG_GROUP_SIZE - 1) / HG_GROUP_SIZE;
  const uint begin = min(hg_get_item_id() * item_rows, hit_count), end = min(begin + item_rows, hit_count);
  for (uint first = hg_get_item_id(); first < hit_count; first += HG_GROUP_SIZE * ROW_BATCH) {
    int loaded[ROW_BATCH];
    HG_UNROLL
    for (uint i = 0; i < ROW_BATCH; i++)
      loaded[i] = first + i * HG_GROUP_SIZE < hit_count ? atomic_or(args->link + first + i * HG_GROUP_SIZE, 0) : 0;
    HG_UNROLL
    for (uint i = 0; i < ROW_BATCH; i++)
      if (first + i * HG_GROUP_SIZE < hit_count)
        links[first + i * HG_GROUP_SIZE] = loaded[i];
  }
  hg_barrier();
  uint seed_count = 0, cluster_count;
  for (uint row = begin; row < end; row++)
    seed_count += links[row] == HG_SEED_LINK;
  uint number = hg_scan_group(seed_count, args->shared, &cluster_count);
  for (uint row = begin; row < end; row++) {
    const int link = links[row];
    links[row] = store_numbers(args, row, end, link, number);
    number += link == HG_SEED_LINK;
  }
  return cluster_count;
}

/* The work of the labelling pass, by pointer jumping. */
HG_INLINE void label_event(const kernel_args *args, uint hit_count, volatile local int *links) {
  for (bool pending = true; pending;) {
    pending = false;
    for (uint row = hg_get_item_id(); row < hit_count; row += HG_GROUP_SIZE) {
      int link = atomic_or(links + row, 0);
      if (link >= 0)
        atomic_xchg(links + row, link = atomic_or(links + link, 0));
      pending |= link >= 0;
    }
  }
  for (uint row = hg_get_item_id(); row < hit_count; row += HG_GROUP_SIZE)
    store_labels(args, row, hit_count, atomic_or(links + row, 0));
}

HG_INLINE void run_pairs_search_pass(const kernel_args *args) {
  const bool has_bad_input = has_error(args, CLUE_VALUE_ERROR);
  const uint density_error = check_densities(args);
  const uint hit_count = has_bad_input || density_error != HGCLUE_NO_FAULT ? 0 : args->params.hit_count;
  if (!hg_is_last_group(&args->state->finished_groups, hg_get_group_count(), search_slices(args, hit_count),
                        args->shared))
    return;
  kernel_args single_group = *args;
  single_group.group = 0, single_group.group_count = 1;
  local int *links = (local int *)(args->shared + HG_GROUP_SIZE);
  const uint cluster_count = number_event(args, hit_count, links);
  if (hg_get_item_id() == 0) {
    store_cluster_count(args, cluster_count);
    args->state->error[CLUE_DENSITY_ERROR] = density_error;
  }
  hg_global_barrier();
  label_event(args, hit_count, links);
  if (args->params.passes & CLUE_BIT(FINISH))
    run_finish_pass(&single_group);
}

#endif
