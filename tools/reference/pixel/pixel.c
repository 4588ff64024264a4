#include "pixel.h"

#include <stdlib.h>
#include <string.h>

enum { HOLE_ID = 65534, HOLE = -1, DUPLICATE = -2, LOW_CHARGE = -3 };

typedef struct pixel {
  uint32_t digi_count;
  uint32_t component; /* counts from 1 */
  bool fake;
} pixel;

typedef struct component {
  uint64_t charge, sum_x, sum_y;
  uint32_t size;
  uint16_t min_x, max_x, min_y, max_y;
  int32_t clus;
} component;

typedef struct event {
  const hgclue_pixel_params *params;
  hgclue_pixel_digis_const digis;
  bool remove_duplicates;
  uint32_t *first, *next; /* each module's digis, as a list */
  pixel *pixels;          /* of the current module */
  pixel **filled;
  size_t filled_count;
  uint32_t *keys; /* xx << 16 | yy of the current module's digis */
} event;

static void *allocate_zeroed(size_t count, size_t bytes) {
  void *memory = calloc(count + 1, bytes);
  if (!memory)
    abort();
  return memory;
}

static uint32_t find_first_error(const hgclue_pixel_params *params, hgclue_pixel_digis_const digis, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (digis.module_ind[i] == HOLE_ID)
      continue;
    if (digis.module_ind[i] >= params->module_count)
      return HGCLUE_FAULT(i, HGCLUE_PIXEL_FAULT_MODULE);
    if (digis.xx[i] >= params->rows)
      return HGCLUE_FAULT(i, HGCLUE_PIXEL_FAULT_X);
    if (digis.yy[i] >= params->columns)
      return HGCLUE_FAULT(i, HGCLUE_PIXEL_FAULT_Y);
  }
  return HGCLUE_NO_FAULT;
}

static void set_label(hgclue_pixel_labels labels, uint32_t i, int32_t clus, uint32_t module) {
  if (labels.clus)
    labels.clus[i] = clus;
  if (labels.kept_module)
    labels.kept_module[i] = clus < 0 ? HOLE_ID : module;
}

/* Labels every digi a hole, and lists each module's digis unless one is invalid. */
static event create_event(const hgclue_pixel_params *params, hgclue_pixel_digis_const digis, uint32_t count,
                          hgclue_pixel_labels labels, hgclue_pixel_summary *summary) {
  size_t area = (size_t)params->rows * params->columns;
  event e = {params, digis, params->remove_duplicates};
  e.first = allocate_zeroed(params->module_count, sizeof *e.first);
  e.next = allocate_zeroed(count, sizeof *e.next);
  e.keys = allocate_zeroed(count, sizeof *e.keys);
  e.pixels = allocate_zeroed(area, sizeof *e.pixels);
  e.filled = allocate_zeroed(9 * (size_t)count, sizeof(pixel *)); /* a digi and its neighbours */
  memset(e.first, 0xFF, params->module_count * sizeof *e.first);
  *summary = (hgclue_pixel_summary){.fault = find_first_error(params, digis, count)};
  for (uint32_t i = count; i-- > 0;) {
    set_label(labels, i, HOLE, HOLE_ID);
    if (summary->fault != HGCLUE_NO_FAULT || digis.module_ind[i] == HOLE_ID)
      continue;
    e.next[i] = e.first[digis.module_ind[i]];
    e.first[digis.module_ind[i]] = i;
    summary->modules += e.next[i] == HGCLUE_NONE;
  }
  return e;
}

static void destroy_event(event *e) {
  free(e->first);
  free(e->next);
  free(e->keys);
  free(e->pixels);
  free(e->filled);
}

static pixel *get_pixel(const event *e, int x, int y) {
  if (x < 0 || y < 0 || x >= (int)e->params->rows || y >= (int)e->params->columns)
    return nullptr;
  return &e->pixels[(size_t)y * e->params->rows + x];
}

static pixel *get_digi_pixel(const event *e, uint32_t i) { return get_pixel(e, e->digis.xx[i], e->digis.yy[i]); }

static bool is_real(const event *e, const pixel *p) {
  return p && (e->remove_duplicates ? p->digi_count == 1 : p->digi_count);
}

static bool is_dilated(const event *e, int x, int y) {
  if (y < 0 || y >= (int)e->params->columns)
    return false;
  if (x < 0 || x >= (int)e->params->rows)
    return true;
  for (int k = 0; k < 9; k++)
    if (is_real(e, get_pixel(e, x + k % 3 - 1, y + k / 3 - 1)))
      return true;
  return false;
}

static bool is_morphed(const hgclue_pixel_params *params, uint32_t module) {
  bool is_listed = params->morph_module_count == 0;
  for (uint32_t k = 0; k < params->morph_module_count; k++)
    is_listed |= params->morph_modules[k] == module;
  return params->morphing && is_listed;
}

static void add_fakes(event *e, uint32_t module) {
  for (uint32_t i = e->first[module]; i != HGCLUE_NONE; i = e->next[i])
    for (int k = 0; k < 9; k++) {
      int x = e->digis.xx[i] + k % 3 - 1, y = e->digis.yy[i] + k / 3 - 1;
      pixel *p = get_pixel(e, x, y);
      if (p && !is_real(e, p))
        p->fake = is_dilated(e, x, y) && is_dilated(e, x - 1, y) && is_dilated(e, x + 1, y) &&
                  is_dilated(e, x, y - 1) && is_dilated(e, x, y + 1);
    }
}

static void fill_component(event *e, pixel *start, uint32_t number) {
  size_t next = e->filled_count;
  start->component = number;
  e->filled[e->filled_count++] = start;
  for (; next < e->filled_count; next++) {
    int index = (int)(e->filled[next] - e->pixels), rows = (int)e->params->rows;
    for (int k = 0; k < 9; k++) {
      pixel *p = get_pixel(e, index % rows + k % 3 - 1, index / rows + k / 3 - 1);
      if (p && !p->component && (p->fake || is_real(e, p))) {
        p->component = number;
        e->filled[e->filled_count++] = p;
      }
    }
  }
}

static void count_digis(event *e, uint32_t module) {
  for (uint32_t i = e->first[module]; i != HGCLUE_NONE; i = e->next[i])
    get_digi_pixel(e, i)->digi_count++;
}

/* Every fake is adjacent to a real pixel, so it has been filled. */
static void clear_pixels(event *e, uint32_t module) {
  for (uint32_t i = e->first[module]; i != HGCLUE_NONE; i = e->next[i])
    *get_digi_pixel(e, i) = (pixel){};
  while (e->filled_count)
    *e->filled[--e->filled_count] = (pixel){};
}

static void add_digi(component *c, uint16_t x, uint16_t y, uint64_t adc) {
  c->size++;
  c->charge += adc;
  c->sum_x += adc * x;
  c->sum_y += adc * y;
  c->min_x = x < c->min_x ? x : c->min_x;
  c->max_x = x > c->max_x ? x : c->max_x;
  c->min_y = y < c->min_y ? y : c->min_y;
  c->max_y = y > c->max_y ? y : c->max_y;
}

static float compute_centre(uint64_t sum, uint64_t charge, int low, int high) {
  return charge ? (float)sum / (float)charge : (float)(low + high) / 2;
}

#define SET_IF_PRESENT(column, row, value) ((column) ? (void)((column)[row] = (value)) : (void)0)

static void write_cluster(hgclue_pixel_clusters table, uint32_t row, uint32_t module, const component *c) {
  SET_IF_PRESENT(table.module, row, module);
  SET_IF_PRESENT(table.size, row, c->size);
  SET_IF_PRESENT(table.charge, row, c->charge);
  SET_IF_PRESENT(table.min_x, row, c->min_x);
  SET_IF_PRESENT(table.max_x, row, c->max_x);
  SET_IF_PRESENT(table.min_y, row, c->min_y);
  SET_IF_PRESENT(table.max_y, row, c->max_y);
  SET_IF_PRESENT(table.x, row, compute_centre(c->sum_x, c->charge, c->min_x, c->max_x));
  SET_IF_PRESENT(table.y, row, compute_centre(c->sum_y, c->charge, c->min_y, c->max_y));
}

static uint32_t get_threshold(const hgclue_pixel_params *params, uint32_t module) {
  if (params->threshold_count)
    return params->thresholds[module];
  return module < params->layer1_modules ? params->layer1_threshold : params->threshold;
}

static int compare_keys(const void *left, const void *right) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return (a > b) - (a < b);
}

/* Numbers the components from 1, by their minimum key. Returns their count. */
static uint32_t find_components(event *e, uint32_t module, component *components) {
  uint32_t key_count = 0, count = 0;
  for (uint32_t i = e->first[module]; i != HGCLUE_NONE; i = e->next[i])
    e->keys[key_count++] = (uint32_t)e->digis.xx[i] << 16 | e->digis.yy[i];
  qsort(e->keys, key_count, sizeof *e->keys, compare_keys);
  for (uint32_t i = 0; i < key_count; i++) {
    pixel *p = get_pixel(e, (int)(e->keys[i] >> 16), (int)(e->keys[i] & 0xFFFF));
    if (is_real(e, p) && !p->component) {
      fill_component(e, p, ++count);
      components[count] = (component){.min_x = UINT16_MAX, .min_y = UINT16_MAX, .clus = LOW_CHARGE};
    }
  }
  return count;
}

static uint32_t cluster_module(event *e, const hgclue_pixel_arrays *arrays, uint32_t module, uint32_t first_row,
                               component *components) {
  count_digis(e, module);
  if (is_morphed(e->params, module))
    add_fakes(e, module);
  uint32_t component_count = find_components(e, module, components), cluster_count = 0;
  for (uint32_t i = e->first[module]; i != HGCLUE_NONE; i = e->next[i])
    if (is_real(e, get_digi_pixel(e, i)))
      add_digi(&components[get_digi_pixel(e, i)->component], e->digis.xx[i], e->digis.yy[i], e->digis.adc[i]);
  for (uint32_t c = 1; c <= component_count; c++)
    if (components[c].charge >= get_threshold(e->params, module)) {
      write_cluster(arrays->clusters, first_row + cluster_count, module, &components[c]);
      components[c].clus = (int32_t)cluster_count++;
    }
  for (uint32_t i = e->first[module]; i != HGCLUE_NONE; i = e->next[i]) {
    const pixel *p = get_digi_pixel(e, i);
    set_label(arrays->labels, i, is_real(e, p) ? components[p->component].clus : DUPLICATE, module);
  }
  clear_pixels(e, module);
  return cluster_count;
}

static void list_modules(const event *e, const hgclue_pixel_arrays *arrays, uint32_t occupied_count) {
  hgclue_pixel_modules out = arrays->modules;
  for (uint32_t r = 0; r <= e->params->module_count; r++) {
    SET_IF_PRESENT(out.module_start, r, r ? arrays->digi_count : occupied_count);
    SET_IF_PRESENT(out.module_id, r, HGCLUE_NONE);
  }
  for (uint32_t i = 0, r = 0; r < occupied_count; i++) {
    uint32_t module = e->digis.module_ind[i];
    if (module != HOLE_ID && e->first[module] == i) {
      SET_IF_PRESENT(out.module_id, r, module);
      SET_IF_PRESENT(out.module_start, r + 1, i);
      r++;
    }
  }
}

void reference_pixel(const hgclue_pixel_params *params, const hgclue_pixel_arrays *arrays,
                     hgclue_pixel_summary *summary) {
  event e = create_event(params, arrays->digis, arrays->digi_count, arrays->labels, summary);
  component *components = allocate_zeroed(arrays->digi_count, sizeof *components);
  list_modules(&e, arrays, summary->modules);
  for (uint32_t module = 0; module <= params->module_count; module++) {
    uint32_t cluster_count =
        module < params->module_count ? cluster_module(&e, arrays, module, summary->clusters, components) : 0;
    SET_IF_PRESENT(arrays->modules.clus_in_module, module, cluster_count);
    SET_IF_PRESENT(arrays->modules.clus_module_start, module, summary->clusters);
    summary->clusters += cluster_count;
  }
  free(components);
  destroy_event(&e);
}

void reference_pixel_duplicates(const hgclue_pixel_params *params, const hgclue_pixel_duplicates_arrays *arrays,
                                hgclue_pixel_summary *summary) {
  event e = create_event(params, arrays->digis, arrays->digi_count, arrays->labels, summary);
  size_t column_words = (params->rows + 15) / 16;
  if (arrays->bitmap)
    memset(arrays->bitmap, 0, column_words * params->columns * sizeof *arrays->bitmap);
  for (uint32_t module = 0; module < params->module_count; module++) {
    count_digis(&e, module);
    for (uint32_t i = e.first[module]; i != HGCLUE_NONE; i = e.next[i]) {
      bool repeated = get_digi_pixel(&e, i)->digi_count > 1;
      set_label(arrays->labels, i, repeated ? DUPLICATE : 0, module);
      if (arrays->bitmap && module == arrays->bitmap_module)
        arrays->bitmap[e.digis.yy[i] * column_words + e.digis.xx[i] / 16] |= (repeated ? 3U : 1U)
                                                                             << e.digis.xx[i] % 16 * 2;
    }
    clear_pixels(&e, module);
  }
  destroy_event(&e);
}
