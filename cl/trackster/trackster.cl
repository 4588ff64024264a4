/* CLUE3D's kernels: the passes that kernel_params.h lists. */
#include "density.cl"
#include "finish.cl"
#include "label.cl"
#include "plan.cl"
#include "search.cl"
#include "sort.cl"
#include "table.cl"

#define COLUMN_PARAMETER(type, identifier, member) , global type *identifier##_buffer
#define BIND_COLUMN(type, identifier, member)                                                                          \
  args.member = HGCLUE_COLUMN(type, identifier##_buffer, launch.offsets[TRACKSTER_COLUMN_##identifier]);
#define GET_SCRATCH(type, offset) HGCLUE_COLUMN(type, scratch, (size_t)(offset) * TRACKSTER_SCRATCH_UNIT)
#define BIND_SCRATCH(type, name, slot)                                                                                 \
  args.name = GET_SCRATCH(type, launch.layout.first_slot + (slot) * launch.layout.slot_length);

/* The words of local memory that a pass needs. A CPU's sort needs fewer than the table. */
#define SHARED_WORDS(pass) ((pass) == TRACKSTER_TABLE ? sizeof(table_scratch) / sizeof(uint) : HG_GROUP_SIZE)

/* Defines a kernel that binds the `columns` and calls `function`. */
#define DEFINE_KERNEL(name, pass, columns, function)                                                                   \
  HG_KERNEL name(uint is_enabled, trackster_launch launch, global char *scratch columns(COLUMN_PARAMETER)) {           \
    local uint shared[SHARED_WORDS(pass)];                                                                             \
    if (!is_enabled)                                                                                                   \
      return;                                                                                                          \
    kernel_args args = {.params = launch.params,                                                                       \
                        .group = get_group_id(0),                                                                      \
                        .group_count = get_num_groups(0),                                                              \
                        .rules = (global const trackster_rules *)scratch,                                              \
                        .state = GET_SCRATCH(trackster_state, launch.layout.state),                                    \
                        .tile_words = GET_SCRATCH(uint, launch.layout.tile_words),                                     \
                        .start = GET_SCRATCH(uint, launch.layout.start),                                               \
                        .nodes = GET_SCRATCH(trackster_node, launch.layout.nodes),                                     \
                        .saved_ranges = GET_SCRATCH(uint, launch.layout.saved_ranges),                                 \
                        .shared = shared};                                                                             \
    columns(BIND_COLUMN) TRACKSTER_SCRATCH(BIND_SCRATCH) function(&args);                                              \
  }

#if HG_GPU

#undef TRACKSTER_CPU_ONLY
#define TRACKSTER_CPU_ONLY(pass)

#define DEFINE_PASS_KERNEL(id, name, columns)                                                                          \
  DEFINE_KERNEL(trackster_##name, TRACKSTER_##id, columns, run_##name##_pass)
TRACKSTER_EACH_PASS(DEFINE_PASS_KERNEL)

#else

/* One kernel, so that a small event needs one launch. The passes are not inlined, which PoCL compiles faster. */
#define DEFINE_FUNCTION(id, name, columns)                                                                             \
  static __attribute__((noinline)) void trackster_##name(const kernel_args *caller_args) {                             \
    kernel_args args = *caller_args;                                                                                   \
    args.original = caller_args;                                                                                       \
    run_##name##_pass(&args);                                                                                          \
  }
TRACKSTER_EACH_PASS(DEFINE_FUNCTION)

#define RUN_IF_REQUESTED(id, name, columns)                                                                            \
  if (args->params.passes & 1u << TRACKSTER_##id)                                                                      \
    trackster_##name(args);
static __attribute__((noinline)) void run_passes(const kernel_args *args){TRACKSTER_EACH_PASS(RUN_IF_REQUESTED)}

DEFINE_KERNEL(trackster_passes, TRACKSTER_TABLE, TRACKSTER_COLUMNS, run_passes)

#endif
