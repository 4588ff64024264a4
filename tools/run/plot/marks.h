/* Draws the data points of a figure. */
#ifndef RUN_PLOT_MARKS_H
#define RUN_PLOT_MARKS_H

#include <cairo.h>

#include "axis.h"

void set_group_colour(cairo_t *cr, int32_t group);
void draw_dot(cairo_t *cr, double x, double y, double radius);
void draw_cross(cairo_t *cr, double x, double y, double radius);
size_t count_visible_points(const figure *fig, const axis *x, const axis *y);
void draw_points(cairo_t *cr, const figure *fig, const axis *x, const axis *y);

#endif
