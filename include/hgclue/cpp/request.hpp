/** @file
 * The completion of an asynchronous call: a request or a callback. */
#ifndef HGCLUE_CPP_REQUEST_HPP
#define HGCLUE_CPP_REQUEST_HPP

#include <expected>
#include <functional>
#include <memory>
#include <utility>

#include "../host.h"
#include "error.hpp"

namespace hgclue {

/** Receives the summary of a call, or the Error that `run` would throw. It runs on the worker's callback thread, as an
 * hgclue_callback does. If it throws, the program terminates. */
template <class Summary> using Callback = std::move_only_function<void(std::expected<Summary, Error>)>;

/** A call in flight. It may outlive its worker and move between threads, but is for one thread at a time. Destroying it
 * waits for the call and discards any error, so declare it after the columns. */
template <class Summary> class [[nodiscard]] Request {
public:
  /** Waits until the outputs are complete, then returns or throws what `run` would. May be called again, unless the
   * request was moved from. */
  Summary wait() {
    state->complete();
    if (state->status != HGCLUE_OK)
      throw Error(state->error);
    return state->summary;
  }

private:
  template <class, class...> friend class Worker;

  /* On the heap, because the library holds the address of `summary`. */
  struct State {
    ~State() { complete(); }

    void complete() noexcept {
      if (handle)
        status = hgclue_request_wait(std::exchange(handle, nullptr), &error);
    }

    hgclue_request *handle = nullptr;
    hgclue_status status = HGCLUE_OK;
    Summary summary{};
    hgclue_error error{};
  };

  Request() = default;

  std::unique_ptr<State> state = std::make_unique<State>();
};

namespace detail {

/* The `user` argument of a submit with a callback. */
template <class Summary> struct Completion {
  static void invoke(void *user, hgclue_status status, const hgclue_error *error) noexcept {
    const std::unique_ptr<Completion> completion(static_cast<Completion *>(user));
    if (status == HGCLUE_OK)
      completion->callback(completion->summary);
    else
      completion->callback(std::unexpected(Error(*error)));
  }

  Callback<Summary> callback;
  Summary summary{};
};

} // namespace detail
} // namespace hgclue

#endif
