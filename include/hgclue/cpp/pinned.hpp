/** @file
 * Containers in pinned host memory. */
#ifndef HGCLUE_CPP_PINNED_HPP
#define HGCLUE_CPP_PINNED_HPP

#include <cstdint>
#include <new>
#include <type_traits>
#include <vector>

#include "../host.h"
#include "context.hpp"

namespace hgclue {

/** A standard allocator over hgclue_pinned_allocate. It keeps its context alive. Thread-safe. */
template <class T> class PinnedAllocator {
public:
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  /** Allocates for the workers of `context`. */
  PinnedAllocator(const Context &context) noexcept : owner(context) {}

  /** Allocates in the context of `other`. */
  template <class U> PinnedAllocator(const PinnedAllocator<U> &other) noexcept : owner(other.owner) {}

  /** Returns uninitialized memory for `count` elements, which the caller deallocates. Throws Error as
   * hgclue_pinned_allocate fails, and std::bad_array_new_length if the size overflows. */
  [[nodiscard]] T *allocate(size_t count) const {
    static_assert(alignof(T) <= 64);
    if (count > SIZE_MAX / sizeof(T))
      throw std::bad_array_new_length();
    void *memory = nullptr;
    call_checked(hgclue_pinned_allocate, owner.get(), count * sizeof(T), &memory);
    return static_cast<T *>(memory);
  }

  /** Frees `memory`, which no request in flight may use. */
  void deallocate(T *memory, size_t) const noexcept { hgclue_pinned_free(memory); }

  /** Returns whether `other` has the same context. */
  template <class U> bool operator==(const PinnedAllocator<U> &other) const noexcept {
    return owner.get() == other.owner.get();
  }

private:
  template <class> friend class PinnedAllocator;
  Context owner;
};

/** A vector in pinned memory, as in `PinnedVector<float> x(hit_count, context)`. */
template <class T> using PinnedVector = std::vector<T, PinnedAllocator<T>>;

} // namespace hgclue

#endif
