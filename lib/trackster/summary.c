/* Converts a summary's error word to a message. */
#include "trackster/worker.h"

enum value_type { FLOAT, SIGNED, UNSIGNED };

static const struct {
  const char *column, *requirement;
  enum value_type type;
} descriptions[] = {
    [HGCLUE_TRACKSTER_INVALID_X] = {"x", "be from -1e6 to 1e6"},
    [HGCLUE_TRACKSTER_INVALID_Y] = {"y", "be from -1e6 to 1e6"},
    [HGCLUE_TRACKSTER_INVALID_Z] = {"z", "have a magnitude from 1e-6 to 1e6"},
    [HGCLUE_TRACKSTER_INVALID_PHI] = {"phi", "be in radians, from -pi to 2 pi"},
    [HGCLUE_TRACKSTER_INVALID_ENERGY] = {"energy", "be from -1e18 to 1e18"},
    [HGCLUE_TRACKSTER_INVALID_RADIUS] = {"radius", "be from 0 to 1e18 in scintillator"},
    [HGCLUE_TRACKSTER_INVALID_LAYER] = {"layer", "be from 0 to 2 * layers_per_endcap - 1", SIGNED},
    [HGCLUE_TRACKSTER_INVALID_CLASS_INDEX] = {"class_index", "be 0, 1 or 2", UNSIGNED},
    [HGCLUE_TRACKSTER_INVALID_TIME] = {"time", "be from -1e9 to 1e9 where time_error is positive"},
    [HGCLUE_TRACKSTER_INVALID_TIME_ERROR] = {"time_error", "be from 1e-9 to 1e9, or at most 0 for no time"},
    [HGCLUE_TRACKSTER_INVALID_EVENT_OFFSETS] = {"event_offsets", "increase from 0 to the number of clusters", UNSIGNED},
    [HGCLUE_TRACKSTER_INVALID_DEVICE_CLUSTER_COUNT] = {"device_cluster_count", "be at most cluster_count", UNSIGNED}};

hgclue_status hgclue_trackster_check(const hgclue_trackster_summary *summary, hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  HG_TRY(HG_CHECK_POINTER(error, summary));
  if (summary->input_error == HGCLUE_NO_FAULT)
    return HGCLUE_OK;
  const uint32_t code = HGCLUE_FAULT_CODE(summary->input_error);
  if (code >= countof(descriptions))
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "the summary was not written by a CLUE3D call");
  const union {
    uint32_t bits;
    int32_t integer;
    float real;
  } value = {summary->invalid_value};
  const enum value_type type = descriptions[code].type;
  const hgclue_status status = hg_fail_row(error, code < HGCLUE_TRACKSTER_INVALID_EVENT_OFFSETS ? "cluster" : "entry",
                                           HGCLUE_FAULT_ROW(summary->input_error), descriptions[code].column, "must %s",
                                           descriptions[code].requirement);
  if (error)
    hg_append_value(error,
                    type == FLOAT    ? (double)value.real
                    : type == SIGNED ? (double)value.integer
                                     : (double)value.bits,
                    type == FLOAT);
  return status;
}
