#include "hcal.h"

#include <math.h>
#include <stdlib.h>

void reference_hcal_tabulate(const float bins[256], reference_hcal_shape *shape) {
  float p[256 + 25];
  for (int i = 0; i < 256 + 25; i++)
    p[i] = bins[i > 255 ? 255 : i];
  for (int i = 0; i < 256; i++) {
    float sum = 0;
    for (int k = i; k < i + 25; k++)
      sum += p[k];
    shape->acc_25ns[i] = sum;
    shape->diff_25ns[i] = p[i + 25] - p[i];
  }
  shape->acc_minus_one[0] = shape->acc_zero[0] = p[0];
  for (int i = 1; i < 25; i++) {
    shape->acc_minus_one[i] = shape->acc_minus_one[i - 1] + p[i - 1];
    shape->acc_zero[i] = shape->acc_zero[i - 1] + p[i];
  }
  for (int i = 0; i < 25; i++) {
    shape->diff_minus_one[i] = p[i] - p[0];
    shape->diff_zero[i] = p[i + 1] - p[0];
  }
}

/* Returns false if the slice is past the end of the table. */
static bool evaluate_slice(const reference_hcal_shape *shape, float t, int slice, float *value) {
  float u = -92.5f - t;
  int n = u > 0 ? 0 : (int)(fabsf(u) + 1.f);
  float o = ((float)n - 92.5f) - t;
  if (o == 1) {
    o = 0;
    n--;
  }
  int k = (int)o, b = o < (float)k + 0.5f ? k - 1 : k;
  int first_slice = n / 25, d = 24 - n % 25, j = d + 1 + 25 * (slice - first_slice - 1) + b;
  float f = (o - (float)b) - 0.5f;
  if (slice < first_slice)
    *value = 0;
  else if (slice == first_slice && b == -1)
    *value = fmaf(f, shape->diff_minus_one[d], shape->acc_minus_one[d]);
  else if (slice == first_slice)
    *value = fmaf(f, shape->diff_zero[d], shape->acc_zero[d]);
  else if (j <= 255)
    *value = fmaf(f, shape->diff_25ns[j], shape->acc_25ns[j]);
  else
    return false;
  return true;
}

/* Returns an hgclue_hcal_fault, or HGCLUE_NONE. */
static uint32_t evaluate_query(const hgclue_hcal_calibration *calibration, const reference_hcal_shape *by_id, int shift,
                               uint32_t channel, float time, hgclue_hcal_pulse *pulse) {
  if (channel >= calibration->channel_count)
    return HGCLUE_HCAL_FAULT_CHANNEL;
  uint32_t id = calibration->param1[channel] / (1u << 18) % 512;
  if (id == 0)
    return HGCLUE_HCAL_FAULT_NO_SHAPE;
  if (!isfinite(time) || time < -92.5f || time > 1e6f)
    return HGCLUE_HCAL_FAULT_TIME;
  for (int sample = 0; sample < 10; sample++)
    if (!evaluate_slice(&by_id[id], time, sample + shift, &pulse->sample[sample]))
      return HGCLUE_HCAL_FAULT_SHIFT;
  return HGCLUE_NONE;
}

bool reference_hcal(const hgclue_hcal_params *params, const hgclue_hcal_calibration *calibration,
                    const hgclue_hcal_arrays *arrays, hgclue_hcal_summary *summary) {
  reference_hcal_shape *by_id = calloc(512, sizeof *by_id);
  if (!by_id)
    return false;
  for (uint32_t i = 0; i < calibration->shape_count; i++)
    reference_hcal_tabulate(calibration->shape_bins + 256 * i, &by_id[calibration->shape_id[i]]);
  summary->fault = HGCLUE_NO_FAULT;
  for (uint32_t i = 0; i < arrays->query_count; i++) {
    hgclue_hcal_pulse *pulse = &arrays->pulses.pulse[i];
    uint32_t code =
        evaluate_query(calibration, by_id, params->shift, arrays->queries.channel[i], arrays->queries.time[i], pulse);
    if (code != HGCLUE_NONE)
      *pulse = (hgclue_hcal_pulse){0};
    if (code != HGCLUE_NONE && summary->fault == HGCLUE_NO_FAULT)
      summary->fault = HGCLUE_FAULT(i, code);
  }
  free(by_id);
  return true;
}
