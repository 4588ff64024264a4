/* The CPU schedule's sort of hits by `key`, into `order`: see prim/key_sort.cl. */
#include "kernel_args.cl"
#include "prim/key_sort.cl"

#if HG_GPU

HG_INLINE void partition_tile(const kernel_args *args, uint key_count, vuint min_key, vuint max_key) {}

#else

HG_INLINE void describe_sort(const kernel_args *args, uint key_count, hg_key_sort *sort) {
  *sort = (hg_key_sort){args->params.hit_count,
                        key_count,
                        args->params.sort_tile_count,
                        args->params.owner_count,
                        args->key,
                        args->staged,
                        args->order,
                        args->start,
                        args->owner_bounds,
                        args->shared};
}

/* Ends a pass that has written its tile's keys, which lie from `min_key` to `max_key`. */
HG_INLINE void partition_tile(const kernel_args *args, uint key_count, vuint min_key, vuint max_key) {
  hg_key_sort sort;
  describe_sort(args, key_count, &sort);
  hg_list_tile_by_owner(&sort, hg_get_group_id(), get_tile_begin(args), get_tile_end(args), min_key, max_key);
}

HG_COLD void sort_by_key(const kernel_args *args, uint key_count) {
  hg_key_sort sort;
  describe_sort(args, key_count, &sort);
  hg_sort_by_key(&sort, hg_get_group_id());
}

#endif
