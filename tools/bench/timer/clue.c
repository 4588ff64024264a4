#include <hgclue/clue.h>
#include <math.h>
#include <string.h>

#include "module.h"

typedef struct event {
  hgclue_clue_params params;
  hgclue_clue_class classes[HGCLUE_MAX_CLASSES];
  hgclue_clue_arrays arrays;
  hgclue_clue_views views;
  hgclue_clue_summary *summary;
} event;

/* Returns whether `value` is `alternative`. It must be that or `default_value`. */
static bool parse_choice(const workload *w, const char *name, const char *value, const char *default_value,
                         const char *alternative) {
  if (strcmp(value, default_value) != 0 && strcmp(value, alternative) != 0)
    errx(1, "%s: %s is \"%s\", expected %s or %s", w->directory, name, value, default_value, alternative);
  return strcmp(value, alternative) == 0;
}

/* Reads the parameters that the workloads use; any other is an error. */
static void read_params(const workload *w, hgclue_clue_params *params, hgclue_clue_class *classes) {
  double dc, kappa, kernel_sigma = NAN, seed_distance = NAN;
  int dimensions = 2, cluster_table = 0;
  const char *kernel = "flat", *position = "linear", *precision = "single", *metric = "euclidean";
  json_t *period = nullptr, *class_list = nullptr;
  unpack_params(w, "{s:F, s:F, s?i, s?o, s?s, s?F, s?b, s?s, s?s, s?F, s?s, s?o}", "dc", &dc, "kappa", &kappa,
                "dimensions", &dimensions, "period", &period, "kernel", &kernel, "kernel_sigma", &kernel_sigma,
                "cluster_table", &cluster_table, "position", &position, "precision", &precision, "seed_distance",
                &seed_distance, "metric", &metric, "classes", &class_list);
  hgclue_clue_params_init(params);
  params->dc = (float)dc;
  params->kappa = (float)kappa;
  params->dimensions = (uint32_t)dimensions;
  for (size_t axis = 0; axis < HGCLUE_MAX_DIMENSIONS; axis++)
    params->period[axis] = (float)json_number_value(json_array_get(period, axis));
  params->kernel_sigma = (float)kernel_sigma;
  params->cluster_table = cluster_table;
  params->seed_distance = (float)seed_distance;
  for (size_t i = 0; i < json_array_size(class_list) && i < HGCLUE_MAX_CLASSES; i++) {
    const double class_dc = json_number_value(json_object_get(json_array_get(class_list, i), "dc"));
    classes[params->class_count++] = (hgclue_clue_class){(float)class_dc, NAN, NAN, NAN, NAN};
    params->classes = classes;
  }
  if (parse_choice(w, "metric", metric, "euclidean", "uncertainty"))
    params->metric = HGCLUE_METRIC_UNCERTAINTY;
  if (parse_choice(w, "kernel", kernel, "flat", "gaussian"))
    params->kernel = HGCLUE_KERNEL_GAUSSIAN;
  if (parse_choice(w, "position", position, "linear", "log"))
    params->position = HGCLUE_POSITION_LOG;
  if (parse_choice(w, "precision", precision, "single", "double"))
    params->precision = HGCLUE_PRECISION_DOUBLE;
}

static void load_event(workload *w) {
  event *e = allocate_event(w, sizeof *e);
  *e = (event){.arrays.hit_count = w->row_count, .views.hit_count = w->row_count};
  read_params(w, &e->params, e->classes);
  e->summary = allocate_summary(w, sizeof *e->summary, &e->views.summary);
  read_inputs(w, "f64.", hgclue_clue_hits_f64_layout(), &e->arrays.hits_f64, &e->views.hits_f64);
  read_inputs(w, "", hgclue_clue_hits_layout(), &e->arrays.hits, &e->views.hits);
  uint32_t offset_count = 1;
  e->arrays.event_offsets = read_column(w, "event_offsets", sizeof(uint32_t), &e->views.event_offsets, &offset_count);
  e->params.max_events = e->arrays.event_count = e->views.event_count = offset_count - 1;
  allocate_outputs(w, hgclue_clue_labels_layout(), &e->arrays.labels, &e->views.labels, w->row_count, nullptr);
  allocate_outputs(w, hgclue_clue_clusters_layout(), &e->arrays.clusters, &e->views.clusters, w->row_count,
                   &e->summary->clusters);
}

static json_t *report_result(const workload *w) {
  const event *e = w->event;
  check_status(hgclue_clue_check(e->summary, &last_error));
  return json_pack("{s:I}", "clusters", (json_int_t)e->summary->clusters);
}

DEFINE_MODULE_FUNCTIONS(clue, state->worker)

const module clue_module = {"clue", load_event, report_result, nullptr, nullptr, MODULE_FUNCTIONS};
