/* CLUE's kernels: the passes that kernel_params.h lists. */
#include "prim/sort.cl"

#include "all_pairs.cl"
#include "cpu_curve.cl"
#include "cpu_density.cl"
#include "cpu_search.cl"
#include "finish.cl"
#include "gpu_density.cl"
#include "gpu_search.cl"
#include "keys.cl"
#include "label.cl"
#include "number.cl"
#include "plan.cl"
#include "table.cl"

#undef CLUE_GPU_ONLY
#undef CLUE_CPU_ONLY
#if HG_GPU
#define CLUE_GPU_ONLY(pass) pass
#define CLUE_CPU_ONLY(pass)
#else
#define CLUE_GPU_ONLY(pass)
#define CLUE_CPU_ONLY(pass) pass
#endif

#define COLUMN_PARAMETER(type, member, index) , global type *column##index
#define BIND_COLUMN(type, member, index) args.member = HGCLUE_COLUMN(type, column##index, launch.offsets[index]);
#define BIND_SCRATCH(type, name)                                                                                       \
  args.name = HGCLUE_COLUMN(type, scratch, (size_t)launch.layout.name * CLUE_SCRATCH_UNIT);

#if HG_GPU
/* The words of local memory that the passes with these bits need. */
#define SHARED_WORDS(passes)                                                                                             \
  (HG_GROUP_SIZE + ((passes) == CLUE_BIT(PAIRS_SEARCH)                        ? CLUE_PAIRS_HITS_PER_ITEM * HG_GROUP_SIZE \
                    : (passes) & CLUE_BIT(PLAN)                               ? CLUE_MAX_PARTITIONS                      \
                    : (passes) & (CLUE_BIT(PAIRS_DENSITY) | CLUE_BIT(SEARCH)) ? 4 * HG_GROUP_SIZE + SEARCH_LIST_WORDS    \
                                                                              : 0))
#define STAGED_RECORDS(passes) ((passes) & (CLUE_BIT(DENSITY) | CLUE_BIT(SEARCH)) && STAGED_ROWS ? STAGED_ROWS : 1)
#else
#define SHARED_WORDS(passes) (2 * CLUE_MAX_PARTITIONS + 1)
#define STAGED_RECORDS(passes) 1
#endif

/* Defines a kernel that binds its columns and calls `function`. */
#define DEFINE_KERNEL(name, passes, used, function)                                                                    \
  HG_KERNEL name(uint is_enabled, clue_launch launch, global char *scratch name##_columns(COLUMN_PARAMETER)) {         \
    local uint shared[SHARED_WORDS(passes)];                                                                           \
    local uint4 staged_records[STAGED_RECORDS(passes)];                                                                \
    if (!is_enabled || !(used))                                                                                        \
      return;                                                                                                          \
    kernel_args args = {.params = launch.params,                                                                       \
                        .group = get_group_id(0),                                                                      \
                        .group_count = get_num_groups(0),                                                              \
                        .all_pairs = (passes) & CLUE_PAIRS_PASSES,                                                     \
                        .stride = launch.layout.stride,                                                                \
                        .rules = (global const clue_rules *)scratch,                                                   \
                        .shared = shared,                                                                              \
                        .staged_records = staged_records};                                                             \
    name##_columns(BIND_COLUMN) CLUE_SCRATCH(BIND_SCRATCH) bind_selected_columns(&args);                               \
    function(&args);                                                                                                   \
  }

#if HG_GPU

/* A kernel for each pass, so that each gets only the registers and columns that it uses. */
#define DEFINE_PASS_KERNEL(id, name, used) DEFINE_KERNEL(clue_##name, 1u << CLUE_##id, used, run_##name##_pass)
CLUE_EACH_PASS(DEFINE_PASS_KERNEL)

#else

/* One kernel, so that a small event can run every pass in a single launch of one group. The passes are not inlined:
 * PoCL compiles a kernel's body three times, in time that grows steeply with its branches. */
#define DEFINE_FUNCTION(id, name, used)                                                                                \
  static __attribute__((noinline)) void clue_##name(const kernel_args *caller_args) {                                  \
    kernel_args args = *caller_args;                                                                                   \
    args.original = caller_args;                                                                                       \
    if (used)                                                                                                          \
      run_##name##_pass(&args);                                                                                        \
  }
CLUE_EACH_PASS(DEFINE_FUNCTION)

#define RUN_IF_REQUESTED(id, name, used)                                                                               \
  if ((used) && args->params.passes & 1u << CLUE_##id)                                                                 \
    clue_##name(args);
static __attribute__((noinline)) void run_passes(kernel_args *args) {
  for (uint axis = 0; axis < CLUE_DIMENSIONS; axis++)
    args->sorted_dim[axis] = args->coordinates + axis * args->stride;
  CLUE_EACH_PASS(RUN_IF_REQUESTED)
}

DEFINE_KERNEL(clue_passes, CLUE_ALL_PASSES, true, run_passes)

#endif
