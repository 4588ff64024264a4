/* The limits of the input values. They keep every later result finite, so no other pass detects an error. */
#include "kernel_args.cl"

/* Keeps the lowest code of each row, since the checks run in decreasing order of their codes. */
HG_INLINE void require(vmask is_valid, uint code, vuint *codes) { *codes = is_valid ? *codes : (vuint)code; }

/* The error words of the input rows from `first` to `end`, with HGCLUE_NO_FAULT for a valid row. */
HG_INLINE vuint check_rows(const kernel_args *args, uint first, uint end) {
  vuint codes = HGCLUE_NO_FAULT;
  if (args->clusters.time) {
    const vfloat time = hg_load_float(args->clusters.time, first, end);
    const vfloat error = hg_flush(hg_load_float(args->clusters.time_error, first, end));
    require(error <= 0 || (error >= HGCLUE_HGCAL_MIN_TIME_ERROR && error <= HGCLUE_HGCAL_MAX_TIME),
            HGCLUE_TRACKSTER_INVALID_TIME_ERROR, &codes);
    require(!(error > 0) || fabs(time) <= HGCLUE_HGCAL_MAX_TIME, HGCLUE_TRACKSTER_INVALID_TIME, &codes);
  }
  const vuint classes = load_classes(args, first, end);
  require(classes < HGCLUE_HGCAL_CLASS_COUNT, HGCLUE_TRACKSTER_INVALID_CLASS_INDEX, &codes);
  require(as_vuint(hg_load_int(args->clusters.layer, first, end)) < 2u * args->rules->layers_per_endcap,
          HGCLUE_TRACKSTER_INVALID_LAYER, &codes);
  if (args->clusters.radius) {
    const vfloat radius = hg_flush(hg_load_float(args->clusters.radius, first, end));
    require(classes != HGCLUE_CLASS_SCINTILLATOR || (radius >= 0 && radius <= HGCLUE_TRACKSTER_MAX_DISTANCE),
            HGCLUE_TRACKSTER_INVALID_RADIUS, &codes);
  }
  require(fabs(hg_load_float(args->clusters.energy, first, end)) <= HGCLUE_TRACKSTER_MAX_ENERGY,
          HGCLUE_TRACKSTER_INVALID_ENERGY, &codes);
  if (args->clusters.phi) {
    const vfloat phi = hg_load_float(args->clusters.phi, first, end);
    require(phi >= HGCLUE_HGCAL_MIN_PHI && phi <= HGCLUE_HGCAL_MAX_PHI, HGCLUE_TRACKSTER_INVALID_PHI, &codes);
  }
  const vfloat z = fabs(hg_load_float(args->clusters.z, first, end));
  require(z >= HGCLUE_HGCAL_MIN_Z && z <= HGCLUE_HGCAL_MAX_COORDINATE, HGCLUE_TRACKSTER_INVALID_Z, &codes);
  require(fabs(hg_load_float(args->clusters.y, first, end)) <= HGCLUE_HGCAL_MAX_COORDINATE, HGCLUE_TRACKSTER_INVALID_Y,
          &codes);
  require(fabs(hg_load_float(args->clusters.x, first, end)) <= HGCLUE_HGCAL_MAX_COORDINATE, HGCLUE_TRACKSTER_INVALID_X,
          &codes);
  return hg_get_rows(first, end) * HGCLUE_FAULT(1, 0) | codes;
}

/* The bits of the value that the error word `error` refers to. */
HG_INLINE uint read_invalid_value(const kernel_args *args, uint error) {
  const uint row = HGCLUE_FAULT_ROW(error);
  switch (HGCLUE_FAULT_CODE(error)) {
  case HGCLUE_TRACKSTER_INVALID_X: return as_uint(args->clusters.x[row]);
  case HGCLUE_TRACKSTER_INVALID_Y: return as_uint(args->clusters.y[row]);
  case HGCLUE_TRACKSTER_INVALID_Z: return as_uint(args->clusters.z[row]);
  case HGCLUE_TRACKSTER_INVALID_PHI: return as_uint(args->clusters.phi[row]);
  case HGCLUE_TRACKSTER_INVALID_ENERGY: return as_uint(args->clusters.energy[row]);
  case HGCLUE_TRACKSTER_INVALID_RADIUS: return as_uint(args->clusters.radius[row]);
  case HGCLUE_TRACKSTER_INVALID_LAYER: return args->clusters.layer[row];
  case HGCLUE_TRACKSTER_INVALID_CLASS_INDEX: return args->clusters.class_index[row];
  case HGCLUE_TRACKSTER_INVALID_TIME: return as_uint(args->clusters.time[row]);
  case HGCLUE_TRACKSTER_INVALID_TIME_ERROR: return as_uint(args->clusters.time_error[row]);
  case HGCLUE_TRACKSTER_INVALID_EVENT_OFFSETS: return args->event_offsets[row];
  case HGCLUE_TRACKSTER_INVALID_DEVICE_CLUSTER_COUNT: return args->device_cluster_count[row];
  default: return 0;
  }
}
