/* The options of the clue subcommand, and the parameters that do not depend on the columns. */
#include "internal.h"

#include <math.h>

#include "presets.h"

const option_spec clue_options[] = {
    {"preset", "NAME",
     "hgcal: CMS's layer clusters of silicon and scintillator hits; hgcal-scintillator: of scintillator hits; hgcal-silicon: CLUE with CMS's silicon parameters. Other options override them"},
    {"dc", "D", "the radius of the density rho"},
    {"kappa", "K", "the minimum rho of a seed, in units of sigma_noise if there is such a column"},
    {"rhoc", "K", "an alias of --kappa", .alias_of = "kappa"},
    {"seed-distance", "D", "a seed has no denser hit within D (default: dc)"},
    {"outlier-distance", "D", "an outlier has no denser hit within D"},
    {"outlier-factor", "F", "without --outlier-distance: that distance is F times dc (default: 2)"},
    {"inclusive", nullptr, "count a hit at exactly dc as a neighbour"},
    {}};

const option_spec clue_space_options[] = {
    {"coords", "A,B,...", "the coordinate columns, 1 to 10"},
    {"precision", "NAME",
     "auto (default), single or double: the type of the coordinates; auto selects it for each event"},
    {"period", "NAME=LENGTH", "the period of a coordinate, or 0; repeatable (default for phi: 2 pi, or 360 in degrees)",
     .is_repeatable = true},
    {"metric", "NAME",
     "euclidean (default), weighted-euclidean, manhattan, chebyshev, weighted-chebyshev, or uncertainty, which reads "
     "sigma_x and so on"},
    {"metric-weights", "A,B,...", "with a weighted metric: a weight for each coordinate"},
    {}};

const option_spec clue_kernel_options[] = {
    {"kernel", "NAME", "flat (default), gaussian or exponential"},
    {"neighbour-weight", "K", "flat kernel: the factor applied to a neighbour's weight (default: 0.5)"},
    {"kernel-sigma", "S", "gaussian kernel: A exp(-d^2 / (2 S^2))"},
    {"kernel-decay", "B", "exponential kernel: A exp(-B d)"},
    {"kernel-amplitude", "A", "gaussian and exponential kernels: the factor A (default: 1)"},
    {"kernel-expression", "TEXT",
     "instead of --kernel: an OpenCL C expression in the distance d, such as '1 / (1 + d)'"},
    {}};

const option_spec clue_table_options[] = {
    {"clusters", "FILE", "also write a row per cluster, in any format of -o"},
    {"position", "linear|log", "with --clusters: how hits are weighted (default: linear; log under hgcal-silicon)"},
    {"w0", "W",
     "with --clusters and the log position: a hit's position weight is W + ln(weight / energy) (default: 2.9)"},
    {"position-radius2", "R2",
     "with --clusters and the log position: the maximum squared distance from the hit of maximum weight "
     "(default: 1.69)"},
    {"period-start", "NAME=START", "with --clusters: the minimum position on a periodic axis", .is_repeatable = true},
    {}};

const option_spec clue_plot_options[] = {
    PLOT_OPTIONS("the clusters of one layer"),
    {"decision-plot", "FILE", "draw delta against rho, for choosing --kappa and the distances"},
    {"plot-layer", "N|all",
     "with a plot and a layer column (default: the one with the most hits; all in the decision plot)"},
    {"plot-axes", "A,B", "with --plot: the two coordinates to draw (default: the first two)"},
    {}};

static const char *const metrics[] = {"euclidean",          "weighted-euclidean", "manhattan", "chebyshev",
                                      "weighted-chebyshev", "uncertainty",        nullptr};
static const char *const kernels[] = {"flat", "gaussian", "exponential", nullptr};
static const char *const precisions[] = {"auto", "single", "double", nullptr};
static const char *const positions[] = {"linear", "log", nullptr};

static void require_float(options *o, const char *name, float *value, const char *kernel) {
  options_get_float(o, name, value);
  if (!options_has(o, name))
    options_reject(o, "--kernel %s requires --%s", kernel, name);
}

static void read_kernel(options *o, hgclue_clue_params *p) {
  p->kernel_expression = options_get_text(o, "kernel-expression");
  if (p->kernel_expression) {
    p->kernel = HGCLUE_KERNEL_EXPRESSION;
    json_object_set_new(o->parameters, "kernel-expression", create_json_text(p->kernel_expression));
    if (options_has(o, "kernel"))
      options_reject(o, "give --kernel or --kernel-expression, not both");
    return;
  }
  p->kernel = options_get_choice(o, "kernel", kernels, HGCLUE_KERNEL_FLAT);
  if (p->kernel == HGCLUE_KERNEL_FLAT)
    options_get_float(o, "neighbour-weight", &p->neighbour_weight);
  else
    options_get_float(o, "kernel-amplitude", &p->kernel_amplitude);
  if (p->kernel == HGCLUE_KERNEL_GAUSSIAN)
    require_float(o, "kernel-sigma", &p->kernel_sigma, kernels[p->kernel]);
  if (p->kernel == HGCLUE_KERNEL_EXPONENTIAL)
    require_float(o, "kernel-decay", &p->kernel_decay, kernels[p->kernel]);
}

/* An option with one value for all classes, or one for each. */
typedef struct class_values {
  float values[HGCLUE_MAX_CLASSES];
  size_t count;
} class_values;

static void read_by_class(options *o, const char *name, class_values *list, uint32_t *class_count) {
  list->count = options_get_floats(o, name, list->values, countof(list->values));
  if (list->count > 1 && *class_count && list->count != *class_count)
    options_reject(o, "--%s has %zu values, where another option has %u: give one, or one for each class", name,
                   list->count, *class_count);
  else if (list->count > 1)
    *class_count = (uint32_t)list->count;
}

static float get_class_value(const class_values *list, size_t class_index, float default_value) {
  return list->count == 0 ? default_value : list->values[list->count > 1 ? class_index : 0];
}

static void record_without_classes(options *o, const hgclue_clue_params *p, const char *name, float value) {
  if (p->class_count == 0)
    json_object_set_new(o->parameters, name, create_json_float(value));
}

static void read_classes(options *o, clue_state *s) {
  hgclue_clue_params *p = &s->params;
  class_values dc, kappa, seed, outlier, w0 = {};
  read_by_class(o, "dc", &dc, &p->class_count);
  read_by_class(o, "kappa", &kappa, &p->class_count);
  read_by_class(o, "seed-distance", &seed, &p->class_count);
  read_by_class(o, "outlier-distance", &outlier, &p->class_count);
  bool has_log_position = p->cluster_table && p->position == HGCLUE_POSITION_LOG;
  if (has_log_position)
    read_by_class(o, "w0", &w0, &p->class_count);
  if (outlier.count == 0)
    options_get_float(o, "outlier-factor", &p->outlier_factor);
  if (s->preset == HITS_NO_PRESET && !dc.count)
    p->dc = p->kappa = 1; /* lets suggest_subcommand bind the columns */
  else if (s->preset == HITS_NO_PRESET && !kappa.count)
    options_reject(o, "%s", MISSING_PARAMS_MESSAGE);
  if (!(p->outlier_factor > 0))
    options_reject(o, "--outlier-factor must be positive, not %g", p->outlier_factor);

  for (size_t i = 0; i == 0 || i < p->class_count; i++) {
    float radius = get_class_value(&dc, i, p->dc);
    s->classes[i] = (hgclue_clue_class){
        .dc = radius,
        .kappa = get_class_value(&kappa, i, p->kappa),
        .seed_distance = get_class_value(&seed, i, isnan(p->seed_distance) ? radius : p->seed_distance),
        .outlier_distance =
            get_class_value(&outlier, i, isnan(p->outlier_distance) ? p->outlier_factor * radius : p->outlier_distance),
        .w0 = get_class_value(&w0, i, p->w0)};
  }
  p->classes = p->class_count ? s->classes : nullptr;
  p->dc = s->classes[0].dc;
  p->kappa = s->classes[0].kappa;
  p->seed_distance = s->classes[0].seed_distance;
  p->outlier_distance = s->classes[0].outlier_distance;
  p->w0 = s->classes[0].w0;
  record_without_classes(o, p, "dc", p->dc);
  record_without_classes(o, p, "kappa", p->kappa);
  record_without_classes(o, p, "seed-distance", p->seed_distance);
  record_without_classes(o, p, "outlier-distance", p->outlier_distance);
  if (has_log_position)
    record_without_classes(o, p, "w0", p->w0);
}

void clue_configure(run_state *run) {
  options *o = run->options;
  clue_state *s = run->state;
  hgclue_clue_params *p = &s->params;
  hgclue_clue_params_init(p);
  s->preset = read_preset(o, HITS_NO_PRESET);
  hgclue_error error;
  if (s->preset != HITS_NO_PRESET && hgclue_clue_params_preset(p, "hgcal-silicon", &error) != HGCLUE_OK)
    options_reject(o, "%s", error.message);
  p->cluster_table = run->outputs[CLUSTERS_FILE];
  if (p->cluster_table)
    p->position = options_get_choice(o, "position", positions, (int)p->position);
  if (p->cluster_table && p->position == HGCLUE_POSITION_LOG)
    options_get_float(o, "position-radius2", &p->position_radius2);
  read_classes(o, s);
  s->precision = options_get_choice(o, "precision", precisions, PRECISION_AUTO);
  p->inclusive = options_get_flag(o, "inclusive");
  p->metric = options_get_choice(o, "metric", metrics, HGCLUE_METRIC_EUCLIDEAN);
  read_kernel(o, p);
}
