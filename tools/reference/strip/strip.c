#include "strip.h"

#include <math.h>
#include <stdlib.h>

enum { ABSENT = -1 };

/* A digi, or a module with strip 0. */
typedef struct entry {
  uint32_t detid, strip, row;
} entry;

typedef struct module {
  uint32_t detid;
  int strip_count;
  float inverse_thickness;
  const uint16_t *raw_noise;
  const uint8_t *bad;
  const float *gain;
  int adc[HGCLUE_STRIP_MAX_STRIPS];
  uint32_t digi[HGCLUE_STRIP_MAX_STRIPS];
} module;

typedef struct event {
  const hgclue_strip_params *params;
  const hgclue_strip_arrays *arrays;
  hgclue_strip_summary *summary;
} event;

static int compare_values(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int compare_entries(const void *left, const void *right) {
  const entry *a = left, *b = right;
  return a->detid != b->detid   ? compare_values(a->detid, b->detid)
         : a->strip != b->strip ? compare_values(a->strip, b->strip)
                                : compare_values(a->row, b->row);
}

static int compare_descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

static void remove_shot(int *adc, int strip_count) {
  int ranked[128], count = 0;
  for (int s = 0; s < strip_count; s++)
    if (adc[s] != ABSENT)
      ranked[count++] = adc[s];
  qsort(ranked, count, sizeof *ranked, compare_descending);
  if (count <= 64 || ranked[64] == 0)
    return;
  float median = (float)(ranked[63] + ranked[64]) / 2;
  for (int s = 0; s < strip_count; s++)
    if ((float)adc[s] <= median)
      adc[s] = ABSENT;
    else if (adc[s] < 254)
      adc[s] = (int)((float)adc[s] - median);
}

static float get_noise(const module *m, int s) { return 0.1f * (float)m->raw_noise[s]; }

static bool is_bad(const module *m, int s) { return s >= 0 && s < m->strip_count && m->bad && m->bad[s]; }

static bool passes_threshold(const module *m, int s, float threshold) {
  float cut = get_noise(m, s) * threshold;
  return cut < 256 && m->adc[s] >= (int)cut;
}

static bool is_member(const event *e, const module *m, int s) {
  return m->adc[s] != ABSENT && !is_bad(m, s) && passes_threshold(m, s, e->params->channel_threshold);
}

static bool can_bridge_gap(const event *e, const module *m, int left, int right) {
  uint32_t gap = right - left - 1;
  bool all_bad = true;
  for (int s = left + 1; s < right; s++)
    all_bad &= is_bad(m, s);
  return gap <= e->params->max_sequential_holes || (gap <= e->params->max_sequential_bad && all_bad);
}

static int compute_amplitude(const event *e, const module *m, int s) {
  if (!is_member(e, m, s) || m->adc[s] == 0)
    return 0;
  if (m->adc[s] >= 254)
    return m->adc[s];
  float q = truncf((float)m->adc[s] * (1.f / m->gain[s / 128]) + 0.5f);
  return q > 1022 ? 255 : q >= 254 ? 254 : (int)q;
}

static void add_row(const event *e, const module *m, int first, int last, uint32_t first_digi, bool accepted) {
  int charge = 0, size = last - first + 1;
  int64_t moment = 0;
  for (int j = 0; j < size; j++) {
    charge += compute_amplitude(e, m, first + j);
    moment += j * compute_amplitude(e, m, first + j);
  }
  accepted &= e->params->min_good_charge <= 0 || (float)charge * m->inverse_thickness > e->params->min_good_charge;
  if (!accepted && !e->params->keep_rejected)
    return;
  const hgclue_strip_clusters *out = &e->arrays->clusters;
  uint32_t row = e->summary->clusters++;
  if (out->detid)
    out->detid[row] = m->detid;
  if (out->first_strip)
    out->first_strip[row] = first;
  if (out->size)
    out->size[row] = size;
  if (out->charge)
    out->charge[row] = (float)charge;
  if (out->barycenter)
    out->barycenter[row] =
        charge ? ((float)first + (float)moment / (float)charge) + 0.5f : (float)(first + last + 1) / 2;
  if (out->first_digi)
    out->first_digi[row] = first_digi;
  if (out->first_amplitude)
    out->first_amplitude[row] = e->summary->amplitudes;
  if (out->true_cluster)
    out->true_cluster[row] = accepted;
  for (int j = 0; e->arrays->amplitudes.amplitude && j < size; j++)
    e->arrays->amplitudes.amplitude[e->summary->amplitudes + j] = compute_amplitude(e, m, first + j);
  e->summary->amplitudes += size;
}

static void evaluate_candidate(const event *e, const module *m, int first, int last) {
  const hgclue_strip_params *p = e->params;
  int sum = 0;
  float noise_squared = 0;
  bool has_seed = false;
  for (int s = first; s <= last; s++)
    if (is_member(e, m, s)) {
      sum += m->adc[s];
      noise_squared += get_noise(m, s) * get_noise(m, s);
      has_seed |= passes_threshold(m, s, p->seed_threshold);
    }
  if (!has_seed)
    return;
  bool accepted = (uint32_t)(last - first) < p->max_cluster_size &&
                  noise_squared * (p->cluster_threshold * p->cluster_threshold) <= (float)sum * (float)sum;
  uint32_t first_digi = m->digi[first];
  for (uint32_t k = 0; k < p->max_adjacent_bad; k++) {
    first -= is_bad(m, first - 1);
    last += is_bad(m, last + 1);
  }
  add_row(e, m, first, last, first_digi, accepted);
}

static void cluster_module(const event *e, module *m) {
  for (int s = 0; e->params->remove_apv_shots && s < m->strip_count; s += 128)
    remove_shot(m->adc + s, m->strip_count - s < 128 ? m->strip_count - s : 128);
  int first = ABSENT, last = ABSENT;
  for (int s = 0; s < m->strip_count; s++) {
    if (!is_member(e, m, s))
      continue;
    if (first != ABSENT && !can_bridge_gap(e, m, last, s)) {
      evaluate_candidate(e, m, first, last);
      first = ABSENT;
    }
    if (first == ABSENT)
      first = s;
    last = s;
  }
  if (first != ABSENT)
    evaluate_candidate(e, m, first, last);
}

static void load_digis(const event *e, module *m, const entry *digis, const entry *end) {
  for (int s = 0; s < m->strip_count; s++)
    m->adc[s] = ABSENT;
  for (const entry *digi = digis; digi < end; digi++) {
    uint32_t input_error = HGCLUE_NO_FAULT;
    if ((int)digi->strip >= m->strip_count) {
      input_error = HGCLUE_FAULT(digi->row, HGCLUE_STRIP_FAULT_OUTSIDE);
    } else if (m->adc[digi->strip] != ABSENT) {
      input_error = HGCLUE_FAULT(digi->row, HGCLUE_STRIP_FAULT_REPEATED);
    } else {
      m->adc[digi->strip] = e->arrays->digis.adc[digi->row];
      m->digi[digi->strip] = digi->row;
    }
    if (input_error < e->summary->fault)
      e->summary->fault = input_error;
  }
}

/* `modules` and `digis` are sorted. */
static void cluster_event(const event *e, const hgclue_strip_calibration *c, const entry *modules,
                          const uint32_t *first_strip, const uint32_t *first_apv, const entry *digis, module *m) {
  const entry *known = modules, *all = digis + e->arrays->digi_count;
  for (const entry *begin = digis, *end = digis; begin < all; begin = end) {
    while (end < all && end->detid == begin->detid)
      end++;
    while (known < modules + c->module_count && known->detid < begin->detid)
      known++;
    if (known == modules + c->module_count || known->detid != begin->detid) {
      e->summary->unknown_digis += end - begin;
      continue;
    }
    m->detid = known->detid;
    m->strip_count = c->strip_count[known->row];
    m->inverse_thickness = 1.f / (c->thickness ? c->thickness[known->row] : 0.029f);
    m->raw_noise = c->raw_noise + first_strip[known->row];
    m->bad = c->bad_strip ? c->bad_strip + first_strip[known->row] : nullptr;
    m->gain = c->gain + first_apv[known->row];
    load_digis(e, m, begin, end);
    if (!c->bad_module || !c->bad_module[known->row])
      cluster_module(e, m);
  }
}

bool reference_strip(const hgclue_strip_params *params, const hgclue_strip_calibration *calibration,
                     const hgclue_strip_arrays *arrays, hgclue_strip_summary *summary) {
  size_t module_count = calibration->module_count;
  entry *digis = calloc(arrays->digi_count + 1, sizeof *digis), *modules = calloc(module_count + 1, sizeof *modules);
  uint32_t *first_strip = calloc(module_count + 1, sizeof *first_strip);
  uint32_t *first_apv = calloc(module_count + 1, sizeof *first_apv);
  module *m = calloc(1, sizeof *m);
  bool is_allocated = digis && modules && first_strip && first_apv && m;
  if (is_allocated) {
    for (uint32_t i = 0; i < arrays->digi_count; i++)
      digis[i] = (entry){arrays->digis.detid[i], arrays->digis.strip[i], i};
    for (uint32_t i = 0; i < module_count; i++) {
      modules[i] = (entry){calibration->detid[i], 0, i};
      first_strip[i + 1] = first_strip[i] + calibration->strip_count[i];
      first_apv[i + 1] = first_apv[i] + (calibration->strip_count[i] + 127) / 128;
    }
    qsort(digis, arrays->digi_count, sizeof *digis, compare_entries);
    qsort(modules, module_count, sizeof *modules, compare_entries);
    *summary = (hgclue_strip_summary){.max_cluster_size = params->max_cluster_size, .fault = HGCLUE_NO_FAULT};
    cluster_event(&(event){params, arrays, summary}, calibration, modules, first_strip, first_apv, digis, m);
    if (summary->fault != HGCLUE_NO_FAULT)
      summary->clusters = summary->amplitudes = summary->unknown_digis = 0;
  }
  free(digis);
  free(modules);
  free(first_strip);
  free(first_apv);
  free(m);
  return is_allocated;
}
