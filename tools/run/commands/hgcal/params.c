#include "params.h"

#include <math.h>
#include <string.h>

#include "commands/clue/presets.h"
#include "commands/commands.h"

/* clang-format off */
#define HGCAL_HIT_OPTIONS                                                                                              \
  {"ecut", "E", "exclude hits with a weight below E times sigma_noise, or below the column threshold (default: 3)"},   \
  {"no-2x2", nullptr, "sum a scintillator hit's density over all its neighbours, and not over its best 2x2 tiles"},    \
  {"iphi-period", "N", "the tiles in a ring of scintillator (default: 288)"},                                          \
  {"cell-size", "D", "without a column cell_size: from a silicon cell's centre to its side (default: 0.6)"}
/* clang-format on */

const option_spec layer_options[] = {HGCAL_HIT_OPTIONS, {}};

const option_spec chain_options[] = {
    {"from-hits", nullptr, "the input has hits: make their layer clusters first, on the device"},
    {"hits", "FILE", "also write a row per hit, with its clusterId and tracksterId"},
    {"preset", "NAME", "hgcal (default) or hgcal-silicon; hgcal-scintillator if every hit is in scintillator"},
    HGCAL_HIT_OPTIONS,
    {"dc", "D", "the radius of a hit's density (default: 1.3 in silicon, 0.0315 in scintillator)"},
    {"kappa", "K", "the minimum density of a seed hit, in units of sigma_noise (default: 9)"},
    {"hit-seed-distance", "D", "a seed hit has no denser hit within D (default: dc)"},
    {"hit-outlier-distance", "D", "an outlier hit has no denser hit within D"},
    {"hit-outlier-factor", "F", "without --hit-outlier-distance: that distance is F times dc (default: 2)"},
    {"hit-neighbour-weight", "K", "the factor applied to a neighbouring hit's weight (default: 0.5)"},
    {"inclusive", nullptr, "count a hit at exactly dc as a neighbour"},
    {"w0", "W", "a silicon hit's position weight is W + ln(weight / energy) (default: 2.9)"},
    {"position-radius2", "R2",
     "the maximum squared distance of those hits from that of maximum weight (default: 1.69)"},
    {}};

const option_spec trackster_options[] = {
    {"rho-c", "RHO", "the minimum density of a seed, in GeV (default: 0.6)"},
    {"self-fraction", "F", "a seed's energy exceeds F times its density (default: 0.15)"},
    {"dc2", "D2", "the squared radius of the density, in cm^2 (default: 3.24)"},
    {"neighbour-weight", "K", "the factor applied to a neighbour's energy (default: 0.2)"},
    {"seed-distance", "D", "a seed has no denser cluster within D cm (default: 1.8)"},
    {"outlier-factor", "F", "an outlier has no denser cluster within F times the seed distance (default: 2)"},
    {"layer-range", "N", "neighbours are at most N layers away (default: 3)"},
    {"seed-layer-gap", "N", "a denser cluster more than N layers away does not prevent a seed (default: 5)"},
    {"min-cluster-count", "N", "the minimum number of clusters in a trackster (default: 2)"},
    {"min-size", "N", "exclude silicon clusters of fewer than N hits (default: 2)"},
    {"max-size", "N", "exclude clusters of more than N hits (default: 9999)"},
    {"layers-per-endcap", "N", "layers below N are at negative z, and the next N at positive z (default: 47)"},
    {"density-on-same-layer", nullptr, "the density includes the clusters of the same layer"},
    {"higher-on-same-layer", nullptr, "the nearest denser cluster may be in the same layer"},
    {}};

const option_spec trackster_table_options[] = {
    {"tracksters", "FILE", "also write a row per trackster, in any format of -o"},
    {"em-layers", "N", "with --tracksters: the layers of an endcap that raw_em_energy includes (default: 26)"},
    {"no-pca-cleaning", nullptr, "with --tracksters: the principal axes use every cluster"},
    {"pca-layer-range", "N",
     "with --tracksters and cleaning: the axes use N layers around the most energetic (default: 10)"},
    {"no-local-time", nullptr, "with --tracksters: do not project the clusters' times to the barycenter"},
    {}};

constexpr size_t CLASS_COUNT = HGCLUE_HGCAL_CLASS_COUNT;

/* An option that sets a member of each class. A float holds every valid integer. */
typedef struct class_option {
  const char *name;
  size_t offset;
  enum { NUMBER, DISTANCE, INTEGER } kind;
} class_option;

/* A single DISTANCE sets only the classes that have the coordinates of `default_class`. */
static void read_class_option(options *o, class_option option, void *classes, size_t class_bytes,
                              uint32_t default_class) {
  float values[CLASS_COUNT];
  size_t count = options_get_floats(o, option.name, values, CLASS_COUNT);
  if (count > 1 && count != CLASS_COUNT) {
    options_reject(o, "--%s has %zu values: give one, or one for each of the %zu classes", option.name, count,
                   CLASS_COUNT);
    return;
  }
  json_t *effective = json_array();
  for (size_t index = 0; index < CLASS_COUNT; index++) {
    void *member = (char *)classes + index * class_bytes + option.offset;
    bool has_default_axes = (index == HGCLUE_CLASS_SCINTILLATOR) == (default_class == HGCLUE_CLASS_SCINTILLATOR);
    bool is_given = count > 1 || (count == 1 && (option.kind != DISTANCE || has_default_axes));
    float value = is_given ? values[count > 1 ? index : 0] : 0;
    if (is_given && option.kind != INTEGER)
      *(float *)member = value;
    else if (is_given && value >= 0 && value < 0x1p24f && value == floorf(value))
      *(uint32_t *)member = (uint32_t)value;
    else if (is_given)
      options_reject(o, "--%s must be an integer from 0 to 16777215, not %.9g", option.name, value);
    json_array_append_new(effective, option.kind == INTEGER    ? json_integer(*(uint32_t *)member)
                                     : isnan(*(float *)member) ? json_null()
                                                               : create_json_float(*(float *)member));
  }
  json_object_set_new(o->parameters, option.name, effective);
}

static const char *get_hit_option(bool is_chain, const char *prefixed_name) {
  return is_chain ? prefixed_name : prefixed_name + strlen("hit-");
}

hits_preset read_layer_options(options *o, bool is_chain, bool has_clusters, hgclue_layer_params *params) {
  hits_preset preset = read_preset(o, HITS_PRESET_MIXED);
  hgclue_error error;
  if (hgclue_layer_params_preset(params, preset == HITS_PRESET_ETA_PHI ? "hgcal-scintillator" : "hgcal", &error) !=
      HGCLUE_OK)
    options_reject(o, "%s", error.message);
  const char *outlier_distance = get_hit_option(is_chain, "hit-outlier-distance");
  const class_option by_class[] = {
      {"dc", offsetof(hgclue_clue_class, dc), DISTANCE},
      {"kappa", offsetof(hgclue_clue_class, kappa)},
      {get_hit_option(is_chain, "hit-seed-distance"), offsetof(hgclue_clue_class, seed_distance), DISTANCE},
      {outlier_distance, offsetof(hgclue_clue_class, outlier_distance), DISTANCE}};
  for (size_t i = 0; i < countof(by_class); i++)
    read_class_option(o, by_class[i], params->classes, sizeof *params->classes, params->default_class);
  if (!options_has(o, outlier_distance))
    options_get_float(o, get_hit_option(is_chain, "hit-outlier-factor"), &params->outlier_factor);
  options_get_float(o, get_hit_option(is_chain, "hit-neighbour-weight"), &params->neighbour_weight);
  options_get_u32(o, "iphi-period", 1, UINT32_MAX, &params->iphi_period);
  params->inclusive = options_get_flag(o, "inclusive");
  params->use_2x2 = !options_get_flag(o, "no-2x2");
  options_get_float(o, "ecut", &params->ecut);
  if (has_clusters && preset != HITS_PRESET_ETA_PHI) {
    read_class_option(o, (class_option){"w0", offsetof(hgclue_clue_class, w0)}, params->classes,
                      sizeof *params->classes, 0);
    options_get_float(o, "position-radius2", &params->position_radius2);
    options_get_float(o, "cell-size", &params->silicon_cell_size);
  }
  return preset;
}

void read_trackster_options(options *o, bool has_table, hgclue_trackster_params *params) {
  static const class_option by_class[] = {
      {"rho-c", offsetof(hgclue_trackster_class, rho_c)},
      {"self-fraction", offsetof(hgclue_trackster_class, self_fraction)},
      {"dc2", offsetof(hgclue_trackster_class, dc2)},
      {"neighbour-weight", offsetof(hgclue_trackster_class, neighbour_weight)},
      {"seed-distance", offsetof(hgclue_trackster_class, seed_distance)},
      {"outlier-factor", offsetof(hgclue_trackster_class, outlier_factor)},
      {"layer-range", offsetof(hgclue_trackster_class, layer_range), INTEGER},
      {"seed-layer-gap", offsetof(hgclue_trackster_class, seed_layer_gap), INTEGER},
      {"min-cluster-count", offsetof(hgclue_trackster_class, min_cluster_count), INTEGER}};
  for (size_t i = 0; i < countof(by_class); i++)
    read_class_option(o, by_class[i], params->classes, sizeof *params->classes, 0);
  options_get_u32(o, "min-size", 0, UINT32_MAX, &params->min_size);
  options_get_u32(o, "max-size", 0, UINT32_MAX, &params->max_size);
  options_get_u32(o, "layers-per-endcap", 1, UINT32_MAX, &params->layers_per_endcap);
  params->density_on_same_layer = options_get_flag(o, "density-on-same-layer");
  params->higher_on_same_layer = options_get_flag(o, "higher-on-same-layer");
  if (!has_table)
    return;
  options_get_u32(o, "em-layers", 0, UINT32_MAX, &params->em_layer_count);
  params->local_time = !options_get_flag(o, "no-local-time");
  params->pca_cleaning = !options_get_flag(o, "no-pca-cleaning");
  if (params->pca_cleaning)
    options_get_u32(o, "pca-layer-range", 0, UINT32_MAX, &params->pca_layer_range);
}
