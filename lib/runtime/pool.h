/* Worker pools, for any module. */
#ifndef HG_POOL_H
#define HG_POOL_H

#include <hgclue/host.h>

#include "runtime/worker.h"

typedef struct hg_pool_module {
  const char *name;
  size_t worker_bytes;
  hgclue_status (*reserve)(void *worker, const void *params, uint32_t max_rows, hgclue_error *error);
  void (*destroy)(void *worker);
} hg_pool_module;

hgclue_status hg_create_pool(const hg_pool_module *module, hgclue_context *context, const void *params,
                             uint32_t max_rows, uint32_t worker_count, hgclue_pool **pool, hgclue_error *error);

/* `worker` points to the module's worker pointer. */
hgclue_status hg_acquire_worker(const hg_pool_module *module, hgclue_pool *pool, bool wait, void *worker,
                                hgclue_error *error);

/* Defines hgclue_M_pool_create and hgclue_M_pool_acquire. */
#define HG_DEFINE_POOL(M)                                                                                              \
  static hgclue_status reserve_pooled(void *worker, const void *params, uint32_t max_rows, hgclue_error *error) {      \
    return hgclue_##M##_reserve(worker, params, max_rows, error);                                                      \
  }                                                                                                                    \
  static void destroy_pooled(void *worker) { hgclue_##M##_destroy(worker); }                                           \
  static const hg_pool_module pool_module = {#M, sizeof(hgclue_##M), reserve_pooled, destroy_pooled};                  \
  hgclue_status hgclue_##M##_pool_create(hgclue_context *context, const hgclue_##M##_params *params,                   \
                                         uint32_t max_rows, uint32_t worker_count, hgclue_pool **pool,                 \
                                         hgclue_error *error) {                                                        \
    return hg_create_pool(&pool_module, context, params, max_rows, worker_count, pool, error);                         \
  }                                                                                                                    \
  hgclue_status hgclue_##M##_pool_acquire(hgclue_pool *pool, bool wait, hgclue_##M **worker, hgclue_error *error) {    \
    return hg_acquire_worker(&pool_module, pool, wait, worker, error);                                                 \
  }                                                                                                                    \
  struct hgclue_pool

#endif
