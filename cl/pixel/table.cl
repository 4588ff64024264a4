/* Pass 5: the cluster table. Input: the digis, their labels and `clus_module_start`. All sums are integers, so their
 * order does not matter. */
#include "column.cl"
#include "module.cl"
#include "prim/math.cl"

HG_INLINE ulong read_moment(global const pixel_sum *sum) { return upsample(sum->high, sum->low); }

HG_INLINE void add_to_moment(global pixel_sum *sum, uint value) {
  word_column column;
  make_global_column(sum, &column);
  add_to_sum(column, 0, value);
}

HG_INLINE void clear_moments(global pixel_moments *moments) {
  moments->charge.low = moments->charge.high = moments->x.low = moments->x.high = moments->y.low = moments->y.high = 0;
  moments->size = moments->max_x = moments->max_y = 0;
  moments->min_x = moments->min_y = UINT_MAX;
}

HG_INLINE void add_digi(global pixel_moments *moments, uint x, uint y, uint adc) {
  add_to_moment(&moments->charge, adc);
  add_to_moment(&moments->x, adc * x);
  add_to_moment(&moments->y, adc * y);
  shared_add(&moments->size, 1);
  shared_min(&moments->min_x, x);
  shared_max(&moments->max_x, x);
  shared_min(&moments->min_y, y);
  shared_max(&moments->max_y, y);
}

HG_INLINE float compute_centre(ulong sum, ulong charge, uint low, uint high) {
  return charge ? hg_divide_scalar((float)(long)sum, (float)(long)charge) : 0.5f * (float)(low + high);
}

HG_KERNEL pixel_table(uint is_enabled, pixel_params params, HG_OUT(uint, scratch), HG_IN(ushort, xx), HG_IN(ushort, yy),
                      HG_IN(ushort, adc), HG_IN(int, clus), HG_IN(uint, clus_module_start), HG_OUT(ushort, module_ind),
                      HG_OUT(uint, size), HG_OUT(ulong, charge), HG_OUT(ushort, min_x), HG_OUT(ushort, max_x),
                      HG_OUT(ushort, min_y), HG_OUT(ushort, max_y), HG_OUT(float, x), HG_OUT(float, y)) {
  if (!is_enabled)
    return;
  HG_BIND(xx), HG_BIND(yy), HG_BIND(adc), HG_BIND(clus), HG_BIND(clus_module_start), HG_BIND(module_ind);
  HG_BIND(size), HG_BIND(charge), HG_BIND(min_x), HG_BIND(max_x), HG_BIND(min_y), HG_BIND(max_y);
  HG_BIND(x), HG_BIND(y);
  module_iterator iterator = {0, 0};
  while (claim_module(params, &get_state(params, scratch)->next_table_module, &iterator)) {
    const pixel_module module = get_module(params, scratch, iterator.id);
    const uint first_row = clus_module_start[module.id], cluster_count = clus_module_start[module.id + 1] - first_row;
    /* Entry 0 accumulates the dropped digis, which saves a branch. */
    global pixel_moments *moments = HGCLUE_COLUMN(pixel_moments, scratch, params.offsets.moments) + module.node_offset;
    HG_SHORT_LOOP
    for (uint i = hg_get_item_id(); i < cluster_count + 1; i += HG_GROUP_SIZE)
      clear_moments(moments + i);
    hg_global_barrier();
    HG_SHORT_LOOP
    for (hg_index node = get_first_node(); node <= module.digi_count; node += HG_GROUP_SIZE) {
      const uint digi = get_digi(module, node);
      add_digi(moments + max(clus[digi] + 1, 0), xx[digi], yy[digi], adc[digi]);
    }
    hg_global_barrier();
    HG_SHORT_LOOP
    for (uint i = hg_get_item_id(); i < cluster_count; i += HG_GROUP_SIZE) {
      global const pixel_moments *cluster = moments + i + 1;
      const uint row = first_row + i;
      const ulong total_charge = read_moment(&cluster->charge);
      if (module_ind)
        module_ind[row] = module.id;
      if (size)
        size[row] = cluster->size;
      if (charge)
        charge[row] = total_charge;
      if (min_x)
        min_x[row] = cluster->min_x;
      if (max_x)
        max_x[row] = cluster->max_x;
      if (min_y)
        min_y[row] = cluster->min_y;
      if (max_y)
        max_y[row] = cluster->max_y;
      if (x)
        x[row] = compute_centre(read_moment(&cluster->x), total_charge, cluster->min_x, cluster->max_x);
      if (y)
        y[row] = compute_centre(read_moment(&cluster->y), total_charge, cluster->min_y, cluster->max_y);
    }
  }
}
