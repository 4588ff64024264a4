/* Every module behind one interface, with fixed parameters, so that all pass the same tests of the contract. */
#ifndef TESTS_RUNTIME_MODULES_H
#define TESTS_RUNTIME_MODULES_H

#include <hgclue/chain.h>
#include <hgclue/hcal.h>
#include <hgclue/pixel.h>
#include <hgclue/strip.h>

#include "support/support.h"

typedef union any_arrays {
  uint32_t row_count;
  hgclue_clue_arrays clue;
  hgclue_trackster_arrays trackster;
  hgclue_chain_arrays chain;
  hgclue_pixel_arrays pixel;
  hgclue_strip_arrays strip;
  hgclue_hcal_arrays hcal;
} any_arrays;

typedef union any_views {
  uint32_t row_count;
  hgclue_clue_views clue;
  hgclue_trackster_views trackster;
  hgclue_chain_views chain;
  hgclue_pixel_views pixel;
  hgclue_strip_views strip;
  hgclue_hcal_views hcal;
} any_views;

typedef union any_summary {
  hgclue_clue_summary clue;
  hgclue_trackster_summary trackster;
  hgclue_chain_summary chain;
  hgclue_pixel_summary pixel;
  hgclue_strip_summary strip;
  hgclue_hcal_summary hcal;
} any_summary;

/* Starts as all zeros; only one module's members are ever set. */
typedef struct any_worker {
  hgclue_clue *clue;
  hgclue_trackster *trackster;
  hgclue_chain *chain;
  hgclue_pixel *pixel;
  hgclue_strip *strip;
  hgclue_hcal *hcal;
  hgclue_strip_conditions *strip_conditions;
  hgclue_hcal_conditions *hcal_conditions;
} any_worker;

/* A table of a module's call. */
typedef struct module_table {
  const hgclue_layout *(*layout)(void);
  size_t arrays_offset, views_offset;
  uint32_t omitted_mask;                                  /* a bit for each column that the tests do not pass */
  uint32_t (*get_capacity)(uint32_t row_count);           /* nullptr: the row count of the input */
  uint32_t (*get_used_count)(const any_summary *summary); /* nullptr: the capacity */
} module_table;

constexpr int MAX_TABLES = 4;

typedef struct module {
  const char *name;
  module_table tables[MAX_TABLES]; /* the input, then the outputs */
  size_t summary_views_offset, summary_bytes;

  /* These get the input's columns that are not omitted. */
  void (*make_row)(void *const columns[], uint32_t row, uint32_t row_count, uint64_t *seed);
  void (*invalidate_row)(void *const columns[], uint32_t row);
  void (*reference)(const any_arrays *arrays, any_summary *summary);

  /* Creates the conditions too, if the module has any, so destroy the worker also after a failure. */
  hgclue_status (*create)(hgclue_context *context, cl_command_queue queue, any_worker *worker, hgclue_error *error);
  cl_command_queue (*queue)(const any_worker *worker);
  hgclue_status (*scratch_bytes)(const hgclue_context *context, uint32_t row_count, size_t *bytes, hgclue_error *error);
  hgclue_status (*reserve)(any_worker *worker, uint32_t row_count, hgclue_error *error);
  hgclue_status (*enqueue)(any_worker *worker, const any_views *views, cl_uint wait_count, const cl_event *wait_list,
                           cl_event *done, hgclue_error *error);
  hgclue_status (*check)(const any_summary *summary, hgclue_error *error);
  hgclue_status (*run)(any_worker *worker, const any_arrays *arrays, any_summary *summary, hgclue_error *error);
  hgclue_status (*submit)(any_worker *worker, const any_arrays *arrays, any_summary *summary, hgclue_callback callback,
                          void *user, hgclue_request **request, hgclue_error *error);
  hgclue_status (*pool_create)(hgclue_context *context, uint32_t row_count, uint32_t worker_count, hgclue_pool **pool,
                               hgclue_error *error);
  /* Replaces the module's worker in `*worker`, which keeps its conditions. `*acquired` is for hgclue_pool_release. */
  hgclue_status (*pool_acquire)(hgclue_pool *pool, bool wait, any_worker *worker, void **acquired, hgclue_error *error);
} module;

/* The modules before CHAIN each have one program. */
enum { CLUE, TRACKSTER, PIXEL, STRIP, HCAL, CHAIN, MODULE_COUNT };
extern const module modules[MODULE_COUNT];

void destroy_any_worker(any_worker *worker);

/* Runs `tests` once for each module, which they find in `*state`, and returns the number of failures. */
int run_for_each_module(const struct CMUnitTest *tests, size_t count);

#endif
