#include "prim/schedule.cl"

/* Counts in one work-item, which returns early so that the check must cover that path. */
HG_KERNEL count_iterations(uint is_enabled, uint iteration_count, HG_OUT(volatile uint, summary)) {
  if (!is_enabled)
    return;
  HG_BIND(summary);
  if (get_global_id(0) == 0) {
    summary[0] = 0;
    for (uint i = 0; i < iteration_count; i++)
      summary[0]++;
    return;
  }
}

HG_KERNEL clear_error(uint is_enabled, uint unused, HG_OUT(uint, summary)) {
  HG_BIND(summary);
  if (is_enabled && get_global_id(0) == 0)
    summary[1] = HGCLUE_NO_FAULT;
}
