#include "layer_stage.h"

#include "commands/labels.h"
#include "io/convert.h"

static bool check_scintillator_roles(const layer_stage *stage, const batch *b, const hgclue_layer_params *params,
                                     io_error *error) {
  int missing = HITS_ETA, last = params->use_2x2 ? HITS_IPHI : HITS_PHI;
  while (missing <= last && stage->hits[missing].name)
    missing++;
  for (size_t hit = 0; missing <= last && hit < b->input.row_count; hit++)
    if (get_hit_class(stage, params, hit) == HGCLUE_CLASS_SCINTILLATOR) {
      const char *name = hits_get_hgcal_role_name(missing);
      io_set_error(error, "a scintillator hit requires the column %s; name it with --column %s=NAME%s", name, name,
                   missing >= HITS_IETA ? ", or give --no-2x2" : "");
      return fail_at_row(batch_get_file(b, hit), &b->input, hit, error);
    }
  return true;
}

/* Among silicon hits, ieta and iphi are read as floats, so that those hits need no value. The column is replaced by
 * integers unless a value is missing. */
static bool convert_tile_indices(layer_stage *stage, const run_state *run, const batch *b,
                                 const hgclue_layer_params *params, int role_index, results *r, const int32_t **indices,
                                 io_error *error) {
  io_column *column = &stage->hits[role_index];
  *indices = column->data;
  if (column->type != IO_F64)
    return true;
  const double *values = column->data;
  int32_t *converted = results_allocate_pinned(r, b->input.row_count, sizeof *converted);
  bool are_all_integers = true;
  for (size_t hit = 0; converted && hit < b->input.row_count; hit++) {
    if (io_convert(values + hit, IO_F64, converted + hit, IO_I32, 1, &(size_t){}) == IO_CONVERTED)
      continue;
    if (get_hit_class(stage, params, hit) == HGCLUE_CLASS_SCINTILLATOR) {
      io_set_error(error, "column %s must be a 32-bit integer in scintillator (value: %s)",
                   schema_get_name(&run->schema, role_index), format_cell(column, hit).text);
      return fail_at_row(batch_get_file(b, hit), &b->input, hit, error);
    }
    converted[hit] = 0;
    are_all_integers = false;
  }
  *indices = converted;
  if (are_all_integers)
    *column = (io_column){column->name, IO_I32, converted};
  return true;
}

bool layer_stage_begin(layer_stage *stage, const run_state *run, const batch *b, const hgclue_layer_params *params,
                       results *r, io_error *error) {
  const uint32_t *detid = get_input_columns(run, b, r, stage->hits);
  const io_column *in = stage->hits;
  hgclue_layer_arrays *a = &stage->arrays;
  a->hit_count = (uint32_t)b->input.row_count;
  a->hits = (hgclue_layer_hits_const){.x = in[HITS_X].data,
                                      .y = in[HITS_Y].data,
                                      .z = in[HITS_Z].data,
                                      .weight = in[HITS_WEIGHT].data,
                                      .layer = in[HITS_LAYER].data,
                                      .sigma_noise = in[HITS_SIGMA_NOISE].data,
                                      .detid = detid,
                                      .class_index = in[HITS_CLASS].data,
                                      .threshold = in[HITS_THRESHOLD].data,
                                      .eta = in[HITS_ETA].data,
                                      .phi = in[HITS_PHI].data,
                                      .time = in[HITS_TIME].data,
                                      .time_error = in[HITS_TIME_ERROR].data,
                                      .cell_size = in[HITS_CELL_SIZE].data};
  if (has_many_events(run)) {
    a->event_count = b->event_count;
    a->event_offsets = b->offsets;
  }
  return check_scintillator_roles(stage, b, params, error) &&
         convert_tile_indices(stage, run, b, params, HITS_IETA, r, &a->hits.ieta, error) &&
         convert_tile_indices(stage, run, b, params, HITS_IPHI, r, &a->hits.iphi, error);
}

void layer_stage_add_hit_table(layer_stage *stage, const batch *b, const hgclue_layer_params *params, int table,
                               results *r) {
  static const int positions[] = {HITS_X, HITS_Y, NO_ROLE}, angles[] = {HITS_ETA, HITS_PHI, NO_ROLE};
  bool clusters_angles = params->default_class == HGCLUE_CLASS_SCINTILLATOR;
  r->tables[table].offsets = b->offsets;
  stage->hit_indices = results_add(r, table, "index", IO_I32, b->input.row_count);
  add_role_columns(r, table, stage->hits, clusters_angles ? angles : positions);
  add_role_columns(r, table, stage->hits, (const int[]){HITS_LAYER, HITS_WEIGHT, NO_ROLE});
  stage->arrays.labels = add_label_columns(r, table, "clusterId", b->input.row_count);
  add_role_columns(r, table, stage->hits, (const int[]){HITS_SIGMA_NOISE, HITS_DETID, HITS_CLASS, NO_ROLE});
  add_role_columns(r, table, stage->hits, clusters_angles ? positions : angles);
  add_role_columns(
      r, table, stage->hits,
      (const int[]){HITS_Z, HITS_IETA, HITS_IPHI, HITS_THRESHOLD, HITS_TIME, HITS_TIME_ERROR, HITS_CELL_SIZE, NO_ROLE});
}

static void *allocate_cluster_column(layer_stage *stage, results *r, int role_index) {
  io_type type = get_role_type(role_index);
  void *data = results_allocate_pinned(r, stage->arrays.hit_count, io_get_type_size(type));
  stage->clusters[role_index] = (io_column){hits_get_hgcal_role_name(role_index), type, data};
  return data;
}

void layer_stage_allocate_clusters(layer_stage *stage, const batch *b, results *r) {
  hgclue_layer_arrays *a = &stage->arrays;
  hgclue_layer_clusters *clusters = &a->clusters;
  a->cluster_offsets = results_allocate(r, b->event_count + 1, sizeof *a->cluster_offsets);
  stage->cluster_indices = results_allocate(r, a->hit_count, sizeof *stage->cluster_indices);
  clusters->seed = results_allocate_pinned(r, a->hit_count, sizeof *clusters->seed);
  clusters->energy = allocate_cluster_column(stage, r, HITS_ENERGY);
  clusters->layer = allocate_cluster_column(stage, r, HITS_LAYER);
  clusters->size = allocate_cluster_column(stage, r, HITS_SIZE);
  clusters->class_index = allocate_cluster_column(stage, r, HITS_CLASS);
  clusters->time = allocate_cluster_column(stage, r, HITS_TIME);
  clusters->time_error = allocate_cluster_column(stage, r, HITS_TIME_ERROR);
  if (stage->hits[HITS_X].name && stage->hits[HITS_Y].name) {
    clusters->x = allocate_cluster_column(stage, r, HITS_X);
    clusters->y = allocate_cluster_column(stage, r, HITS_Y);
    clusters->radius = allocate_cluster_column(stage, r, HITS_RADIUS);
  }
  if (stage->hits[HITS_Z].name)
    clusters->z = allocate_cluster_column(stage, r, HITS_Z);
  if (stage->hits[HITS_DETID].type == IO_U64)
    stage->clusters[HITS_DETID] = (io_column){"detid", IO_U64, results_allocate(r, a->hit_count, sizeof(uint64_t))};
  else
    clusters->detid = allocate_cluster_column(stage, r, HITS_DETID);
}

void layer_stage_complete(const layer_stage *stage, const batch *b) {
  const uint32_t *offsets = stage->arrays.cluster_offsets;
  if (stage->hit_indices)
    fill_row_indices(stage->hit_indices, b->offsets, b->event_count);
  if (!offsets)
    return;
  fill_row_indices(stage->cluster_indices, offsets, b->event_count);
  if (stage->clusters[HITS_DETID].type != IO_U64)
    return;
  const uint64_t *hit_ids = stage->hits[HITS_DETID].data;
  uint64_t *cluster_ids = stage->clusters[HITS_DETID].data;
  for (uint32_t index = 0; index < b->event_count; index++)
    for (uint32_t row = offsets[index]; row < offsets[index + 1]; row++)
      cluster_ids[row] = hit_ids[b->offsets[index] + stage->arrays.clusters.seed[row]];
}
