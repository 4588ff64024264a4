/* --preset, for hits. */
#ifndef RUN_COMMANDS_CLUE_PRESETS_H
#define RUN_COMMANDS_CLUE_PRESETS_H

#include "io/hits/hits.h"
#include "options.h"

static inline hits_preset read_preset(options *o, hits_preset default_preset) {
  /* In the order of hits_preset, from HITS_PRESET_XY on. */
  static const char *const names[] = {"hgcal-silicon", "hgcal-scintillator", "hgcal", nullptr};
  return options_get_choice(o, "preset", names, (int)default_preset - HITS_PRESET_XY) + HITS_PRESET_XY;
}

#endif
