/* Maps data values to page coordinates along one axis. */
#ifndef RUN_PLOT_AXIS_H
#define RUN_PLOT_AXIS_H

#include "figure.h"

typedef struct axis {
  double min, max;   /* data values, or their log10 */
  double start, end; /* the page coordinates of `min` and `max` */
  bool is_log, has_integer_ticks;
  double infinity; /* the page coordinate of +infinity */
} axis;

typedef struct tick {
  double position;
  char label[32];
} tick;

constexpr size_t AXIS_MAX_TICKS = 16;

/* Sets the data range of both axes, whose `start` and `end` are given. */
void fit_axes(const figure *fig, axis *x, axis *y);
double axis_get_position(const axis *a, double value);
bool axis_contains(const axis *a, double value);
/* The page length of one unit of a linear axis. */
double axis_get_unit_length(const axis *a);
/* Returns the tick count. */
size_t axis_compute_ticks(const axis *a, tick ticks[AXIS_MAX_TICKS]);

#endif
