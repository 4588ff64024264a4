#include "axis.h"

#include <math.h>
#include <stdio.h>

static double apply_scale(const axis *a, double value) { return a->is_log ? log10(value) : value; }

static void include_value(axis *a, double value) {
  value = apply_scale(a, value);
  if (isfinite(value)) {
    a->min = fmin(a->min, value);
    a->max = fmax(a->max, value);
  }
}

static void add_margin(axis *a, double margin) {
  a->min -= margin;
  a->max += margin;
}

static void finalise_range(axis *a, figure_range requested, double min_margin) {
  if (requested.min < requested.max) {
    a->min = apply_scale(a, requested.min);
    a->max = apply_scale(a, requested.max);
    return;
  }
  if (a->min > a->max)
    a->min = a->max = 0;
  double span = a->max - a->min;
  add_margin(a, fmax(min_margin, span > 0 ? 0.04 * span : fmax(1, 1e-3 * fabs(a->min))));
}

static void set_unit_length(axis *a, double unit) {
  add_margin(a, (fabs(a->end - a->start) / unit - (a->max - a->min)) / 2);
}

void fit_axes(const figure *fig, axis *x, axis *y) {
  x->min = y->min = INFINITY;
  x->max = y->max = -INFINITY;
  x->is_log = fig->log_x;
  x->has_integer_ticks = fig->style != FIGURE_DOTS;
  y->has_integer_ticks = fig->style == FIGURE_CELLS;
  for (const figure_point *point = fig->points; point < fig->points + fig->point_count; point++) {
    include_value(x, point->x);
    include_value(y, point->y);
  }
  for (const figure_guide *guide = fig->guides; guide < fig->guides + fig->guide_count; guide++)
    include_value(guide->is_vertical ? x : y, guide->value);
  if (fig->style == FIGURE_BARS || fig->infinity_label)
    include_value(y, 0);
  finalise_range(x, fig->x, fig->style == FIGURE_CELLS || fig->style == FIGURE_BARS);
  finalise_range(y, fig->y, fig->style == FIGURE_CELLS);

  /* Both axes get the same scale, unless that leaves most of the plot area empty. */
  double max_unit = fmax(axis_get_unit_length(x), axis_get_unit_length(y)),
         min_unit = fmin(axis_get_unit_length(x), axis_get_unit_length(y));
  if (fig->same_scale && fig->x.min == fig->x.max && max_unit < 2.5 * min_unit) {
    set_unit_length(x, min_unit);
    set_unit_length(y, min_unit);
  }
}

static double map_to_page(const axis *a, double scaled_value) {
  return a->start + (scaled_value - a->min) / (a->max - a->min) * (a->end - a->start);
}

double axis_get_position(const axis *a, double value) {
  return isinf(value) ? a->infinity : map_to_page(a, apply_scale(a, value));
}

bool axis_contains(const axis *a, double value) {
  return isinf(value) || (apply_scale(a, value) >= a->min && apply_scale(a, value) <= a->max);
}

double axis_get_unit_length(const axis *a) { return fabs(a->end - a->start) / (a->max - a->min); }

/* Rounds `min_step` up to 1, 2 or 5 times a power of ten. */
static double round_step(double min_step) {
  double power = pow(10, floor(log10(min_step))), ratio = min_step / power;
  return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

/* 1, 2, 5, 10, 20 and so on, for a logarithmic axis of few decades. */
static size_t compute_log_ticks(const axis *a, tick ticks[AXIS_MAX_TICKS]) {
  static const double steps[] = {1, 2, 5};
  size_t count = 0;
  for (int decade = (int)floor(a->min); decade <= (int)floor(a->max); decade++)
    for (int i = 0; i < 3; i++) {
      double value = steps[i] * pow(10, decade);
      if (!axis_contains(a, value))
        continue;
      ticks[count].position = axis_get_position(a, value);
      snprintf(ticks[count++].label, sizeof ticks->label, "%g", value);
    }
  return count;
}

size_t axis_compute_ticks(const axis *a, tick ticks[AXIS_MAX_TICKS]) {
  if (a->is_log && a->max - a->min < 4)
    return compute_log_ticks(a, ticks);
  double step = round_step((a->max - a->min) / 10);
  if (a->is_log || a->has_integer_ticks)
    step = fmax(step, 1);
  double first = ceil(a->min / step), max_magnitude = fmax(fabs(a->min), fabs(a->max));
  int digits = a->is_log ? 6 : (int)fmin(15, fmax(6, ceil(log10(max_magnitude / step)) + 1));
  size_t count = 0;
  for (; count < AXIS_MAX_TICKS && (first + (double)count) * step <= a->max; count++) {
    double value = (first + (double)count) * step;
    ticks[count].position = map_to_page(a, value);
    snprintf(ticks[count].label, sizeof ticks[count].label, "%.*g", digits, a->is_log ? pow(10, value) : value);
  }
  return count;
}
