/** @file
 * Parameter structs that are initialized on construction. */
#ifndef HGCLUE_CPP_PARAMS_HPP
#define HGCLUE_CPP_PARAMS_HPP

#include <type_traits>

#include "error.hpp"

namespace hgclue {

/** The C parameter struct `Struct`, with the same fields. It does not own what its pointers refer to. */
template <class Struct, auto initialize, auto load_preset = nullptr> struct Params : Struct {
  /** Sets every field to its default. */
  Params() noexcept : Struct() { initialize(this); }

  /** Copies `params`, which its C function has initialized. */
  explicit Params(const Struct &params) noexcept : Struct(params) {}

  /** Sets every field to the values of the module's `preset`. Throws Error for an unknown name. */
  explicit Params(const std::string &preset)
    requires(!std::is_null_pointer_v<decltype(load_preset)>)
      : Struct() {
    call_checked(load_preset, this, preset.c_str());
  }
};

} // namespace hgclue

#endif
