/* The interface of the plot plug-in. It is a plug-in so that runs without a plot never load cairo. */
#ifndef RUN_PLOT_FIGURE_H
#define RUN_PLOT_FIGURE_H

#include <stddef.h>
#include <stdint.h>

typedef enum figure_style {
  FIGURE_DOTS,
  FIGURE_CELLS, /* a unit square around each point */
  FIGURE_BARS,  /* a bar of unit width from y = 0 */
  FIGURE_LINES  /* consecutive points of one group are joined */
} figure_style;

typedef struct figure_point {
  double x, y;   /* y may be +infinity, on a figure with an `infinity_label` */
  int32_t group; /* selects the colour; negative is grey */
  bool is_marked;
  float scale;        /* of a dot's radius; 0 is 1 */
  float half_line[2]; /* unless zero, the point is the centre of a line that ends at this offset */
} figure_point;

typedef struct figure_range {
  double min, max; /* if equal, the range fits the points */
} figure_range;

typedef struct figure_guide {
  bool is_vertical;
  double value;
  char label[64];
} figure_guide;

constexpr size_t FIGURE_TEXT_BYTES = 256;
constexpr size_t FIGURE_MAX_GUIDES = 3;
constexpr int32_t FIGURE_NAMED_GROUPS = 10;

/* All text is UTF-8. */
typedef struct figure {
  figure_style style;
  figure_point *points;
  size_t point_count;
  char title[FIGURE_TEXT_BYTES], subtitle[FIGURE_TEXT_BYTES], x_label[FIGURE_TEXT_BYTES], y_label[FIGURE_TEXT_BYTES];
  const char *cluster_label, *unclustered_label, *marked_label; /* legend entries; nullptr omits one */
  char group_labels[FIGURE_NAMED_GROUPS][48];                   /* legend entries; an empty string omits one */
  const char *infinity_label;
  figure_range x, y;
  bool same_scale, log_x;
  figure_guide guides[FIGURE_MAX_GUIDES];
  size_t guide_count;
  struct figure *lower_panel; /* drawn below if it has `points`, which must have the same x. Its text is `y_label` */
} figure;

typedef struct figure_file {
  bool is_svg; /* else PNG */
  bool (*write)(void *user, const void *bytes, size_t count);
  void *user;
} figure_file;

typedef struct figure_plugin {
  /* Returns nullptr, or an error message. */
  const char *(*draw)(const figure *fig, figure_file file);
} figure_plugin;

[[gnu::visibility("default")]] extern const figure_plugin hgclue_figure_plugin;

#endif
