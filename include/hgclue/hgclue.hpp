/** @file
 * The C++23 interface to every module. It is header-only. docs/cpp.md describes it. */
#ifndef HGCLUE_HGCLUE_HPP
#define HGCLUE_HGCLUE_HPP

#if __cplusplus <= 202002L
#error "<hgclue/hgclue.hpp> requires C++23: compile with -std=c++23, or include the C headers"
#else
#include "cpp/chain.hpp"
#include "cpp/clue.hpp"
#include "cpp/hcal.hpp"
#include "cpp/layer.hpp"
#include "cpp/pinned.hpp"
#include "cpp/pixel.hpp"
#include "cpp/pool.hpp"
#include "cpp/strip.hpp"
#include "cpp/trackster.hpp"
#endif

#endif
