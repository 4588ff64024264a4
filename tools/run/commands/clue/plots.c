#include "plots.h"

#include <float.h>
#include <math.h>

static void add_guide(figure *fig, bool is_vertical, float value, const char *name) {
  figure_guide *guide = &fig->guides[fig->guide_count++];
  *guide = (figure_guide){is_vertical, value};
  append_text(guide->label, sizeof guide->label, "%s %g", name, value);
}

static void describe_decision(const run_state *run, const clue_plot_data *data, figure *fig) {
  const hgclue_clue_class *p = data->guides;
  append_text(fig->x_label, sizeof fig->x_label, "density rho%s",
              schema_has(&run->schema, HITS_SIGMA_NOISE) ? " / sigma_noise" : "");
  append_text(fig->y_label, sizeof fig->y_label, "delta, the distance to a denser hit");
  append_text(fig->subtitle, sizeof fig->subtitle, "; a larger --seed-distance extends the search");
  fig->infinity_label = "farther";
  double min_rho = INFINITY, max_rho = -INFINITY;
  for (size_t i = 0; i < fig->point_count; i++) {
    min_rho = fmin(min_rho, fig->points[i].x);
    max_rho = fmax(max_rho, fig->points[i].x);
  }
  fig->log_x = min_rho > 0 && max_rho > 100 * min_rho;
  if (!p)
    return;
  add_guide(fig, true, p->kappa, "kappa");
  add_guide(fig, false, p->seed_distance,
            p->seed_distance == p->outlier_distance ? "seed and outlier distance" : "seed distance");
  if (p->seed_distance != p->outlier_distance)
    add_guide(fig, false, p->outlier_distance, "outlier distance");
}

static void describe_space(const run_state *run, const clue_plot_data *data, figure *fig) {
  fig->same_scale = data->axis_roles[1] != NO_ROLE;
  append_text(fig->x_label, sizeof fig->x_label, "%s", schema_get_name(&run->schema, data->axis_roles[0]));
  append_text(fig->y_label, sizeof fig->y_label, "%s",
              fig->same_scale ? schema_get_name(&run->schema, data->axis_roles[1]) : "weight");
}

static figure_point make_point(const run_state *run, const batch *b, const clue_plot_data *data, size_t hit,
                               bool is_decision_plot) {
  const hgclue_clue_labels *labels = data->labels;
  const float *weight = get_input(run, b, HITS_WEIGHT), *sigma_noise = get_input(run, b, HITS_SIGMA_NOISE);
  figure_point point = {.group = labels->cluster_index[hit], .is_marked = labels->is_seed[hit]};
  if (is_decision_plot) {
    point.x = labels->rho[hit] / (sigma_noise ? sigma_noise[hit] : 1);
    point.y = labels->delta[hit] == FLT_MAX ? INFINITY : labels->delta[hit];
  } else {
    point.x = get_real(schema_get_column(&run->schema, &b->input, data->axis_roles[0]), hit);
    if (data->axis_roles[1] != NO_ROLE)
      point.y = get_real(schema_get_column(&run->schema, &b->input, data->axis_roles[1]), hit);
    else
      point.y = weight ? weight[hit] : 1;
  }
  return point;
}

bool fill_clue_figure(const run_state *run, const batch *b, uint32_t event_index, int file, const clue_plot_data *data,
                      figure *fig, io_error *error) {
  const int32_t *layers = get_input(run, b, HITS_LAYER);
  bool is_decision_plot = file == DECISION_FILE;
  bool shows_one_layer = layers && !run->plot.shows_all_partitions && (!is_decision_plot || run->plot.has_partition);
  uint64_t layer = 0;
  if (shows_one_layer)
    IO_TRY(select_plot_partition(run, b, event_index, HITS_LAYER, nullptr, &layer, fig, error));
  else if (layers)
    append_text(fig->title, sizeof fig->title, ", all layers");

  size_t hit_count = 0, seed_count = 0, outlier_count = 0;
  for (size_t hit = b->offsets[event_index]; hit < b->offsets[event_index + 1]; hit++) {
    if (shows_one_layer && (uint64_t)layers[hit] != layer)
      continue;
    figure_point point = make_point(run, b, data, hit, is_decision_plot);
    hit_count++;
    seed_count += point.is_marked;
    outlier_count += point.group < 0;
    if (isfinite(point.x)) /* false where sigma_noise is 0 */
      fig->points[fig->point_count++] = point;
  }
  append_text(fig->subtitle, sizeof fig->subtitle, "%zu hit%s, %zu cluster%s, %zu outlier%s", hit_count,
              get_plural_suffix(hit_count), seed_count, get_plural_suffix(seed_count), outlier_count,
              get_plural_suffix(outlier_count));
  fig->cluster_label = "clusters";
  fig->marked_label = "seeds";
  fig->unclustered_label = "outliers";
  (is_decision_plot ? describe_decision : describe_space)(run, data, fig);
  return true;
}
