/* Declarations that the files of the pixels subcommand share. */
#ifndef RUN_COMMANDS_PIXELS_INTERNAL_H
#define RUN_COMMANDS_PIXELS_INTERNAL_H

#include <hgclue/pixel.h>

#include "pipeline/subcommand.h"

enum { MODULE, X, Y, ADC };

typedef struct pixels_state {
  hgclue_pixel_params params;
  bool is_acts;         /* the columns have the names of an ACTS cell file */
  bool maps_module_ids; /* the module column has 64-bit ids, and the library gets indices */
  bool scales_charges;  /* the charge column has real numbers, and the library gets integers */
  float charge_scale;   /* 0 without --charge-scale */
  uint32_t thresholds[HGCLUE_PIXEL_MAX_MODULES];
  uint16_t morph_modules[HGCLUE_PIXEL_MAX_MODULES];
} pixels_state;

/* options.c */
extern const option_spec pixel_detector_options[], pixel_clustering_options[], pixel_plot_options[];

/* The `configure` and `bind` hooks. Most options are read in `bind`, since their defaults depend on the columns. */
void pixels_configure(run_state *run);
bool pixels_bind(run_state *run, io_error *error);

/* convert.c */
/* Sets each entry of `indices` to the rank of its row's id among the ids of its event. The distinct ids of event e, in
 * increasing order, are stored from `sorted_ids[b->offsets[e]]`. Both arrays have a row for each digi. */
bool map_module_ids(const run_state *run, const batch *b, uint16_t *indices, uint64_t *sorted_ids, io_error *error);

/* Without --charge-scale, every charge must be an integer. */
bool scale_charges(const run_state *run, const batch *b, uint16_t *adc, io_error *error);

#endif
