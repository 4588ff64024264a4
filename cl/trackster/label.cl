/* Finds the seed at the end of each sorted row's chain, and moves the row's results to input order. */
#include "number.cl"
#include "prim/transpose.cl"

HG_INLINE void store_results(const kernel_args *args, uint first, uint end, vint links) {
  const vuint indices = hg_load_uint(args->order, first, end);
  const vuint fields[4] = {as_vuint(hg_load_float(args->rho, first, end)),
                           as_vuint(hg_load_float(args->delta, first, end)), hg_load_uint(args->nearest, first, end),
                           as_vuint(hg_get_link_label(links))};
  hg_scatter_records(args->result, indices, fields);
}

HG_INLINE void run_label_pass(const kernel_args *args) {
  if (has_input_error(args))
    return;
  const uint row_count = count_sorted_rows(args), tile_end = hg_get_tile_end(row_count);
#if HG_GPU
  HG_SHORT_LOOP
  for (uint i = hg_get_first_row(row_count); i < tile_end; i += HG_GROUP_SIZE) {
    const int link = hg_follow_long_chain(args->next_link, row_count, i, hg_follow_links(args->link, i));
    store_results(args, i, tile_end, link);
    if (link != HG_OUTLIER_LINK)
      count_member(args, args->order[i], hg_get_link_label(link));
  }
#else
  global int *reached = args->reached_link;
  for (uint first = hg_get_tile_begin(row_count); first < tile_end; first += HG_LINK_BLOCK_ROWS) {
    const uint end = min(first + HG_LINK_BLOCK_ROWS, tile_end);
    if (hg_follow_block_links(args->link, hg_get_tile_begin(row_count), first, end, reached))
      for (uint i = first; i < end; i++)
        reached[i] = hg_follow_long_chain(args->next_link, row_count, i, reached[i]);
    for (uint i = first; i < end; i += HG_LANES)
      store_results(args, i, end, hg_load_int(reached, i, end));
  }
#endif
}
