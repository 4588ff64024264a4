/** @file
 * Pinned memory, asynchronous requests and worker pools, for the host-array calls of all modules. */
#ifndef HGCLUE_HOST_H
#define HGCLUE_HOST_H

#include "context.h"

/** Allocates host memory that `run` and `submit` transfer with no staging copy: page-locked memory on a discrete
 * device, and ordinary memory on a device that shares the host's. Any array inside the block qualifies. Pinning takes
 * milliseconds, so allocate once, or in blocks of similar sizes, which the context caches. Thread-safe.
 * @param context kept alive until the block is freed. Workers of other contexts treat the block as pageable memory
 * @param bytes may be 0. A block occupies at least 64 KiB, and up to twice `bytes`
 * @param memory receives the uninitialized block, aligned to 64 bytes, or NULL on failure. The caller frees it with
 * hgclue_pinned_free. A child process must not access it after fork
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_TOO_LARGE if `bytes` exceeds the device's largest buffer */
HGCLUE_API hgclue_status hgclue_pinned_allocate(hgclue_context *context, size_t bytes, void **memory,
                                                hgclue_error *error);

/** Frees a pinned block, which no request in flight may use. Does nothing in a forked child. Thread-safe.
 * @param memory from hgclue_pinned_allocate; any other pointer, including NULL, is ignored */
HGCLUE_API void hgclue_pinned_free(void *memory);

/** A worker keeps this many requests in flight. A further `submit` or `run` first completes the oldest. */
#define HGCLUE_MAX_REQUESTS 4

/** One event in flight. Each module's `submit` has the parameters of its `run`, and these:
 * - `callback`, `user`: may be NULL. `callback` is called exactly once when the outputs are complete, without any
 *   further call by the caller.
 * - `request`: may be NULL if `callback` is not. Receives a handle for hgclue_request_wait, or NULL on failure.
 *
 * If `submit` fails, nothing is in flight and `callback` is not called. Otherwise the columns and `*summary` must stay
 * valid, and the caller must not modify inputs or access outputs, until the wait returns or the callback starts. The
 * `arrays` struct is copied, and conditions may be destroyed at once. `reserve` and `destroy` are safe with requests in
 * flight; `destroy` completes them and waits for their callbacks. If one of the worker's own callbacks destroys it, the
 * remaining callbacks run after that one returns. */
typedef struct hgclue_request hgclue_request;

/** Receives the result of a request. A worker's callbacks run one at a time, in order of submission, on a thread that
 * the worker owns, with the default floating-point environment. A callback may call the library, but a worker still
 * accepts calls from only one thread at a time.
 * @param user as passed to `submit`
 * @param status what `run` would return
 * @param error NULL for HGCLUE_OK, and otherwise valid until the callback returns */
typedef void (*hgclue_callback)(void *user, hgclue_status status, const hgclue_error *error);

/** Waits until the outputs of a request are complete, and frees it. Call it exactly once for each handle: in any order,
 * on any thread, also while the worker is in use or after it is destroyed. It does not wait for the request's callback.
 * @param request from `submit`
 * @param error receives the details of a failure; may be NULL
 * @return what `run` would return */
HGCLUE_API hgclue_status hgclue_request_wait(hgclue_request *request, hgclue_error *error);

/** A fixed set of reserved workers of one module, for any number of threads. All pool functions are thread-safe.
 *
 * hgclue_MODULE_pool_create(context, params, max_rows, worker_count, &pool, error)
 *   Creates `worker_count` workers, from 1 to 1024, each with its own queue, and reserves each with `params` and
 *   `max_rows`. Fails as `create` and `reserve` do, and then `*pool` is NULL.
 *
 * hgclue_MODULE_pool_acquire(pool, wait, &worker, error)
 *   Lends an idle worker, which the caller may use for anything but `destroy`. If none is idle, blocks if `wait` is
 *   true, and otherwise succeeds with `*worker` NULL. Rejects a pool of another module. */
typedef struct hgclue_pool hgclue_pool;

/** Returns a worker to its pool. Thread-safe.
 * @param pool the pool that the worker was acquired from
 * @param worker may have requests in flight
 * @param error receives the details of a failure; may be NULL
 * @return HGCLUE_ERROR_ARGUMENT unless `worker` is currently acquired from `pool` */
HGCLUE_API hgclue_status hgclue_pool_release(hgclue_pool *pool, void *worker, hgclue_error *error);

/** Waits until every worker is released, then destroys the workers and the pool. No acquire may be in progress or start
 * later.
 * @param pool may be NULL */
HGCLUE_API void hgclue_pool_destroy(hgclue_pool *pool);

#endif
