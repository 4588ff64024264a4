#include "display.h"

#include <math.h>

constexpr size_t LEGEND_TRACKSTERS = 7;

/* The most energetic tracksters get a seed mark and an axis. The palette has a different colour for each. */
constexpr int32_t MARKED_TRACKSTERS = 13;

/* An axis extends this many standard deviations on each side of the barycenter. */
constexpr float AXIS_SIGMAS = 2;

typedef struct shown_trackster {
  float energy;
  int32_t index; /* within the event */
} shown_trackster;

typedef struct display {
  const hgclue_trackster_arrays *arrays;
  uint32_t first_cluster, end_cluster, first_trackster, trackster_count;
  bool is_positive;
  figure_range window[2];
  int32_t *ranks; /* of each trackster by descending energy, among those that are shown */
} display;

endcap_choice read_endcap_choice(options *o) {
  static const char *const names[] = {"negative", "positive", nullptr};
  return options_has(o, "plot-endcap") ? options_get_choice(o, "plot-endcap", names, 0) : MAX_ENERGY_ENDCAP;
}

static bool contains_value(figure_range range, double value) {
  return range.min == range.max || (value >= range.min && value <= range.max);
}

static bool is_in_window(const display *d, uint32_t row) {
  return contains_value(d->window[0], d->arrays->clusters.x[row]) &&
         contains_value(d->window[1], d->arrays->clusters.y[row]);
}

static bool is_shown(const display *d, uint32_t row) {
  return (d->arrays->clusters.z[row] > 0) == d->is_positive && is_in_window(d, row);
}

static bool has_more_positive_energy(const display *d) {
  const hgclue_trackster_clusters_const *clusters = &d->arrays->clusters;
  double difference = 0;
  for (uint32_t row = d->first_cluster; row < d->end_cluster; row++)
    if (is_in_window(d, row))
      difference += copysignf(clusters->energy[row], clusters->z[row]);
  return difference >= 0;
}

static int compare_energies(const void *left, const void *right) {
  const shown_trackster *a = left, *b = right;
  return a->energy != b->energy ? (a->energy < b->energy) - (a->energy > b->energy) : a->index - b->index;
}

/* Lists the tracksters that have a cluster to show, by descending energy, and sets their ranks. Returns their count. */
static size_t rank_tracksters(const display *d, shown_trackster *shown) {
  size_t count = 0;
  for (uint32_t row = d->first_cluster; row < d->end_cluster; row++) {
    int32_t index = d->arrays->labels.trackster_index[row];
    if (index >= 0 && !d->ranks[index] && is_shown(d, row)) {
      d->ranks[index] = 1;
      shown[count++] = (shown_trackster){d->arrays->tracksters.raw_energy[d->first_trackster + index], index};
    }
  }
  qsort(shown, count, sizeof *shown, compare_energies);
  for (size_t rank = 0; rank < count; rank++)
    d->ranks[shown[rank].index] = (int32_t)rank;
  return count;
}

/* `axis` is 0 for x and 1 for y. Returns the count of clusters. */
static size_t fill_panel(const display *d, int axis, const shown_trackster *shown, size_t shown_count, figure *panel) {
  const hgclue_trackster_clusters_const *clusters = &d->arrays->clusters;
  const hgclue_trackster_table *tracksters = &d->arrays->tracksters;
  float sign = d->is_positive ? 1 : -1;
  panel->x = (figure_range){};
  panel->y = d->window[axis];
  append_text(panel->y_label, sizeof panel->y_label, "%c [cm]", "xy"[axis]);
  for (uint32_t row = d->first_cluster; row < d->end_cluster; row++) {
    int32_t index = d->arrays->labels.trackster_index[row];
    if (is_shown(d, row))
      panel->points[panel->point_count++] = (figure_point){
          fabsf(clusters->z[row]), (axis ? clusters->y : clusters->x)[row], index < 0 ? -1 : d->ranks[index],
          .is_marked = index >= 0 && d->ranks[index] < MARKED_TRACKSTERS && d->arrays->labels.is_seed[row],
          .scale = fminf(3, 0.3f + 0.7f * sqrtf(fmaxf(0, clusters->energy[row])))};
  }
  size_t cluster_count = panel->point_count;
  for (size_t rank = 0; rank < shown_count && rank < MARKED_TRACKSTERS; rank++) {
    size_t row = d->first_trackster + shown[rank].index;
    float length = AXIS_SIGMAS * tracksters->sigmas_pca[0][row];
    if (length > 0)
      panel->points[panel->point_count++] =
          (figure_point){sign * tracksters->barycenter[2][row], tracksters->barycenter[axis][row], (int32_t)rank,
                         .half_line = {sign * length * tracksters->axes[2][row], length * tracksters->axes[axis][row]}};
  }
  return cluster_count;
}

static void add_labels(const display *d, const shown_trackster *shown, size_t shown_count, size_t cluster_count,
                       figure *fig) {
  append_text(fig->title, sizeof fig->title, ", endcap at z %c 0", d->is_positive ? '>' : '<');
  append_text(
      fig->subtitle, sizeof fig->subtitle,
      "%zu of %u layer cluster%s, sized by energy; %zu of %u trackster%s; the most energetic have a seed mark and an axis",
      cluster_count, d->end_cluster - d->first_cluster, get_plural_suffix(d->end_cluster - d->first_cluster),
      shown_count, d->trackster_count, get_plural_suffix(d->trackster_count));
  append_text(fig->x_label, sizeof fig->x_label, "depth |z| [cm]");
  fig->marked_label = "seeds";
  fig->unclustered_label = "in no trackster";
  for (size_t rank = 0; rank < shown_count && rank < LEGEND_TRACKSTERS; rank++)
    append_text(fig->group_labels[rank], sizeof *fig->group_labels, "trackster %d: %.3g GeV", shown[rank].index,
                shown[rank].energy);
}

bool fill_event_display(const hgclue_trackster_arrays *a, const uint32_t *cluster_offsets, uint32_t event_index,
                        endcap_choice endcap, figure *fig, io_error *error) {
  const uint32_t *offsets = a->trackster_offsets + event_index;
  display d = {a,          cluster_offsets[event_index], cluster_offsets[event_index + 1],
               offsets[0], offsets[1] - offsets[0],      .window = {fig->x, fig->y}};
  d.is_positive = endcap == MAX_ENERGY_ENDCAP ? has_more_positive_energy(&d) : endcap == POSITIVE_ENDCAP;
  d.ranks = calloc(d.trackster_count + 1, sizeof *d.ranks);
  shown_trackster *shown = calloc(d.trackster_count + 1, sizeof *shown);
  bool ok = d.ranks && shown;
  if (ok) {
    size_t shown_count = rank_tracksters(&d, shown), cluster_count = fill_panel(&d, 0, shown, shown_count, fig);
    fig->lower_panel->points = fig->points + fig->point_count;
    fill_panel(&d, 1, shown, shown_count, fig->lower_panel);
    add_labels(&d, shown, shown_count, cluster_count, fig);
  }
  free(d.ranks);
  free(shown);
  return ok || io_fail_memory(error);
}
