/* The pixel parameters, as a setting per module. */
#ifndef HG_PIXEL_PARAMS_H
#define HG_PIXEL_PARAMS_H

#include <hgclue/pixel.h>

#include "pixel/kernel_params.h"

/* Returns `module_count` settings, which the caller frees, or nullptr if allocation fails. */
pixel_setting *hg_make_pixel_settings(const hgclue_pixel_params *params);

#endif
