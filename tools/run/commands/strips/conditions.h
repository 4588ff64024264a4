/* Converts a table with a row per strip to the library's arrays by module, APV and strip. */
#ifndef RUN_COMMANDS_STRIPS_CONDITIONS_H
#define RUN_COMMANDS_STRIPS_CONDITIONS_H

#include <hgclue/strip.h>

#include "pipeline/subcommand.h"

typedef struct strip_conditions {
  hgclue_strip_calibration calibration;
  uint32_t *module_rows, *apv_rows, *strip_rows; /* the table row of each entry; nullptr if that is its index */
} strip_conditions;

bool strip_conditions_read(run_state *run, strip_conditions *conditions, io_error *error);

/* Converts `error->row` from an index into the calibration to a row of the table. */
void strip_conditions_map_error_row(const strip_conditions *conditions, hgclue_error *error);

#endif
