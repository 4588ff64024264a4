/** @file
 * Host columns as spans, and the checks of their lengths. */
#ifndef HGCLUE_CPP_COLUMN_HPP
#define HGCLUE_CPP_COLUMN_HPP

#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>

#include "error.hpp"

namespace hgclue {

/** A std::span that may be absent, and is by default. It owns nothing. An empty range is present, with 0 rows. */
template <class T> class Column : public std::span<T> {
public:
  /** Creates an absent column. */
  Column() = default;

  /** Refers to `range`: a span, or a vector, array or other contiguous range of `T` that is not a temporary. */
  template <std::ranges::borrowed_range Range>
    requires(std::constructible_from<std::span<T>, Range> && !std::same_as<std::remove_cvref_t<Range>, Column>)
  Column(Range &&range) : std::span<T>(range), has_range(true) {
    if constexpr (requires { range.is_present(); })
      has_range = range.is_present();
  }

  /** Returns whether the column refers to a range. */
  [[nodiscard]] bool is_present() const noexcept { return has_range; }

private:
  bool has_range = false;
};

namespace detail {

/* Copies the addresses of columns to a C struct, and throws Error for a length that would let the library access memory
 * outside a column. Bind the inputs first: the first one sets the row count. */
class Binder {
public:
  /* A member with a column for each axis may have only the first `dimensions`. */
  explicit Binder(size_t dimensions = SIZE_MAX) : axis_count(dimensions) {}

  [[nodiscard]] uint32_t get_row_count() const { return row_count; }

  template <class T> void bind_input(const std::string &name, Column<const T> column, const T *&pointer) {
    if (column.is_present() && first_name.empty()) {
      row_count = convert_count(name, column.size());
      first_name = name;
    }
    pointer = check_length(name, column, row_count, "as many as " + first_name);
  }

  /* `reason` explains the required `length` in the message. */
  template <class T>
  static T *check_length(const std::string &name, Column<T> column, size_t length, const std::string &reason) {
    if (column.is_present() && column.size() != length)
      throw Error(HGCLUE_ERROR_ARGUMENT,
                  describe_length(name, column.size()) + ", and requires " + std::to_string(length) + ", " + reason);
    return column.data();
  }

  template <class T> static void bind_output(const std::string &name, Column<T> column, T *&pointer, size_t capacity) {
    if (column.is_present() && column.size() < capacity)
      throw Error(HGCLUE_ERROR_ARGUMENT,
                  describe_length(name, column.size()) + ", and requires a capacity of " + std::to_string(capacity));
    pointer = column.data();
  }

  void bind_inputs(const auto &table, auto &pointers) {
    visit_table(table, pointers, [this](auto &&...arguments) { bind_input(arguments...); });
  }

  void bind_outputs(const auto &table, auto &pointers, size_t capacity) const {
    visit_table(table, pointers, [capacity](auto &&...arguments) { bind_output(arguments..., capacity); });
  }

  void bind_outputs(const auto &table, auto &pointers) const { bind_outputs(table, pointers, row_count); }

  /* Sets `event_offsets` and `event_count` of `arrays`. Returns the length of an output of offsets. */
  static size_t bind_events(Column<const uint32_t> event_offsets, auto &arrays) {
    if (!event_offsets.is_present())
      return 2;
    if (event_offsets.size() < 2)
      throw Error(HGCLUE_ERROR_ARGUMENT, describe_length("event_offsets", event_offsets.size()) +
                                             ", and requires one for each event and one more");
    arrays.event_count = convert_count("event_offsets", event_offsets.size() - 1);
    arrays.event_offsets = event_offsets.data();
    return event_offsets.size();
  }

  static uint32_t convert_count(const std::string &name, size_t count) {
    if (count > UINT32_MAX)
      throw Error(HGCLUE_ERROR_TOO_LARGE, describe_length(name, count) + ", which is more than a 32-bit count");
    return static_cast<uint32_t>(count);
  }

private:
  static std::string describe_length(const std::string &name, size_t length) {
    return name + " has " + std::to_string(length) + (length == 1 ? " row" : " rows");
  }

  void visit_table(const auto &table, auto &pointers, auto bind_column) const {
    table.visit_members(pointers, [&]<class Member>(const char *name, const Member &member, auto &member_pointers) {
      if constexpr (std::is_array_v<Member>) {
        for (size_t axis = 0; axis < std::size(member); axis++) {
          if (!member[axis].is_present())
            continue;
          const std::string label = name + std::to_string(axis + 1);
          if (axis >= axis_count)
            throw Error(HGCLUE_ERROR_ARGUMENT, label + " is given, but dimensions is " + std::to_string(axis_count));
          bind_column(label, member[axis], member_pointers[axis]);
        }
      } else if (member.is_present()) {
        bind_column(name, member, member_pointers);
      }
    });
  }

  size_t axis_count;
  uint32_t row_count = 0;
  std::string first_name;
};

} // namespace detail
} // namespace hgclue

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarators */
#define HGCLUE_CPP_INPUT(type, name, extent) Column<const type> name extent = {};
#define HGCLUE_CPP_OUTPUT(type, name, extent) Column<type> name extent = {};
#define HGCLUE_CPP_VISIT(type, name, extent) visitor(#name, name, pointers.name);

/** Declares the struct `Name`, with a Column for each entry of the C list `COLUMNS`. `MEMBER` is HGCLUE_CPP_INPUT or
 * HGCLUE_CPP_OUTPUT. */
#define HGCLUE_CPP_TABLE(Name, COLUMNS, MEMBER)                                                                        \
  struct Name {                                                                                                        \
    COLUMNS(MEMBER)                                                                                                    \
    void visit_members(auto &pointers, auto visitor) const { COLUMNS(HGCLUE_CPP_VISIT) }                               \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
