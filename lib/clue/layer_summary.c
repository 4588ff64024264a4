/* Converts the error word of a summary of layer clusters to a message. cl/clue/layer_check.cl applies the limits. */
#include "clue/clue.h"

#define LENGTH_PROBLEM "is not between -1e6 and 1e6"

static const struct {
  uint32_t code;
  const char *column, *problem;
} descriptions[] = {
    {HGCLUE_LAYER_INVALID_CLASS_INDEX, "class_index", "is not 0, 1 or 2"},
    {HGCLUE_LAYER_INVALID_X, "x", LENGTH_PROBLEM},
    {HGCLUE_LAYER_INVALID_Y, "y", LENGTH_PROBLEM},
    {HGCLUE_LAYER_INVALID_Z, "z", "does not have a magnitude between 1e-6 and 1e6"},
    {HGCLUE_LAYER_INVALID_WEIGHT, "weight", "is not finite"},
    {HGCLUE_LAYER_INVALID_LAYER, "layer",
     "is negative or not below layer_count, which for tracksters is 2 * layers_per_endcap"},
    {HGCLUE_LAYER_INVALID_SIGMA_NOISE, "sigma_noise", "is negative or not finite"},
    {HGCLUE_LAYER_INVALID_THRESHOLD, "threshold", "is not finite"},
    {HGCLUE_LAYER_INVALID_ETA, "eta", "is not between -100 and 100"},
    {HGCLUE_LAYER_INVALID_PHI, "phi", "is not between -pi and 2 pi"},
    {HGCLUE_LAYER_INVALID_IPHI, "iphi", "is not between 0 and iphi_period"},
    {HGCLUE_LAYER_INVALID_TIME, "time", "is not between -1e9 and 1e9"},
    {HGCLUE_LAYER_INVALID_TIME_ERROR, "time_error",
     "is neither between 1e-9 and 1e9 nor, for no time, between -1e9 and 0"},
    {HGCLUE_LAYER_INVALID_CELL_SIZE, "cell_size", "is not between 0 and 1e6"},
    {HGCLUE_LAYER_MISSING_COLUMN, "class_index",
     "requires absent columns: x and y for silicon; eta, phi and, under use_2x2, ieta and iphi for scintillator"},
};

hgclue_status hgclue_layer_check(const hgclue_layer_summary *summary, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, summary));
  for (size_t i = 0; i < countof(descriptions); i++)
    if (HGCLUE_FAULT_CODE(summary->input_error) == descriptions[i].code)
      return hg_fail_row(error, "hit", HGCLUE_FAULT_ROW(summary->input_error), descriptions[i].column, "%s",
                         descriptions[i].problem);
  return hgclue_clue_check(&(hgclue_clue_summary){summary->cluster_count, summary->input_error}, error);
}
