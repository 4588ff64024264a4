/* CLUE3D's passes and columns, and the structs that the host and the kernels share. Compiles as C and as OpenCL C. */
#ifndef HG_TRACKSTER_KERNEL_PARAMS_H
#define HG_TRACKSTER_KERNEL_PARAMS_H

#include "prim/kernel_params.h"
#include "shared/trackster.h"

enum {
  TRACKSTER_CELLS_PER_ROW = 3, /* at most, in each endcap, for each row of the event: see grid.cl */
  TRACKSTER_MAX_OWNERS = 64,   /* see prim/key_sort.cl */
  TRACKSTER_LEAF_BITS = 4,     /* see tree.cl */
  TRACKSTER_LEVEL_BITS = 2,
  TRACKSTER_LEVEL_COUNT = 5,
  TRACKSTER_SAVED_WORDS = 10, /* see saved_ranges.cl */
  TRACKSTER_SCRATCH_UNIT = 256
};

/* In execution order: X(id, name, the list of the caller's columns that it gets under the GPU schedule). The function
 * run_NAME_pass implements a pass, and its trace name is trackster_NAME. */
#define TRACKSTER_EACH_PASS(X)                                                                                         \
  X(PLAN, plan, TRACKSTER_INPUTS)                                                                                      \
  X(KEYS, keys, TRACKSTER_INPUTS)                                                                                      \
  X(SORT, sort, TRACKSTER_KEYS)                                                                                        \
  X(GATHER, gather, TRACKSTER_INPUTS)                                                                                  \
  TRACKSTER_CPU_ONLY(X(TREE, tree, TRACKSTER_KEYS))                                                                    \
  X(DENSITY, density, TRACKSTER_KEYS)                                                                                  \
  TRACKSTER_CPU_ONLY(X(RANKS, ranks, TRACKSTER_KEYS))                                                                  \
  X(SEARCH, search, TRACKSTER_KEYS)                                                                                    \
  X(LABEL, label, TRACKSTER_KEYS)                                                                                      \
  X(NUMBER, number, TRACKSTER_KEYS)                                                                                    \
  X(FINISH, finish, TRACKSTER_LABELS)                                                                                  \
  X(TABLE, table, TRACKSTER_COLUMNS)

/* The host and the enum see the passes of both schedules. */
#define TRACKSTER_CPU_ONLY(pass) pass

#define TRACKSTER_PASS_ID(id, name, columns) TRACKSTER_##id,
enum trackster_pass { TRACKSTER_EACH_PASS(TRACKSTER_PASS_ID) };

/* The caller's columns: X(type, identifier, member of hgclue_trackster_views and of kernel_args). Each list starts with
 * the previous one. */
#define TRACKSTER_KEYS(X)                                                                                              \
  X(const uint, event_offsets, event_offsets)                                                                          \
  X(const uchar, class_index, clusters.class_index)                                                                    \
  X(const uint, detid, clusters.detid)

#define TRACKSTER_INPUTS(X)                                                                                            \
  TRACKSTER_KEYS(X)                                                                                                    \
  X(const uint, device_cluster_count, device_cluster_count)                                                            \
  X(const float, x, clusters.x)                                                                                        \
  X(const float, y, clusters.y)                                                                                        \
  X(const float, z, clusters.z)                                                                                        \
  X(const float, phi, clusters.phi)                                                                                    \
  X(const float, energy, clusters.energy)                                                                              \
  X(const float, radius, clusters.radius)                                                                              \
  X(const int, layer, clusters.layer)                                                                                  \
  X(const uint, size, clusters.size)                                                                                   \
  X(const float, time, clusters.time)                                                                                  \
  X(const float, time_error, clusters.time_error)

#define TRACKSTER_LABELS(X)                                                                                            \
  TRACKSTER_INPUTS(X)                                                                                                  \
  X(float, rho, labels.rho)                                                                                            \
  X(float, delta, labels.delta)                                                                                        \
  X(uint, nearest_higher, labels.nearest_higher)                                                                       \
  X(int, trackster_index, labels.trackster_index)                                                                      \
  X(uchar, is_seed, labels.is_seed)                                                                                    \
  X(uint, members, labels.members)                                                                                     \
  X(uint, trackster_offsets, trackster_offsets)                                                                        \
  X(hgclue_trackster_summary, summary, summary)

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member */
#define TRACKSTER_THREE_COLUMNS(X, name, a, b, c)                                                                      \
  X(float, name##a, tracksters.name[a])                                                                                \
  X(float, name##b, tracksters.name[b])                                                                                \
  X(float, name##c, tracksters.name[c])
/* NOLINTEND(bugprone-macro-parentheses) */

#define TRACKSTER_COLUMNS(X)                                                                                           \
  TRACKSTER_LABELS(X)                                                                                                  \
  X(uint, seed, tracksters.seed)                                                                                       \
  X(uint, member_count, tracksters.size)                                                                               \
  X(uint, first_member, tracksters.first_member)                                                                       \
  X(float, raw_energy, tracksters.raw_energy)                                                                          \
  X(float, raw_em_energy, tracksters.raw_em_energy)                                                                    \
  X(float, raw_pt, tracksters.raw_pt)                                                                                  \
  TRACKSTER_THREE_COLUMNS(X, barycenter, 0, 1, 2)                                                                      \
  TRACKSTER_THREE_COLUMNS(X, sigmas, 0, 1, 2)                                                                          \
  TRACKSTER_THREE_COLUMNS(X, eigenvalues, 0, 1, 2)                                                                     \
  TRACKSTER_THREE_COLUMNS(X, sigmas_pca, 0, 1, 2)                                                                      \
  TRACKSTER_THREE_COLUMNS(X, axes, 0, 1, 2)                                                                            \
  TRACKSTER_THREE_COLUMNS(X, axes, 3, 4, 5)                                                                            \
  TRACKSTER_THREE_COLUMNS(X, axes, 6, 7, 8)                                                                            \
  X(float, mean_time, tracksters.time)                                                                                 \
  X(float, mean_time_error, tracksters.time_error)

#define TRACKSTER_COLUMN_ID(type, identifier, member) TRACKSTER_COLUMN_##identifier,
enum { TRACKSTER_COLUMNS(TRACKSTER_COLUMN_ID) TRACKSTER_COLUMN_COUNT };

/* The scratch columns with a row per cluster: X(type, name, slot). A slot has a word per row, and a later column reuses
 * the slot of one that is no longer read. */
#define TRACKSTER_SCRATCH(X)                                                                                           \
  X(uint, key, 0) /* from the keys pass on, in input order */                                                          \
  X(uint, staged, 1)                                                                                                   \
  X(float, input_u, 2)                                                                                                 \
  X(float, input_phi, 3)                                                                                               \
  X(uint, event, 4)                                                                                                    \
  X(uint, member_count, 5) /* of a seed; else 0 */                                                                     \
  X(uint4, result, 6)      /* see OUTLIER_RESULT */                                                                    \
  X(uint, order, 10)       /* from the gather pass on, in sorted order */                                              \
  X(float, u, 11)                                                                                                      \
  X(float, phi, 12)                                                                                                    \
  X(float, layer, 13)                                                                                                  \
  X(float, energy, 14)                                                                                                 \
  X(float, z, 15)                                                                                                      \
  X(float, radius, 16)                                                                                                 \
  X(uint, class_index, 17)                                                                                             \
  X(float, term_high, 18)                                                                                              \
  X(float, term_low, 19)                                                                                               \
  X(float, rho, 20)                                                                                                    \
  X(int, link, 0) /* from the search pass on, in sorted order */                                                       \
  X(int, next_link, 1)                                                                                                 \
  X(float, delta, 2)                                                                                                   \
  X(uint, nearest, 3)                                                                                                  \
  X(int, reached_link, 18) /* from the label pass on */                                                                \
  X(uint, member_rank, 11) /* from here on in input order: see number.cl */                                            \
  X(int, number, 5)                                                                                                    \
  X(uint, tracksters_before, 12)                                                                                       \
  X(uint, members_before, 13)                                                                                          \
  X(uint, seed, 14)        /* per trackster */                                                                         \
  X(uint, member_list, 15) /* the members of all tracksters of the call */                                             \
  X(float, sorted_times, 16)

enum { TRACKSTER_SLOT_COUNT = 21 };

/* In TRACKSTER_SCRATCH_UNITs. The scratch starts with trackster_rules. */
typedef struct trackster_layout {
  hgclue_u32 state;
  hgclue_u32 tile_words;   /* the counts of number.cl on a GPU, and the bounds of prim/key_sort.cl on a CPU */
  hgclue_u32 start;        /* per cell, its first sorted row */
  hgclue_u32 nodes;        /* see tree.cl */
  hgclue_u32 saved_ranges; /* see saved_ranges.cl */
  hgclue_u32 first_slot, slot_length;
} trackster_layout;

typedef struct trackster_params {
  hgclue_u32 max_row_count; /* the row count, unless that is on the device */
  hgclue_u32 event_count;
  hgclue_u32 passes; /* a bit for each trackster_pass that this launch runs */
  hgclue_u32 has_table;
  hgclue_u32 key_tile_count, owner_count, number_tile_count; /* the groups of the keys, sort and number passes */
} trackster_params;

/* The one argument that a kernel takes by value. With the buffers it must fit OpenCL's minimum of 1,024 bytes. */
typedef struct trackster_launch {
  hgclue_u64 offsets[TRACKSTER_COLUMN_COUNT]; /* in bytes */
  trackster_layout layout;
  trackster_params params;
} trackster_launch;

typedef struct trackster_class {
  float rho_c, self_fraction, dc2, neighbour_weight, seed_distance, outlier_distance;
  hgclue_i32 layer_range, seed_layer_gap; /* below layers_per_endcap */
  hgclue_u32 min_cluster_count;           /* at least 1 */
} trackster_class;

/* Only a reserve changes it. */
typedef struct trackster_rules {
  trackster_class classes[HGCLUE_HGCAL_CLASS_COUNT];
  hgclue_u32 min_size, max_size;
  hgclue_i32 layers_per_endcap, em_layer_count, pca_layer_range;
  hgclue_i32 min_density_gap, min_search_gap; /* in layers: 0 or 1 */
  hgclue_u32 pca_cleaning, local_time;
  hgclue_u32 slab_bits;                /* see grid.cl */
  float density_radius, search_radius; /* the maxima of the classes */
} trackster_rules;

/* A summary of consecutive sorted rows: see tree.cl. */
typedef struct trackster_node {
  hgclue_u64 term_total, term_flags; /* of class 0's terms, as in prim/fixed_sum.cl */
  float min[3], max[3];              /* of u, phi and the layer */
  hgclue_u32 top_row;                /* the highest */
  hgclue_i32 top_rank[3];
} trackster_node;

typedef struct trackster_state {
  hgclue_u32 offsets_error, value_error; /* of the plan pass and of the keys pass */
  hgclue_u32 row_count, cell_count;
  hgclue_u32 sorted_count; /* the rows that are not masked */
  hgclue_u32 trackster_count;
  hgclue_u32 has_tree; /* see tree.cl */
  float cell_length;
  hgclue_i32 energy_exponent; /* of a typical energy */
} trackster_state;

#endif
