/** @file
 * The worker of every module. */
#ifndef HGCLUE_CPP_WORKER_HPP
#define HGCLUE_CPP_WORKER_HPP

#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <utility>

#include "column.hpp"
#include "context.hpp"
#include "request.hpp"

namespace hgclue {

/** A queue, fixed parameters, kernels and scratch memory. It can be moved, is for one thread at a time, and stays
 * usable after an Error. Destroying it waits for its requests and callbacks, unless it belongs to a Pool.
 *
 * `Conditions` is the calibration that each call of a strip or HCAL worker takes first. The other modules have none. */
template <class Module, class... Conditions> class Worker {
public:
  using Params = Module::Params;
  using Arrays = Module::Arrays;
  using Views = Module::Views;
  using Summary = Module::Summary;

  /** Compiles the kernels and allocates scratch memory. Throws Error as the module's `create` and `reserve` fail.
   * @param params copied, with what they point to
   * @param context kept alive. The default is a new context on the default device
   * @param max_rows the largest event of `enqueue`. `run` and `submit` accept larger ones
   * @param queue an in-order queue of the context's device, which is retained; nullptr creates one */
  explicit Worker(const Params &params, const Context &context = {}, uint32_t max_rows = 0,
                  cl_command_queue queue = nullptr)
      : reserved_params(params),
        handle(detail::create_owner<Handle, Module::destroy>(Module::create, context.get(), queue)) {
    call_checked(Module::reserve, get(), &params, max_rows);
  }

  /** Processes `arrays`, and returns the summary. The columns are not accessed after the return. Throws Error if the
   * inputs differ in length, if an output is too short, and as the module's `run` fails. */
  template <class Call = Arrays> Summary run(const Conditions &...conditions, const Call &arrays) {
    const auto pointers = arrays.bind_columns(reserved_params);
    Summary summary{};
    call_checked(Call::run, get(), conditions.get()..., &pointers, &summary);
    return summary;
  }

  /** Starts `run`. The columns of `arrays` belong to the library until the request has waited. Throws Error for an
   * invalid argument; the request reports invalid data. */
  template <class Call = Arrays> Request<Summary> submit(const Conditions &...conditions, const Call &arrays) {
    const auto pointers = arrays.bind_columns(reserved_params);
    Request<Summary> request;
    auto &state = *request.state;
    call_checked(Call::submit, get(), conditions.get()..., &pointers, &state.summary, nullptr, nullptr, &state.handle);
    return request;
  }

  /** Starts `run`, and calls `callback` once when the outputs are complete. Until then the columns of `arrays` belong
   * to the library. Throws Error for an invalid argument, and then does not call `callback`. */
  template <class Call = Arrays>
  void submit(const Conditions &...conditions, const Call &arrays, Callback<Summary> callback) {
    if (!callback)
      throw Error(HGCLUE_ERROR_ARGUMENT, "callback is empty");
    const auto pointers = arrays.bind_columns(reserved_params);
    auto completion = std::make_unique<detail::Completion<Summary>>(std::move(callback));
    call_checked(Call::submit, get(), conditions.get()..., &pointers, &completion->summary,
                 detail::Completion<Summary>::invoke, completion.get(), nullptr);
    std::ignore = completion.release(); /* `invoke` owns it, and may have deleted it. */
  }

  /** Enqueues one call on the device columns `views`, after the events of `wait_list`, and returns its event. Does not
   * compile or wait. Throws Error as the module's `enqueue` fails; invalid data is reported in the summary. */
  Event enqueue(const Conditions &...conditions, const Views &views, std::span<const cl_event> wait_list = {}) {
    cl_event done = nullptr;
    call_checked(Module::enqueue, get(), conditions.get()..., &views,
                 detail::Binder::convert_count("wait_list", wait_list.size()),
                 wait_list.empty() ? nullptr : wait_list.data(), &done);
    return Event(done);
  }

  /** Throws Error if `summary`, a host copy of that of an `enqueue`, reports invalid data. Thread-safe. */
  static void check_summary(const Summary &summary) { call_checked(Module::check, &summary); }

  /** Returns the worker's queue, and keeps ownership. */
  [[nodiscard]] cl_command_queue get_queue() const noexcept { return Module::get_queue(get()); }

  /** Returns the C object, and keeps ownership. Do not reserve it with other parameters: the required lengths of
   * columns are computed from those of the constructor. */
  [[nodiscard]] Module::Handle *get() const noexcept { return handle.get(); }

private:
  template <class> friend class Pool;
  using Functions = Module;
  using Handle = Module::Handle;
  using Owner = std::unique_ptr<Handle, std::function<void(Handle *)>>;

  Worker(Owner &&owner, const Params &params) : reserved_params(params), handle(std::move(owner)) {}

  Params reserved_params; /* Its pointers are never dereferenced. */
  Owner handle;
};

} // namespace hgclue

/** The members of a Worker's `Module` that have the same C names in every module. */
#define HGCLUE_CPP_MODULE(prefix)                                                                                      \
  using Handle = prefix;                                                                                               \
  using Views = prefix##_views;                                                                                        \
  using Summary = prefix##_summary;                                                                                    \
  static constexpr auto create = prefix##_create;                                                                      \
  static constexpr auto destroy = prefix##_destroy;                                                                    \
  static constexpr auto get_queue = prefix##_queue;                                                                    \
  static constexpr auto reserve = prefix##_reserve;                                                                    \
  static constexpr auto enqueue = prefix##_enqueue;                                                                    \
  static constexpr auto check = prefix##_check;                                                                        \
  static constexpr auto create_pool = prefix##_pool_create;                                                            \
  static constexpr auto acquire = prefix##_pool_acquire

#endif
