/** @file
 * Converts the C library's statuses to exceptions. */
#ifndef HGCLUE_CPP_ERROR_HPP
#define HGCLUE_CPP_ERROR_HPP

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "../error.h"
#include "../shared/types.h"

namespace hgclue {

/** The failure of a call. `what()` is the library's message. Immutable, so threads may share it. */
class Error : public std::runtime_error {
public:
  /** Copies `error`, which a failed C call has filled. */
  explicit Error(const hgclue_error &error) : runtime_error(error.message), details(error) {}

  /** Creates an error with `status` and `message`, and with no row or column. */
  Error(hgclue_status status, const std::string &message)
      : runtime_error(message), details{status, HGCLUE_NONE, {}, {}, 0} {}

  /** Returns the kind of failure, which is never HGCLUE_OK. */
  [[nodiscard]] hgclue_status get_status() const noexcept { return details.status; }

  /** Returns the first invalid row of an HGCLUE_ERROR_INPUT, else HGCLUE_NONE. */
  [[nodiscard]] uint32_t get_row() const noexcept { return details.row; }

  /** Returns the invalid column of that row, else an empty string. It is valid as long as this object. */
  [[nodiscard]] std::string_view get_column() const noexcept { return details.column; }

private:
  hgclue_error details;
};

/** Calls the C `function` with `arguments` and its final `hgclue_error *`, and throws Error if it fails. Ownership and
 * thread safety are those of `function`. */
template <class... Arguments> void call_checked(auto function, Arguments &&...arguments) {
  hgclue_error error;
  if (function(std::forward<Arguments>(arguments)..., &error) != HGCLUE_OK)
    throw Error(error);
}

} // namespace hgclue

#endif
