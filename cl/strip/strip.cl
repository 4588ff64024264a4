/* The strip program, in launch order. */
/* clang-format off */
#include "read.cl"
#include "reorder.cl"
#include "shots.cl"
#include "find.cl"
#include "write.cl"
