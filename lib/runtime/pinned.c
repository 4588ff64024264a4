#include "runtime/pinned.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/arena.h"
#include "runtime/context.h"

constexpr uint64_t MIN_BLOCK_BYTES = 64 << 10;
constexpr size_t BLOCK_ALIGNMENT = 64;

/* A search tree of the allocated blocks of all contexts. Never locked in a forked child. */
static void *registry;
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;

/* Overlapping address ranges compare equal, so that any address finds the block that contains it. */
static int compare_ranges(const void *left, const void *right) {
  const hg_pinned_block *a = left, *b = right;
  return ((uintptr_t)a->memory >= (uintptr_t)b->memory + b->bytes) -
         ((uintptr_t)b->memory >= (uintptr_t)a->memory + a->bytes);
}

/* The caller holds registry_lock. */
static hg_pinned_block *find_block(const void *address) {
  hg_pinned_block **node = tfind(&(hg_pinned_block){(char *)address, 1}, &registry, compare_ranges);
  return node ? *node : nullptr;
}

const hg_pinned_block *hg_find_pinned_block(const hgclue_context *context, const void *memory, uint64_t bytes) {
  pthread_mutex_lock(&registry_lock);
  const hg_pinned_block *block = find_block(memory);
  if (block && (block->context != context || bytes > block->bytes - (uint64_t)((const char *)memory - block->memory)))
    block = nullptr;
  pthread_mutex_unlock(&registry_lock);
  return block;
}

static hgclue_status map_block(hg_pinned_block *block, hgclue_error *error) {
  hgclue_context *context = block->context;
  hg_pinned_cache *cache = &context->pinned;
  pthread_mutex_lock(&cache->lock);
  hgclue_status status = cache->queue ? HGCLUE_OK : hg_create_queue(context, 0, &cache->queue, error);
  pthread_mutex_unlock(&cache->lock);
  HG_TRY(status);
  uint64_t bytes = block->bytes + BLOCK_ALIGNMENT;
  HG_TRY(hg_create_buffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, &block->buffer, error));
  cl_int code;
  block->mapped = clEnqueueMapBuffer(cache->queue, block->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                     nullptr, nullptr, &code);
  HG_TRY(hg_check_cl(error, code, "clEnqueueMapBuffer"));
  block->memory = (char *)block->mapped + -(uintptr_t)block->mapped % BLOCK_ALIGNMENT;
  return HGCLUE_OK;
}

/* Rounds up to one of four sizes per power of two, so that the block also fits slightly larger allocations. */
static uint64_t round_to_size_class(uint64_t bytes) {
  uint64_t step = UINT64_C(1) << (61 - __builtin_clzll(bytes));
  return hg_divide_up(bytes, step) * step;
}

static hgclue_status create_block(hgclue_context *context, uint64_t bytes, hg_pinned_block **created,
                                  hgclue_error *error) {
  HG_SCOPED const hg_float_environment host_environment = hg_reset_float_environment();
  hg_pinned_block *block = malloc(sizeof *block);
  if (!block)
    return hg_fail_memory(error);
  *block = (hg_pinned_block){.bytes = round_to_size_class(bytes), .context = context};
  hgclue_status status;
  if (context->device.shares_memory) {
    block->memory = aligned_alloc(BLOCK_ALIGNMENT, block->bytes);
    status = block->memory ? HGCLUE_OK : hg_fail_memory(error);
  } else {
    if (block->bytes + BLOCK_ALIGNMENT > context->device.max_buffer_bytes)
      block->bytes = bytes;
    status = map_block(block, error);
  }
  if (status == HGCLUE_OK) {
    *created = block;
  } else {
    hg_destroy_blocks(&context->pinned, block);
    /* The cached blocks may hold the memory that a retry needs. */
    hg_trim_pinned_cache(&context->pinned, 0);
  }
  return status;
}

hgclue_status hgclue_pinned_allocate(hgclue_context *context, size_t bytes, void **memory, hgclue_error *error) {
  if (memory)
    *memory = nullptr;
  HG_TRY(HG_CHECK_POINTER(error, context));
  HG_TRY(HG_CHECK_POINTER(error, memory));
  HG_TRY(hg_check_process(error));
  HG_TRY(hg_check_buffer_size(context, bytes, error));
  uint64_t block_bytes = bytes < MIN_BLOCK_BYTES ? MIN_BLOCK_BYTES : bytes;
  hg_pinned_block *block = hg_reuse_block(&context->pinned, block_bytes);
  if (!block)
    HG_TRY(create_block(context, block_bytes, &block, error));
  pthread_mutex_lock(&registry_lock);
  bool registered = tsearch(block, &registry, compare_ranges);
  pthread_mutex_unlock(&registry_lock);
  if (!registered) {
    hg_destroy_blocks(&context->pinned, block);
    return hg_fail_memory(error);
  }
  hg_retain_context(context);
  *memory = block->memory;
  return HGCLUE_OK;
}

void hgclue_pinned_free(void *memory) {
  if (!memory || hg_is_forked())
    return;
  pthread_mutex_lock(&registry_lock);
  hg_pinned_block *block = find_block(memory);
  bool allocated = block && block->memory == memory;
  if (allocated)
    tdelete(block, &registry, compare_ranges);
  pthread_mutex_unlock(&registry_lock);
  if (!allocated)
    return;
  hgclue_context *context = block->context;
  hg_cache_block(&context->pinned, block);
  hgclue_context_destroy(context);
}
