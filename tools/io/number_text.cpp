#include "io/number_text.h"

#include <charconv>
#include <cmath>
#include <cstring>
#include <dragonbox-1.1.3/dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>
#include <utility>

namespace {

template <typename Float> const char *parse_float(const char *text, const char *end, char decimal_mark, Float *value) {
  text += end - text > 1 && text[0] == '+' && text[1] != '-';
  const auto result = fast_float::from_chars_advanced(
      text, end, *value, fast_float::parse_options{fast_float::chars_format::general, decimal_mark});
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

/* Lays out significand * 10^exponent. The digits are printed one byte late, which leaves a byte for the point. */
char *print_decimal(char *text, uint64_t significand, int exponent) {
  char *end = io_print_u64(text + 1, significand);
  const int count = static_cast<int>(end - text) - 1, point = count + exponent;
  if (point > 16 || point < -3) {
    text[0] = text[1], text[1] = '.';
    end -= count == 1;
    end[0] = 'e', end[1] = point > 0 ? '+' : '-', end[2] = '0';
    return io_print_u64(end + 2 + (std::abs(point - 1) < 10), std::abs(point - 1));
  }
  if (point <= 0) {
    std::memcpy(text, "0.000", 6);
    return io_print_u64(text + 2 - point, significand);
  }
  std::memset(end, '0', 16);
  for (int i = 0; i < point; i++)
    std::swap(text[i], text[i + 1]);
  text[point] = '.';
  return point < count ? end : text + point;
}

template <typename Float> [[gnu::flatten]] char *print_float(char *text, Float value) {
  *text = '-';
  text += std::signbit(value) && !std::isnan(value);
  if (!std::isfinite(value))
    return static_cast<char *>(std::memcpy(text, std::isnan(value) ? "nan" : "inf", 4)) + 3;
  if (value == 0)
    return io_print_u64(text, 0);
  const auto decimal = jkj::dragonbox::to_decimal(value);
  return print_decimal(text, decimal.significand, decimal.exponent);
}

} // namespace

const char *io_parse_f32(const char *text, const char *end, char decimal_mark, float *value) {
  return parse_float(text, end, decimal_mark, value);
}

const char *io_parse_f64(const char *text, const char *end, char decimal_mark, double *value) {
  return parse_float(text, end, decimal_mark, value);
}

char *io_print_f32(char *text, float value) { return print_float(text, value); }
char *io_print_f64(char *text, double value) { return print_float(text, value); }
char *io_print_u64(char *text, uint64_t value) { return std::to_chars(text, text + 20, value).ptr; }
