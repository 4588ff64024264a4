/** @file
 * Worker pools. */
#ifndef HGCLUE_CPP_POOL_HPP
#define HGCLUE_CPP_POOL_HPP

#include <memory>
#include <optional>
#include <tuple>

#include "worker.hpp"

namespace hgclue {

/** A fixed set of workers of the type `PooledWorker`, such as Clue. Copies share the set, which lives until they and
 * all acquired workers are destroyed. All functions are thread-safe. */
template <class PooledWorker> class Pool {
public:
  /** Creates `worker_count` workers, from 1 to 1024, each with its own queue. `params`, `context`, `max_rows` and the
   * errors are those of Worker's constructor. */
  Pool(uint32_t worker_count, const PooledWorker::Params &params, const Context &context = {}, uint32_t max_rows = 0)
      : reserved_params(params), handle(detail::create_owner<hgclue_pool, hgclue_pool_destroy>(
                                     Module::create_pool, context.get(), &params, max_rows, worker_count)) {}

  /** Waits for an idle worker and returns it. Destroying the result returns the worker to the pool, also with requests
   * in flight. Throws Error in a forked child. */
  [[nodiscard]] PooledWorker acquire() const { return acquire_worker(true); }

  /** As `acquire`, but returns std::nullopt at once if no worker is idle. */
  [[nodiscard]] std::optional<PooledWorker> try_acquire() const {
    PooledWorker worker = acquire_worker(false);
    return worker.get() ? std::optional(std::move(worker)) : std::nullopt;
  }

private:
  using Module = PooledWorker::Functions;

  PooledWorker acquire_worker(bool wait) const {
    /* Created first, so that no allocation can fail while the worker has no owner. */
    typename PooledWorker::Owner owner(
        nullptr, [pool = handle](void *worker) { std::ignore = hgclue_pool_release(pool.get(), worker, nullptr); });
    call_checked(Module::acquire, handle.get(), wait, std::out_ptr(owner));
    return PooledWorker(std::move(owner), reserved_params);
  }

  PooledWorker::Params reserved_params;
  std::shared_ptr<hgclue_pool> handle;
};

} // namespace hgclue

#endif
