/* The pixel program, in launch order. The library defines PIXEL_DENSE_MAP: see map.cl. */
/* clang-format off */
#include "validate.cl"
#include "plan.cl"
#include "cluster.cl"
#include "index.cl"
#include "table.cl"
