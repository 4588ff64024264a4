/* The options and columns of the pixels subcommand. */
#include "internal.h"

#include <inttypes.h>

const option_spec pixel_detector_options[] = {
    {"preset", "NAME", "CMS's phase1 (default) or phase2; other options override its values"},
    {"modules", "N", "module ids are below N (default: 1856)"},
    {"rows", "N", "sensor size: x is below N (default: 160)"},
    {"columns", "N", "sensor size: y is below N (default: 416)"},
    {"charge-scale", "F", "multiply each charge by F and round it to an integer"},
    {}};

const option_spec pixel_clustering_options[] = {
    {"threshold", "Q", "the minimum cluster charge in every module (default: 4000, and 2000 in layer 1; ACTS: 0)"},
    {"layer1-threshold", "Q", "the minimum cluster charge in layer 1"},
    {"layer1-modules", "N", "if layer 1 has its own threshold: its module ids are below N (default: 96)"},
    {"thresholds", "FILE", "a table of module,threshold that overrides those options"},
    {"duplicates", "drop|keep", "for digis of the same pixel (default: drop; keep under phase2 and for ACTS)"},
    {"morphing", nullptr, "merge clusters across small gaps, in every module"},
    {"morph-modules", "LIST", "morphing only in these modules, such as 0-7,96"},
    {"clusters", "FILE", "also write a row per cluster, in any format of -o"},
    {}};

const option_spec pixel_plot_options[] = {
    PLOT_OPTIONS("the clusters of one module"),
    {"plot-module", "ID", "with --plot: the module (default: the one with the most digis)"},
    {}};

static bool scan_module_list(const char *text, uint32_t module_count, bool *is_listed) {
  do {
    uint64_t first, last;
    IO_TRY(scan_unsigned(&text, &first));
    last = first;
    IO_TRY(!scan_char(&text, '-') || scan_unsigned(&text, &last));
    IO_TRY(first <= last && last < module_count);
    while (first <= last)
      is_listed[first++] = true;
  } while (scan_char(&text, ','));
  return !*text;
}

static void read_morphing(options *o, pixels_state *s) {
  hgclue_pixel_params *p = &s->params;
  const char *list = options_get_text(o, "morph-modules");
  p->morphing = options_get_flag(o, "morphing") || list;
  if (!list)
    return;
  bool is_listed[HGCLUE_PIXEL_MAX_MODULES] = {};
  if (!scan_module_list(list, p->module_count, is_listed))
    options_reject(o, "--morph-modules must be ids or ranges below %" PRIu32 ", such as 0-7,96, not \"%s\"",
                   p->module_count, list);
  json_object_set_new(o->parameters, "morphing", json_true());
  json_object_set_new(o->parameters, "morph-modules", create_json_text(list));
  for (uint32_t module = 0; module < p->module_count; module++)
    if (is_listed[module])
      s->morph_modules[p->morph_module_count++] = (uint16_t)module;
  p->morph_modules = s->morph_modules;
}

static void read_thresholds(options *o, pixels_state *s) {
  hgclue_pixel_params *p = &s->params;
  options_get_u32(o, "threshold", 0, UINT32_MAX, &p->threshold);
  if (options_has(o, "threshold") || s->maps_module_ids)
    p->layer1_threshold = p->threshold;
  options_get_u32(o, "layer1-threshold", 0, UINT32_MAX, &p->layer1_threshold);
  if (p->layer1_threshold != p->threshold || options_has(o, "layer1-threshold"))
    options_get_u32(o, "layer1-modules", 0, HGCLUE_PIXEL_MAX_MODULES, &p->layer1_modules);
}

static void read_parameters(options *o, pixels_state *s) {
  static const char *const presets[] = {"phase1", "phase2", nullptr}, *const duplicates[] = {"keep", "drop", nullptr};
  static const char *const by_module_index[] = {"layer1-threshold", "layer1-modules", "thresholds", "morph-modules"};
  hgclue_pixel_params *p = &s->params;
  hgclue_error error;
  if (hgclue_pixel_params_preset(p, presets[options_get_choice(o, "preset", presets, 0)], &error) != HGCLUE_OK)
    options_reject(o, "%s", error.message);
  if (s->is_acts && !options_has(o, "preset")) {
    p->threshold = 0;
    p->remove_duplicates = false;
  }
  if (s->maps_module_ids)
    p->module_count = HGCLUE_PIXEL_MAX_MODULES;
  for (size_t i = 0; s->maps_module_ids && i < countof(by_module_index); i++)
    if (options_has(o, by_module_index[i]))
      options_reject(o, "--%s requires module indices, but the input has 64-bit geometry ids", by_module_index[i]);
  options_get_u32(o, "modules", 1, HGCLUE_PIXEL_MAX_MODULES, &p->module_count);
  options_get_u32(o, "rows", 1, HGCLUE_PIXEL_MAX_SIDE, &p->rows);
  options_get_u32(o, "columns", 1, HGCLUE_PIXEL_MAX_SIDE, &p->columns);
  read_thresholds(o, s);
  p->remove_duplicates = options_get_choice(o, "duplicates", duplicates, p->remove_duplicates);
  read_morphing(o, s);
  p->cluster_table = options_has(o, "clusters");
}

static bool read_threshold_table(run_state *run, io_error *error) {
  enum { THRESHOLD = MODULE + 1 };
  static const role roles[] = {[MODULE] = {"module", IO_U16, true}, [THRESHOLD] = {"threshold", IO_U32, true}};
  side_table *side = &run->side_tables[0];
  IO_TRY(side_table_read(side, &run->choices, roles, countof(roles), error));
  pixels_state *s = run->state;
  hgclue_pixel_params *p = &s->params;
  for (uint32_t module = 0; module < p->module_count; module++)
    s->thresholds[module] = module < p->layer1_modules ? p->layer1_threshold : p->threshold;
  const uint16_t *modules = side_table_get_data(side, MODULE);
  const uint32_t *thresholds = side_table_get_data(side, THRESHOLD);
  bool is_listed[HGCLUE_PIXEL_MAX_MODULES] = {};
  for (size_t row = 0; row < side->table.row_count; row++) {
    if (modules[row] >= p->module_count)
      return side_table_fail(side, row, MODULE, error, "is %u, and must be below %" PRIu32, modules[row],
                             p->module_count);
    if (is_listed[modules[row]])
      return side_table_fail(side, row, MODULE, error, "is %u again", modules[row]);
    is_listed[modules[row]] = true;
    s->thresholds[modules[row]] = thresholds[row];
  }
  p->thresholds = s->thresholds;
  p->threshold_count = p->module_count;
  return true;
}

void pixels_configure(run_state *run) {
  options *o = run->options;
  pixels_state *s = run->state;
  side_table_read_option(&run->side_tables[0], o, "thresholds", false);
  plot_read_partition(&run->plot, o, "plot-module", false);
  s->scales_charges = options_has(o, "charge-scale");
  if (s->scales_charges)
    options_get_float(o, "charge-scale", &s->charge_scale);
  if (s->scales_charges && s->charge_scale <= 0)
    options_reject(o, "--charge-scale must be positive, not %g", s->charge_scale);
}

bool pixels_bind(run_state *run, io_error *error) {
  pixels_state *s = run->state;
  schema *input = &run->schema;
  role roles[] = {[MODULE] = {"module", IO_U16, true, .field = "module_ind", .hint = "--modules sets the limit"},
                  [X] = {"x", IO_U16, true, .field = "xx", .alias = "xx", .hint = "--rows sets the limit"},
                  [Y] = {"y", IO_U16, true, .field = "yy", .alias = "yy", .hint = "--columns sets the limit"},
                  [ADC] = {"adc", IO_U16, true}};
  s->is_acts = !schema_offers(input, "x") && !schema_offers(input, "xx") && schema_offers(input, "channel0");
  if (!schema_offers(input, "module"))
    roles[MODULE].alias = "module_id";
  if (!schema_offers(input, "module") && schema_offers(input, "geometry_id")) {
    roles[MODULE] = (role){"geometry_id", .is_required = true};
    s->maps_module_ids = true;
  }
  if (s->is_acts) {
    roles[X].name = "channel0";
    roles[Y].name = "channel1";
    roles[ADC] = (role){"value", .is_required = true, .alias = "adc"};
    s->maps_module_ids = s->scales_charges = true;
  }
  roles[MODULE].type = s->maps_module_ids ? IO_U64 : IO_U16;
  roles[ADC].type = s->scales_charges ? IO_F64 : IO_U16;
  read_parameters(run->options, s);
  IO_TRY(!run->options->is_rejected);
  IO_TRY(schema_bind_roles(input, roles, countof(roles), true, error));
  return !run->side_tables[0].path || read_threshold_table(run, error);
}
