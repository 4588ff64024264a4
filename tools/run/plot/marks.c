#include "marks.h"

#include <math.h>
#include <stdcountof.h>

void set_group_colour(cairo_t *cr, int32_t group) {
  /* No colour resembles the grey. The count is prime, so that clusters numbered along a lattice still differ. */
  static const uint32_t palette[] = {0x1f6fd0, 0xf28500, 0x1fa02c, 0xdc2428, 0x8f4fd1, 0x00b4c8, 0xe85cc0,
                                     0x96562c, 0xb4b400, 0x14338c, 0x00806b, 0xa3105f, 0x6fd03c};
  uint32_t rgb = group < 0 ? 0xb9b9b9 : palette[(size_t)group % countof(palette)];
  cairo_set_source_rgb(cr, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

void draw_dot(cairo_t *cr, double x, double y, double radius) {
  if (radius > 1)
    cairo_arc(cr, x, y, radius, 0, 2 * M_PI);
  else /* looks the same at this size, and cairo fills it much faster */
    cairo_rectangle(cr, x - radius, y - radius, 2 * radius, 2 * radius);
  cairo_fill(cr);
}

void draw_cross(cairo_t *cr, double x, double y, double radius) {
  cairo_set_source_rgb(cr, 0, 0, 0);
  cairo_set_line_width(cr, fmin(1.3, radius / 3.5));
  cairo_move_to(cr, x - radius, y);
  cairo_line_to(cr, x + radius, y);
  cairo_move_to(cr, x, y - radius);
  cairo_line_to(cr, x, y + radius);
  cairo_stroke(cr);
}

static bool is_visible(const figure_point *point, const axis *x, const axis *y) {
  return axis_contains(x, point->x) && axis_contains(y, point->y);
}

size_t count_visible_points(const figure *fig, const axis *x, const axis *y) {
  size_t count = 0;
  for (size_t i = 0; i < fig->point_count; i++)
    count += is_visible(&fig->points[i], x, y);
  return count;
}

/* Cairo's coordinates are fixed-point, so a point far outside the plot area is clamped into the clipped margin. */
static double get_clamped_position(const axis *a, double value) {
  return fmax(-1e4, fmin(1e4, axis_get_position(a, value)));
}

static void draw_point(cairo_t *cr, const figure *fig, const figure_point *point, const axis *x, const axis *y,
                       double radius) {
  double left = get_clamped_position(x, point->x), top = get_clamped_position(y, point->y);
  double width = fmin(1e4, fmax(1.5, axis_get_unit_length(x))), height = fmin(1e4, fmax(1.5, axis_get_unit_length(y)));
  set_group_colour(cr, point->group);
  if (fig->style == FIGURE_CELLS || fig->style == FIGURE_BARS) {
    if (fig->style == FIGURE_CELLS)
      cairo_rectangle(cr, left - width / 2, top - height / 2, width, height);
    else
      cairo_rectangle(cr, left - width / 2, top, width, get_clamped_position(y, 0) - top);
    cairo_fill(cr);
    return;
  }
  const float *offset = point->half_line;
  if (offset[0] != 0 || offset[1] != 0) {
    cairo_set_line_width(cr, 1.2);
    cairo_move_to(cr, get_clamped_position(x, point->x - offset[0]), get_clamped_position(y, point->y - offset[1]));
    cairo_line_to(cr, get_clamped_position(x, point->x + offset[0]), get_clamped_position(y, point->y + offset[1]));
    cairo_stroke(cr);
    return;
  }
  if (fig->style == FIGURE_LINES && point > fig->points && point[-1].group == point->group) {
    cairo_set_line_width(cr, 1.5);
    cairo_move_to(cr, get_clamped_position(x, point[-1].x), get_clamped_position(y, point[-1].y));
    cairo_line_to(cr, left, top);
    cairo_stroke(cr);
  }
  draw_dot(cr, left, top, point->scale > 0 ? point->scale * radius : radius);
}

void draw_points(cairo_t *cr, const figure *fig, const axis *x, const axis *y) {
  const figure_point *end = fig->points + fig->point_count;
  double radius = fmax(fig->same_scale ? 0.6 : 1, fmin(4, 150 / sqrt((double)count_visible_points(fig, x, y) + 1)));
  for (int coloured = 0; coloured < 2; coloured++)
    for (const figure_point *point = fig->points; point < end; point++)
      if ((point->group >= 0) == coloured && (fig->style != FIGURE_DOTS || is_visible(point, x, y)))
        draw_point(cr, fig, point, x, y, radius);

  size_t marked_count = 0;
  for (const figure_point *point = fig->points; point < end; point++)
    marked_count += point->is_marked && is_visible(point, x, y);
  double cross_radius = fmax(1.2 * radius, fmin(6, 110 / sqrt((double)marked_count + 1)));
  for (const figure_point *point = fig->points; point < end; point++)
    if (point->is_marked && is_visible(point, x, y))
      draw_cross(cr, axis_get_position(x, point->x), axis_get_position(y, point->y), cross_radius);
}
