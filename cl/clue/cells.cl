/* The GPU schedule's counting sort of hits by cell: see prim/grid.cl. The keys pass leaves each hit's rank within its
 * cell in `staged`. */
#include "kernel_args.cl"
#include "prim/grid.cl"

#if HG_GPU

HG_INLINE void clear_cell_counts(const kernel_args *args) {
  hg_clear_cell_counts(args->start, args->params.cell_count / HG_CHUNK_CELLS);
}

HG_INLINE void count_in_cell(const kernel_args *args, uint hit, uint cell) {
  args->staged[hit] = hg_count_in_cell(args->start, cell);
}

HG_INLINE void run_scan_pass(const kernel_args *args) {
  if (hg_get_group_id() * HG_CHUNK_CELLS < args->state->cell_count)
    hg_scan_cells(args->start, &args->state->scanned_hits, args->shared);
}

#endif
