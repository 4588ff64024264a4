#include "runtime/pool.h"

#include <stdlib.h>

constexpr uint32_t MAX_WORKERS = 1024;

typedef struct member {
  void *worker;
  bool acquired;
} member;

struct hgclue_pool {
  const hg_pool_module *module;
  pthread_mutex_t lock;
  pthread_cond_t released;
  uint32_t worker_count, acquired_count;
  uint32_t next_index; /* round robin, so that requests left in flight spread over all queues */
  member members[];
};

hgclue_status hg_create_pool(const hg_pool_module *module, hgclue_context *context, const void *params,
                             uint32_t max_rows, uint32_t worker_count, hgclue_pool **pool, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, pool));
  *pool = nullptr;
  if (worker_count < 1 || worker_count > MAX_WORKERS)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "worker_count is %u, and must be from 1 to %u", worker_count,
                   MAX_WORKERS);
  hgclue_pool *created = calloc(1, sizeof *created + worker_count * sizeof(member));
  if (!created)
    return hg_fail_memory(error);
  *created = (hgclue_pool){module, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, worker_count};
  hgclue_status status = HGCLUE_OK;
  for (uint32_t i = 0; i < worker_count && status == HGCLUE_OK; i++) {
    status = hg_create_worker(context, nullptr, module->worker_bytes, (void *)&created->members[i].worker, error);
    if (status == HGCLUE_OK)
      status = module->reserve(created->members[i].worker, params, max_rows, error);
  }
  if (status == HGCLUE_OK)
    *pool = created;
  else
    hgclue_pool_destroy(created);
  return status;
}

hgclue_status hg_acquire_worker(const hg_pool_module *module, hgclue_pool *pool, bool wait, void *worker,
                                hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, worker));
  HG_ENTRY(void *, worker, 0) = nullptr;
  HG_TRY(HG_CHECK_POINTER(error, pool));
  if (pool->module != module)
    return hg_fail(error, HGCLUE_ERROR_ARGUMENT, "pool holds %s workers, not %s workers", pool->module->name,
                   module->name);
  HG_TRY(hg_check_process(error));
  pthread_mutex_lock(&pool->lock);
  while (wait && pool->acquired_count == pool->worker_count)
    pthread_cond_wait(&pool->released, &pool->lock);
  if (pool->acquired_count < pool->worker_count) {
    member *chosen;
    do {
      chosen = &pool->members[pool->next_index];
      pool->next_index = (pool->next_index + 1) % pool->worker_count;
    } while (chosen->acquired);
    chosen->acquired = true;
    pool->acquired_count++;
    HG_ENTRY(void *, worker, 0) = chosen->worker;
  }
  pthread_mutex_unlock(&pool->lock);
  return HGCLUE_OK;
}

hgclue_status hgclue_pool_release(hgclue_pool *pool, void *worker, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, pool));
  HG_TRY(HG_CHECK_POINTER(error, worker));
  HG_TRY(hg_check_process(error));
  pthread_mutex_lock(&pool->lock);
  uint32_t index = 0;
  while (index < pool->worker_count && pool->members[index].worker != worker)
    index++;
  bool acquired = index < pool->worker_count && pool->members[index].acquired;
  if (acquired) {
    pool->members[index].acquired = false;
    pool->acquired_count--;
    pthread_cond_signal(&pool->released);
  }
  pthread_mutex_unlock(&pool->lock);
  return acquired ? HGCLUE_OK : hg_fail(error, HGCLUE_ERROR_ARGUMENT, "worker is not currently acquired from pool");
}

void hgclue_pool_destroy(hgclue_pool *pool) {
  if (!pool)
    return;
  /* In a forked child, the threads that hold workers or the lock do not exist. */
  if (!hg_is_forked()) {
    pthread_mutex_lock(&pool->lock);
    while (pool->acquired_count)
      pthread_cond_wait(&pool->released, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&pool->released);
    pthread_mutex_destroy(&pool->lock);
  }
  for (uint32_t i = 0; i < pool->worker_count; i++)
    pool->module->destroy(pool->members[i].worker);
  free(pool);
}
