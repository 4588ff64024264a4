/** @file
 * Owners of the C library's objects: contexts, conditions, collections and OpenCL events. */
#ifndef HGCLUE_CPP_CONTEXT_HPP
#define HGCLUE_CPP_CONTEXT_HPP

#include <algorithm>
#include <memory>
#include <vector>

#include "../view.h"
#include "error.hpp"
#include "params.hpp"

namespace hgclue {
namespace detail {

template <auto destroy> struct Deleter {
  void operator()(auto *handle) const noexcept { destroy(handle); }
};

/* Calls `create(arguments..., &handle, &error)`, and returns the owner of the handle. */
template <class Handle, auto destroy> auto create_owner(auto create, const auto &...arguments) {
  Handle *handle = nullptr;
  call_checked(create, arguments..., &handle);
  return std::unique_ptr<Handle, Deleter<destroy>>(handle);
}

} // namespace detail

/** Owns an OpenCL event. */
using Event = std::unique_ptr<std::remove_pointer_t<cl_event>, detail::Deleter<clReleaseEvent>>;

/** Owns a collection. Pass `std::out_ptr(collection)` to a table's `T_create`, through call_checked. */
using Collection = std::unique_ptr<hgclue_collection, detail::Deleter<hgclue_collection_destroy>>;

/** An hgclue_context_params that starts with the defaults. */
using ContextParams = Params<hgclue_context_params, hgclue_context_params_init>;

/** Returns the devices of all OpenCL drivers. Throws Error if there is none. Thread-safe, except that it can call
 * setenv. */
[[nodiscard]] inline std::vector<hgclue_device_info> list_devices() {
  size_t count = 0;
  call_checked(hgclue_list_devices, nullptr, 0, &count);
  std::vector<hgclue_device_info> devices(count);
  call_checked(hgclue_list_devices, devices.data(), devices.size(), &count);
  devices.resize(std::min(count, devices.size()));
  return devices;
}

/** A device and its compiled programs. Copies share one hgclue_context, and any number of threads may use it. Objects
 * that are created from a context keep it alive. */
class Context {
public:
  /** Opens the default device. Throws Error as hgclue_context_create fails. */
  Context() : Context(ContextParams()) {}

  /** Opens the device that `params` selects, and copies `params`. Throws Error as hgclue_context_create fails. */
  explicit Context(const ContextParams &params)
      : handle(detail::create_owner<hgclue_context, hgclue_context_destroy>(hgclue_context_create, &params)) {}

  /** Shares the device of `other`. A move copies too, so a context is never empty. */
  Context(const Context &other) = default;

  /** As the copy constructor. */
  Context &operator=(const Context &other) = default;

  /** Returns the C object, and keeps ownership. */
  [[nodiscard]] hgclue_context *get() const noexcept { return handle.get(); }

  /** Returns the device's properties, which are valid as long as the context. */
  [[nodiscard]] const hgclue_device_info &get_device() const noexcept { return *hgclue_context_device(get()); }

private:
  std::shared_ptr<hgclue_context> handle;
};

/** An immutable calibration on a device. Copies share one C object, and any number of threads may use it. */
template <class Calibration> class Conditions {
public:
  /** Uploads a copy of `calibration` to `context`, which the workers that use it must share. Throws Error for a missing
   * array, an invalid length or an invalid value. */
  Conditions(const Calibration &calibration, const Context &context) {
    const auto arrays = calibration.bind_columns();
    handle = detail::create_owner<Handle, Calibration::destroy>(Calibration::create, context.get(), &arrays);
  }

  /** Returns the C object, and keeps ownership. */
  [[nodiscard]] const auto *get() const noexcept { return handle.get(); }

private:
  using Handle = Calibration::Handle;
  std::shared_ptr<Handle> handle;
};

} // namespace hgclue

#endif
