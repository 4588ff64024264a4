/* The plug-in's entry point: draws the grid, labels and legend, and writes the file. */
#include <cairo-svg.h>
#include <math.h>

#include "marks.h"

constexpr int PAGE_WIDTH = 900;
constexpr int LEFT = 90;
constexpr int RIGHT = 870;
constexpr int TOP = 75;
constexpr int BOTTOM_MARGIN = 110;
constexpr int PANEL_GAP = 34;
constexpr int INFINITY_BAND = 30;
constexpr int PIXELS_PER_UNIT = 2;

/* An SVG embeds more points than this as an image, because viewers are slow with so many shapes. */
constexpr size_t MAX_VECTOR_POINTS = 20000;

/* One panel of the page. */
typedef struct page {
  cairo_t *cr;
  const figure *fig;
  axis x, y;
  double top, bottom; /* of the panel */
  double height;      /* of the page */
} page;

static double measure_text_width(cairo_t *cr, const char *text) {
  cairo_text_extents_t extents;
  cairo_text_extents(cr, text, &extents);
  return extents.x_advance;
}

/* `align` is 0 for text that starts at x, 1 for text that ends there. Long text shrinks to `max_width`. */
static double draw_text(cairo_t *cr, const char *text, double x, double y, double size, double align,
                        double max_width) {
  cairo_set_source_rgb(cr, 0.1, 0.1, 0.1);
  cairo_set_font_size(cr, size);
  cairo_set_font_size(cr, size * fmin(1, max_width / fmax(1, measure_text_width(cr, text))));
  double width = measure_text_width(cr, text);
  cairo_move_to(cr, x - align * width, y);
  cairo_show_text(cr, text);
  cairo_new_path(cr);
  return width;
}

static void draw_line(const page *p, bool is_vertical, double position, double grey) {
  cairo_set_source_rgb(p->cr, grey, grey, grey);
  cairo_set_line_width(p->cr, 1);
  cairo_move_to(p->cr, is_vertical ? position : LEFT, is_vertical ? p->top : position);
  cairo_line_to(p->cr, is_vertical ? position : RIGHT, is_vertical ? p->bottom : position);
  cairo_stroke(p->cr);
}

static void draw_grid(const page *p) {
  tick ticks[AXIS_MAX_TICKS];
  for (size_t i = 0, count = axis_compute_ticks(&p->x, ticks); i < count; i++) {
    draw_line(p, true, ticks[i].position, 0.93);
    draw_text(p->cr, ticks[i].label, ticks[i].position, p->bottom + 19, 13, 0.5, 72);
  }
  for (size_t i = 0, count = axis_compute_ticks(&p->y, ticks); i < count; i++) {
    draw_line(p, false, ticks[i].position, 0.93);
    draw_text(p->cr, ticks[i].label, LEFT - 7, ticks[i].position + 4.5, 13, 1, 52);
  }
  if (p->fig->infinity_label) {
    draw_line(p, false, p->y.end, 0.6);
    draw_text(p->cr, p->fig->infinity_label, LEFT - 7, p->y.infinity + 4.5, 13, 1, 75);
  }
}

static void draw_guides(const page *p) {
  for (size_t i = 0; i < p->fig->guide_count; i++) {
    const figure_guide *guide = &p->fig->guides[i];
    const axis *guide_axis = guide->is_vertical ? &p->x : &p->y;
    if (!axis_contains(guide_axis, guide->value))
      continue;
    double position = axis_get_position(guide_axis, guide->value);
    cairo_set_dash(p->cr, (const double[]){6, 4}, 2, 0);
    draw_line(p, guide->is_vertical, position, 0.15);
    cairo_set_dash(p->cr, nullptr, 0, 0);
    bool flipped = position > (LEFT + RIGHT) / 2.0;
    if (guide->is_vertical)
      draw_text(p->cr, guide->label, position + (flipped ? -6 : 6), p->bottom - 7, 13, flipped, 300);
    else
      draw_text(p->cr, guide->label, RIGHT - 6, position + 16, 13, 1, 300);
  }
}

static void draw_labels(const page *p) {
  draw_text(p->cr, p->fig->title, LEFT, 34, 19, 0, RIGHT - LEFT);
  draw_text(p->cr, p->fig->subtitle, LEFT, 58, 13, 0, RIGHT - LEFT);
  draw_text(p->cr, p->fig->x_label, (LEFT + RIGHT) / 2.0, p->height - BOTTOM_MARGIN + 45, 15, 0.5, RIGHT - LEFT);
}

static void draw_y_label(const page *p) {
  cairo_save(p->cr);
  cairo_translate(p->cr, 24, (p->top + p->bottom) / 2);
  cairo_rotate(p->cr, -M_PI / 2);
  draw_text(p->cr, p->fig->y_label, 0, 0, 15, 0.5, p->bottom - p->top);
  cairo_restore(p->cr);
}

/* Draws `colour_count` dots from `group` on, or a cross for none, and moves the cursor past the label. */
static void add_to_legend(const page *p, double cursor[2], const char *label, int32_t group, int colour_count) {
  if (!label || !*label)
    return;
  cairo_set_font_size(p->cr, 12);
  if (cursor[0] + 20 + measure_text_width(p->cr, label) > RIGHT) {
    cursor[0] = LEFT;
    cursor[1] += 16;
  }
  for (int i = 0; i < colour_count; i++) {
    set_group_colour(p->cr, group + i);
    draw_dot(p->cr, cursor[0] + 4 + 10 * i, cursor[1] - 4, 4);
  }
  if (!colour_count)
    draw_cross(p->cr, cursor[0] + 4, cursor[1] - 4, 5);
  cursor[0] += 4 + 10 * fmax(1, colour_count);
  cursor[0] += 20 + draw_text(p->cr, label, cursor[0], cursor[1], 12, 0, RIGHT - LEFT);
}

static void draw_legend(const page *p) {
  double cursor[2] = {LEFT, p->height - BOTTOM_MARGIN + 70};
  add_to_legend(p, cursor, p->fig->cluster_label, 0, 4);
  add_to_legend(p, cursor, p->fig->marked_label, 0, 0);
  add_to_legend(p, cursor, p->fig->unclustered_label, -1, 1);
  for (int32_t group = 0; group < FIGURE_NAMED_GROUPS; group++)
    add_to_legend(p, cursor, p->fig->group_labels[group], group, 1);
}

static cairo_surface_t *create_image(const page *p, cairo_format_t format) {
  return cairo_image_surface_create(format, PAGE_WIDTH * PIXELS_PER_UNIT, (int)p->height * PIXELS_PER_UNIT);
}

static void draw_points_as_image(const page *p) {
  cairo_surface_t *image = create_image(p, CAIRO_FORMAT_ARGB32);
  cairo_t *cr = cairo_create(image);
  cairo_scale(cr, PIXELS_PER_UNIT, PIXELS_PER_UNIT);
  draw_points(cr, p->fig, &p->x, &p->y);
  cairo_destroy(cr);
  cairo_scale(p->cr, 1.0 / PIXELS_PER_UNIT, 1.0 / PIXELS_PER_UNIT);
  cairo_set_source_surface(p->cr, image, 0, 0);
  cairo_paint(p->cr);
  cairo_surface_destroy(image);
}

static void clear_page(cairo_t *cr) {
  cairo_set_source_rgb(cr, 1, 1, 1);
  cairo_paint(cr);
  cairo_select_font_face(cr, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_set_font_options(cr, options);
  cairo_font_options_destroy(options);
}

static void draw_panel(page *p, bool svg) {
  cairo_t *cr = p->cr;
  p->x = (axis){.start = LEFT, .end = RIGHT};
  p->y = (axis){.start = p->bottom, .end = p->fig->infinity_label ? p->top + INFINITY_BAND : p->top};
  p->y.infinity = p->top + INFINITY_BAND / 2.0;
  fit_axes(p->fig, &p->x, &p->y);
  draw_grid(p);

  cairo_save(cr);
  cairo_rectangle(cr, LEFT, p->top, RIGHT - LEFT, p->bottom - p->top);
  cairo_clip(cr);
  if (svg && count_visible_points(p->fig, &p->x, &p->y) > MAX_VECTOR_POINTS)
    draw_points_as_image(p);
  else
    draw_points(cr, p->fig, &p->x, &p->y);
  cairo_restore(cr);

  draw_guides(p);
  cairo_set_source_rgb(cr, 0.1, 0.1, 0.1);
  cairo_set_line_width(cr, 1);
  cairo_rectangle(cr, LEFT, p->top, RIGHT - LEFT, p->bottom - p->top);
  cairo_stroke(cr);
  draw_y_label(p);
}

static cairo_status_t write_bytes(void *closure, const unsigned char *bytes, unsigned count) {
  const figure_file *file = closure;
  return file->write(file->user, bytes, count) ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static const char *draw_figure(const figure *fig, figure_file file) {
  bool svg = file.is_svg;
  const figure *lower = fig->lower_panel && fig->lower_panel->points ? fig->lower_panel : nullptr;
  double panel_height = fig->same_scale ? RIGHT - LEFT : 440;
  page p = {.fig = fig, .top = TOP, .bottom = TOP + panel_height};
  p.height = p.bottom + (lower ? PANEL_GAP + panel_height : 0) + BOTTOM_MARGIN;

  cairo_surface_t *surface = svg ? cairo_svg_surface_create_for_stream(write_bytes, &file, PAGE_WIDTH, p.height)
                                 : create_image(&p, CAIRO_FORMAT_RGB24);
  p.cr = cairo_create(surface);
  if (!svg)
    cairo_scale(p.cr, PIXELS_PER_UNIT, PIXELS_PER_UNIT);
  clear_page(p.cr);
  draw_panel(&p, svg);
  if (lower)
    draw_panel(
        &(page){p.cr, lower, .top = p.bottom + PANEL_GAP, .bottom = p.height - BOTTOM_MARGIN, .height = p.height}, svg);
  draw_labels(&p);
  draw_legend(&p);
  cairo_status_t status = cairo_status(p.cr);
  cairo_destroy(p.cr);
  if (!status && !svg)
    status = cairo_surface_write_to_png_stream(surface, write_bytes, &file);
  cairo_surface_finish(surface);
  if (!status)
    status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  return status ? cairo_status_to_string(status) : nullptr;
}

const figure_plugin hgclue_figure_plugin = {draw_figure};
