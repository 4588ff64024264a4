/* datetime64 values, which are read as text. */
#include "io/numpy/numpy.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdcountof.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A tick is `seconds` / `divisor` seconds long. */
static const struct npy_time_unit {
  const char *suffix, *format;
  int64_t seconds, divisor;
  int decimal_count;
} units[] = {{"8[D]", "%04Y-%m-%d", 86400, 1},
             {"8[h]", "%04Y-%m-%dT%H", 3600, 1},
             {"8[m]", "%04Y-%m-%dT%R", 60, 1},
             {"8[s]", "%04Y-%m-%dT%T", 1, 1},
             {"8[ms]", "%04Y-%m-%dT%T.", 1, 1000, 3},
             {"8[us]", "%04Y-%m-%dT%T.", 1, 1000000, 6},
             {"8[ns]", "%04Y-%m-%dT%T.", 1, 1000000000, 9}};

const struct npy_time_unit *npy_find_time_unit(const char *suffix) {
  for (size_t i = 0; i < countof(units); i++)
    if (strcmp(suffix, units[i].suffix) == 0)
      return &units[i];
  return nullptr;
}

size_t npy_print_datetime(int64_t value, const struct npy_time_unit *unit, char text[NPY_DATETIME_BYTES]) {
  const int64_t remainder = value % unit->divisor, fraction = remainder + (remainder < 0 ? unit->divisor : 0);
  time_t seconds;
  struct tm date;
  if (value == INT64_MIN || ckd_mul(&seconds, value / unit->divisor - (remainder < 0), unit->seconds) ||
      !gmtime_r(&seconds, &date))
    return (size_t)sprintf(text, value == INT64_MIN ? "NaT" : "%" PRId64, value);
  const size_t size = strftime(text, NPY_DATETIME_BYTES, unit->format, &date);
  return size + (size_t)sprintf(text + size, "%.*" PRId64, unit->decimal_count, fraction);
}
