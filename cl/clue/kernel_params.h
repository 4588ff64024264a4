/* CLUE's passes and columns, and the structs that the host and the kernels share. Compiles as C and as OpenCL C. */
#ifndef HG_CLUE_KERNEL_PARAMS_H
#define HG_CLUE_KERNEL_PARAMS_H

#include "prim/kernel_params.h"
#include "shared/clue.h"
#include "shared/layer.h"

enum {
  CLUE_GRID_AXES = 4,         /* more would cost more in rows to visit than they save in candidates */
  CLUE_MAX_PARTITIONS = 1024, /* see partition.cl */
  CLUE_CELLS_PER_HIT = 2,
  CLUE_MIN_PARTITION_CELLS = 32,
  CLUE_BUCKET_HITS = 512,        /* hits for each sort key: see cpu_buckets.cl */
  CLUE_MIN_FAN_OUT = 4,          /* see cpu_tree.cl */
  CLUE_MAX_LEVELS = 14,          /* CLUE_MIN_FAN_OUT to the power of one less exceeds HGCLUE_MAX_ROWS */
  CLUE_MAX_ROUNDS = 6,           /* HG_ROUND_LINKS to this power exceeds the longest chain */
  CLUE_BIG_CLUSTER = 256,        /* on a GPU, a whole group summarises a cluster of this many hits */
  CLUE_PAIRS_HITS_PER_ITEM = 16, /* all_pairs.cl takes at most this many hits for each work-item of a group */
  CLUE_PAIRS_GROUP_HITS = 16
};

/* In execution order: X(id, name, whether the variant uses it). The function run_NAME_pass implements a pass, and its
 * kernel and trace name is clue_NAME. */
#define CLUE_EACH_PASS(X)                                                                                              \
  X(SELECT, select, CLUE_LAYER)                                                                                        \
  X(PLAN, plan, true)                                                                                                  \
  X(KEYS, keys, true)                                                                                                  \
  CLUE_GPU_ONLY(X(SCAN, scan, true))                                                                                   \
  X(SORT, sort, true)                                                                                                  \
  CLUE_CPU_ONLY(X(CURVE, curve, true))                                                                                 \
  CLUE_CPU_ONLY(X(GATHER, gather, true))                                                                               \
  CLUE_CPU_ONLY(X(BOXES, boxes, true))                                                                                 \
  X(DENSITY, density, true)                                                                                            \
  CLUE_CPU_ONLY(X(RANKS, ranks, true))                                                                                 \
  X(SEARCH, search, true)                                                                                              \
  CLUE_CPU_ONLY(X(DECIDE, decide, true))                                                                               \
  X(NUMBER, number, true)                                                                                              \
  X(LABEL, label, true)                                                                                                \
  CLUE_GPU_ONLY(X(PAIRS_DENSITY, pairs_density, true))                                                                 \
  CLUE_GPU_ONLY(X(PAIRS_SEARCH, pairs_search, true))                                                                   \
  X(MEMBERS, members, CLUE_WITH_TABLE)                                                                                 \
  X(LIST, list, CLUE_WITH_TABLE)                                                                                       \
  X(TABLE, table, CLUE_WITH_TABLE)                                                                                     \
  CLUE_GPU_ONLY(X(BIG_TABLE, big_table, CLUE_WITH_TABLE))                                                              \
  X(FINISH, finish, !HG_GPU || CLUE_WITH_TABLE)

/* The host and the enum see the passes of both schedules. */
#define CLUE_GPU_ONLY(pass) pass
#define CLUE_CPU_ONLY(pass) pass

#define CLUE_PASS_ID(id, name, used) CLUE_##id,
enum clue_pass { CLUE_EACH_PASS(CLUE_PASS_ID) CLUE_PASS_COUNT };

#define CLUE_BIT(id) (1u << CLUE_##id)

/* Sets of passes that use the same columns under the GPU schedule. */
enum {
  CLUE_PAIRS_PASSES = CLUE_BIT(PAIRS_DENSITY) | CLUE_BIT(PAIRS_SEARCH),
  CLUE_TABLE_PASSES = CLUE_BIT(TABLE) | CLUE_BIT(BIG_TABLE),
  CLUE_HIT_PASSES = CLUE_BIT(SORT) | CLUE_PAIRS_PASSES | CLUE_TABLE_PASSES,
  CLUE_VALUE_PASSES = CLUE_HIT_PASSES | CLUE_BIT(SELECT) | CLUE_BIT(PLAN) | CLUE_BIT(KEYS),
  CLUE_CHECK_PASSES = CLUE_BIT(KEYS) | CLUE_BIT(PAIRS_DENSITY),
  CLUE_LAST_PASSES = CLUE_BIT(LABEL) | CLUE_BIT(PAIRS_SEARCH) | CLUE_BIT(FINISH), /* these may run the finish pass */
  CLUE_RESULT_PASSES = CLUE_BIT(NUMBER) | CLUE_LAST_PASSES,
  CLUE_ALL_PASSES = (1 << CLUE_PASS_COUNT) - 1
};

/* The caller's columns: X(type, name, extent, member of hgclue_clue_views, passes that use it). A kernel has a
 * parameter for each column of its passes, and a null pointer for the others. `coordinate` is float or double. */
#define CLUE_COLUMNS(X)                                                                                                \
  X(const coordinate, dim, [HGCLUE_MAX_DIMENSIONS], hits.dim, CLUE_VALUE_PASSES)                                       \
  X(const float, dim_sigma, [HGCLUE_MAX_DIMENSIONS], hits.dim_sigma, CLUE_VALUE_PASSES)                                \
  X(const float, weight, , hits.weight, CLUE_VALUE_PASSES | CLUE_BIT(DENSITY))                                         \
  X(const int, layer, , hits.layer, CLUE_VALUE_PASSES)                                                                 \
  X(const float, sigma_noise, , hits.sigma_noise,                                                                      \
    CLUE_BIT(SELECT) | CLUE_BIT(KEYS) | CLUE_BIT(SEARCH) | CLUE_PAIRS_PASSES)                                          \
  X(const uint, detid, , hits.detid, CLUE_HIT_PASSES)                                                                  \
  X(const uchar, class_index, , hits.class_index, CLUE_VALUE_PASSES | CLUE_BIT(DENSITY) | CLUE_BIT(SEARCH))            \
  X(const uint, event_offsets, , event_offsets, CLUE_ALL_PASSES & ~(CLUE_BIT(SCAN) | CLUE_BIT(SORT)))                  \
  X(uint, cluster_offsets, , cluster_offsets, CLUE_LAST_PASSES)                                                        \
  X(hgclue_clue_summary, summary, , summary, CLUE_LAST_PASSES)                                                         \
  X(float, rho, , labels.rho, CLUE_RESULT_PASSES)                                                                      \
  X(float, delta, , labels.delta, CLUE_RESULT_PASSES)                                                                  \
  X(uint, nearest_higher, , labels.nearest_higher, CLUE_RESULT_PASSES)                                                 \
  X(uchar, is_seed, , labels.is_seed, CLUE_RESULT_PASSES)                                                              \
  X(int, cluster_index, , labels.cluster_index, CLUE_LAST_PASSES)                                                      \
  X(uint, cluster_hits, , labels.cluster_hits, CLUE_BIT(TABLE) | CLUE_BIT(FINISH))                                     \
  X(float, cluster_energy, , clusters.energy, CLUE_TABLE_PASSES)                                                       \
  X(uint, cluster_size, , clusters.size, CLUE_BIT(TABLE))                                                              \
  X(int, cluster_layer, , clusters.layer, CLUE_BIT(TABLE))                                                             \
  X(uint, cluster_seed, , clusters.seed, CLUE_BIT(TABLE))                                                              \
  X(uint, cluster_detid, , clusters.seed_detid, CLUE_BIT(TABLE))                                                       \
  X(uint, cluster_first_hit, , clusters.first_hit, CLUE_BIT(TABLE))                                                    \
  X(coordinate, position, [HGCLUE_MAX_DIMENSIONS], clusters.position, CLUE_TABLE_PASSES)

/* The further columns of HGCal's layer clusters, with their members of hgclue_layer_views. */
#define CLUE_LAYER_COLUMNS(X)                                                                                          \
  X(const float, z, , hits.z, CLUE_CHECK_PASSES | CLUE_TABLE_PASSES)                                                   \
  X(const float, threshold, , hits.threshold, CLUE_CHECK_PASSES | CLUE_BIT(SELECT))                                    \
  X(const float, eta, , hits.eta, CLUE_CHECK_PASSES | CLUE_BIT(SELECT))                                                \
  X(const float, phi, , hits.phi, CLUE_CHECK_PASSES | CLUE_BIT(SELECT))                                                \
  X(const int, ieta, , hits.ieta, CLUE_CHECK_PASSES | CLUE_BIT(DENSITY))                                               \
  X(const int, iphi, , hits.iphi, CLUE_CHECK_PASSES | CLUE_BIT(DENSITY))                                               \
  X(const float, time, , hits.time, CLUE_CHECK_PASSES | CLUE_TABLE_PASSES)                                             \
  X(const float, time_error, , hits.time_error, CLUE_CHECK_PASSES | CLUE_TABLE_PASSES)                                 \
  X(const float, cell_size, , hits.cell_size, CLUE_CHECK_PASSES | CLUE_TABLE_PASSES)                                   \
  X(float, cluster_z, , clusters.z, CLUE_TABLE_PASSES)                                                                 \
  X(float, cluster_radius, , clusters.radius, CLUE_TABLE_PASSES)                                                       \
  X(uchar, cluster_class, , clusters.class_index, CLUE_BIT(TABLE))                                                     \
  X(float, cluster_time, , clusters.time, CLUE_TABLE_PASSES)                                                           \
  X(float, cluster_time_error, , clusters.time_error, CLUE_TABLE_PASSES)

/* The columns of the scratch buffer. The axes of a point are `stride` rows apart. */
#define CLUE_SCRATCH(X)                                                                                                \
  X(clue_state, state)                                                                                                 \
  X(uint, extent)           /* see extent.cl */                                                                        \
  X(uint, tile_seeds)       /* per tile */                                                                             \
  X(uint, owner_bounds)     /* see prim/key_sort.cl */                                                                 \
  X(coordinate, sample_box) /* see cpu_buckets.cl */                                                                   \
  X(uint, start)            /* per sort key, its first row in sorted order */                                          \
  X(uint, key)              /* from here on in input order */                                                          \
  X(float, selected)        /* see layer_hit.cl */                                                                     \
  X(uint, staged)                                                                                                      \
  X(uint, event)                                                                                                       \
  X(uint4, result) /* see decide.cl */                                                                                 \
  X(int, link)                                                                                                         \
  X(int, next_link)                                                                                                    \
  X(int, final_link) /* see label.cl */                                                                                \
  X(uint, seeds_before)                                                                                                \
  X(uint, seed)    /* per cluster */                                                                                   \
  X(uint, order)   /* from here on in sorted order */                                                                  \
  X(uint4, record) /* see sorted_records.cl */                                                                         \
  X(uint4, tag)                                                                                                        \
  X(uint4, ranked)                                                                                                     \
  X(uint2, segment) /* see sorted_columns.cl */                                                                        \
  X(coordinate, coordinates)                                                                                           \
  X(float, variance)                                                                                                   \
  X(float, sorted_weight)                                                                                              \
  X(ulong, term)                                                                                                       \
  X(int, sorted_rho)                                                                                                   \
  X(int, sorted_detid)                                                                                                 \
  X(uint, candidates)  /* see cpu_lists.cl */                                                                          \
  X(coordinate, boxes) /* from here on per node: see cpu_tree.cl */                                                    \
  X(float, magnitude)                                                                                                  \
  X(uint, inexact_count)

/* See cpu_lists.cl. */
#define CLUE_CANDIDATES_PER_HIT(dimensions, lanes) ((dimensions) > 3 ? 32 : (dimensions) > 2 ? 16 : (lanes) < 8 ? 5 : 8)

/* The length in uint4s of a record with a point, two more words, and an event if `has_event`. */
#define CLUE_RECORD_LENGTH(point_words, has_event) (((point_words) + 2 + (has_event) + 3) / 4)

#define CLUE_SCRATCH_OFFSET(type, name) hgclue_u32 name;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a term of a sum */
#define CLUE_COUNT_COLUMN(type, name, extent, member, passes) +sizeof(char extent)

enum { CLUE_SCRATCH_UNIT = 256, CLUE_MAX_COLUMNS = 0 CLUE_COLUMNS(CLUE_COUNT_COLUMN) };

typedef struct clue_layout {
  CLUE_SCRATCH(CLUE_SCRATCH_OFFSET) /* in CLUE_SCRATCH_UNITs */
  hgclue_u32 stride;
} clue_layout;

typedef struct clue_params {
  hgclue_u32 hit_count, event_count;
  hgclue_u32 passes;                 /* a bit for each clue_pass that this launch runs */
  hgclue_u32 first_round, end_round; /* of labelling in this launch, under the CPU schedule */
  hgclue_u32 partition_count;        /* a power of two */
  hgclue_u32 cell_count;             /* an upper bound on the sort keys that the plan pass allocates */
  hgclue_u32 max_bucket_hits;        /* see cpu_buckets.cl */
  hgclue_u32 seed_tile_count;        /* of the numbering pass */
  hgclue_u32 sort_tile_count;        /* of the passes that write a sort's keys */
  hgclue_u32 owner_count;            /* groups of a sort under the CPU schedule */
} clue_params;

/* The one argument that a kernel takes by value. With the buffers it must fit OpenCL's minimum of 1,024 bytes. */
typedef struct clue_launch {
  hgclue_u64 offsets[CLUE_MAX_COLUMNS]; /* of the kernel's columns, in bytes */
  clue_layout layout;
  clue_params params;
  /* Explicit, since rusticl omits implicit padding from the size. */
  hgclue_u32 padding[2 - (sizeof(clue_layout) + sizeof(clue_params)) / 4 % 2];
} clue_launch;

/* A class's parameters. Distances are inclusive bounds on the distance key: see metric.cl. */
typedef struct clue_class {
  float neighbour, seed, outlier, search_radius, kappa, w0;
} clue_class;

/* The number of cells to visit on each side of a hit's own. */
typedef struct clue_span {
  hgclue_u32 columns, rows;
} clue_span;

/* See layer_hit.cl. Silicon hits within CLUE_MAX_LENGTH of the axis are less than half the scaled period apart. */
#define CLUE_SCINTILLATOR_SCALE 0x1p20f
#define CLUE_MAX_LENGTH HGCLUE_HGCAL_MAX_COORDINATE
#define CLUE_MAX_ETA 100.0f
enum { CLUE_EXCLUDED_CLASS = HGCLUE_HGCAL_CLASS_COUNT, CLUE_SELECTED_ROW_BYTES = 17 };

/* The fields of hgclue_layer_params that plain CLUE lacks. */
typedef struct clue_layer_rules {
  hgclue_u32 default_class, layer_count, iphi_period, use_2x2;
  float ecut, silicon_cell_size;
  float tile_phi_width;
  float scintillator_cell_factor; /* from scaled eta and phi to the units of the grid */
} clue_layer_rules;

/* At the start of the scratch buffer. Only a reserve changes it. */
typedef struct clue_rules {
  hgclue_u32 class_count;
  float metric_weight[HGCLUE_MAX_DIMENSIONS];
  float period[HGCLUE_MAX_DIMENSIONS];
  float period_start[HGCLUE_MAX_DIMENSIONS]; /* NaN selects it from the event's values */
  float row_height[HGCLUE_MAX_DIMENSIONS];   /* in the axis's own units */
  hgclue_u32 columns_per_row;                /* cells along the first grid axis are this many times narrower */
  clue_span near_span, far_span;             /* the first holds a hit's neighbours, the second its search radius */
  float near_bound;                          /* every hit within this distance key lies in near_span */
  float amplitude;                           /* of the density kernel; neighbour_weight for the flat one */
  float exponent_factor;
  hgclue_i32 amplitude_bits; /* by how many bits the amplitude may enlarge a weight */
  hgclue_u32 min_tie_rho;    /* in ordered bits: below it, no hit is higher than another of equal rho */
  float position_radius2;
  clue_class classes[HGCLUE_MAX_CLASSES];
  clue_layer_rules layer;
} clue_rules;

/* Each pass that detects errors has its own word, so that a pass reads only words that are final. */
enum { CLUE_OFFSETS_ERROR, CLUE_VALUE_ERROR, CLUE_DENSITY_ERROR, CLUE_ENERGY_ERROR, CLUE_ERROR_WORDS };

typedef struct clue_state {
  hgclue_u32 error[CLUE_ERROR_WORDS];
  hgclue_u32 unfinished[CLUE_MAX_ROUNDS]; /* whether that round left a hit without its label */
  hgclue_u32 cluster_count, cell_count;
  hgclue_u32 scanned_hits, finished_groups;           /* counters of cells.cl and all_pairs.cl */
  hgclue_i32 weight_exponent;                         /* of a typical weight */
  hgclue_u32 grid_axis[HGCLUE_MAX_DIMENSIONS];        /* CLUE_GRID_AXES or more: not in the grid */
  hgclue_u32 partition_base[CLUE_MAX_PARTITIONS + 1]; /* its first sort key */
  hgclue_u32 partition_mask[CLUE_MAX_PARTITIONS], partition_stride[CLUE_GRID_AXES][CLUE_MAX_PARTITIONS];
  /* Under the CPU schedule: see cpu_buckets.cl and cpu_tree.cl. */
  hgclue_u32 main_layer[CLUE_MAX_PARTITIONS], main_event[CLUE_MAX_PARTITIONS], split_count[CLUE_MAX_PARTITIONS];
  hgclue_u32 level_row[CLUE_MAX_LEVELS];
  float axis_scale[HGCLUE_MAX_DIMENSIONS];
} clue_state;

#endif
