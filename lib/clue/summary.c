/* Converts a summary's error word to a message. */
#include <stdio.h>

#include "clue/clue.h"

static const struct {
  uint32_t code, axis_count;
  const char *column, *problem;
} descriptions[] = {
    {HGCLUE_CLUE_FAULT_DIM, HGCLUE_MAX_DIMENSIONS, "dim", "is not finite"},
    {HGCLUE_CLUE_FAULT_WEIGHT, 1, "weight", "is not finite"},
    {HGCLUE_CLUE_FAULT_LAYER, 1, "layer", "is negative"},
    {HGCLUE_CLUE_FAULT_SIGMA_NOISE, 1, "sigma_noise", "is negative or not finite"},
    {HGCLUE_CLUE_FAULT_CLASS, 1, "class_index", "is not below class_count"},
    {HGCLUE_CLUE_FAULT_DIM_SIGMA, HGCLUE_MAX_DIMENSIONS, "dim_sigma", "is not between 1e-18 and 1e18"},
    {HGCLUE_CLUE_FAULT_PERIOD, HGCLUE_MAX_DIMENSIONS, "dim", "is more than its period above the event's minimum"},
    {HGCLUE_CLUE_FAULT_DENSITY, 1, "weight", "and its neighbours give a density that overflows or is not a number"},
    {HGCLUE_CLUE_FAULT_ENERGY, 1, "weight", "and the rest of its cluster give an energy that overflows"},
    {HGCLUE_CLUE_FAULT_EVENT_OFFSETS, 1, "event_offsets", "must increase from 0 to the number of hits"},
};

hgclue_status hgclue_clue_check(const hgclue_clue_summary *summary, hgclue_error *error) {
  if (!summary)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "summary is NULL");
  if (summary->fault == HGCLUE_NO_FAULT)
    return HGCLUE_OK;
  uint32_t code = HGCLUE_FAULT_CODE(summary->fault);
  for (size_t i = 0; i < countof(descriptions); i++) {
    uint32_t axis = code - descriptions[i].code;
    if (axis >= descriptions[i].axis_count)
      continue;
    char column[32];
    /* A precision of 0 prints nothing for the number 0. */
    snprintf(column, sizeof column, "%s%.0u", descriptions[i].column, descriptions[i].axis_count > 1 ? axis + 1 : 0);
    return hg_fail_row(error, code == HGCLUE_CLUE_FAULT_EVENT_OFFSETS ? "entry" : "hit",
                       HGCLUE_FAULT_ROW(summary->fault), column, "%s", descriptions[i].problem);
  }
  return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the summary was not written by a CLUE call");
}
