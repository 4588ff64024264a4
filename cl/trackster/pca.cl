/* The rule for the eigenvalues and axes of a covariance matrix, with a trackster in each lane.
 *
 * The matrix is scaled to a maximum of 1, and each result below 2^-40 is flushed, so none depends on a subnormal. */
#include "kernel_args.cl"

enum { JACOBI_SWEEPS = 5 };

/* `off_diagonal[i]` joins the indices i and i + 1, modulo 3. `axes[i]` belongs to `diagonal[i]`. */
typedef struct eigensystem {
  vfloat diagonal[3], off_diagonal[3], axes[3][3];
} eigensystem;

HG_INLINE void rotate_pair(vfloat cosine, vfloat sine, vfloat *a, vfloat *b) {
  const vfloat first = flush_coordinate(cosine * *a - sine * *b);
  *b = flush_coordinate(sine * *a + cosine * *b);
  *a = first;
}

/* The Jacobi rotation that zeroes `off_diagonal[p]`. */
HG_INLINE void rotate(eigensystem *e, uint p) {
  const uint q = (p + 1) % 3, r = (p + 2) % 3;
  const vfloat element = e->off_diagonal[p];
  const vfloat theta = hg_divide(e->diagonal[q] - e->diagonal[p], element == 0 ? (vfloat)1 : 2 * element);
  const vfloat size = hg_divide((vfloat)1, fabs(theta) + hg_sqrt(theta * theta + 1));
  const vfloat tangent = element == 0 ? (vfloat)0 : theta < 0 ? -size : size;
  const vfloat cosine = hg_divide((vfloat)1, hg_sqrt(tangent * tangent + 1)), sine = tangent * cosine;
  e->diagonal[p] = flush_coordinate(e->diagonal[p] - tangent * element);
  e->diagonal[q] = flush_coordinate(e->diagonal[q] + tangent * element);
  e->off_diagonal[p] = 0;
  rotate_pair(cosine, sine, &e->off_diagonal[r], &e->off_diagonal[q]);
  HG_UNROLL
  for (uint k = 0; k < 3; k++)
    rotate_pair(cosine, sine, &e->axes[p][k], &e->axes[q][k]);
}

HG_INLINE void swap_lanes(vmask is_swapped, vfloat *a, vfloat *b) {
  const vfloat first = *a;
  *a = is_swapped ? *b : first;
  *b = is_swapped ? first : *b;
}

HG_INLINE void order_pair(eigensystem *e, uint p) {
  const vmask is_swapped = e->diagonal[p] < e->diagonal[p + 1];
  swap_lanes(is_swapped, &e->diagonal[p], &e->diagonal[p + 1]);
  HG_UNROLL
  for (uint k = 0; k < 3; k++)
    swap_lanes(is_swapped, &e->axes[p][k], &e->axes[p + 1][k]);
}

/* Makes `z_sign` times the z component positive, or if that is 0, the first component of maximum magnitude. */
HG_INLINE void orient_axis(vfloat *axis, vfloat z_sign) {
  vfloat largest = axis[0];
  largest = fabs(axis[1]) > fabs(largest) ? axis[1] : largest;
  largest = fabs(axis[2]) > fabs(largest) ? axis[2] : largest;
  const vfloat product = z_sign * axis[2], deciding = product != 0 ? product : largest;
  HG_UNROLL
  for (uint k = 0; k < 3; k++)
    axis[k] = deciding < 0 ? 0 - axis[k] : axis[k];
}

/* Leaves the eigenvalues in `diagonal`, in decreasing order. `covariance` has the diagonal and then `off_diagonal`. */
HG_INLINE void solve_eigensystem(const vfloat *covariance, vfloat barycenter_z, eigensystem *e) {
  vfloat scale = FLT_MIN;
  HG_UNROLL
  for (uint i = 0; i < 6; i++)
    scale = hg_max(scale, fabs(covariance[i]));
  HG_UNROLL
  for (uint i = 0; i < 3; i++) {
    e->diagonal[i] = flush_coordinate(hg_divide(covariance[i], scale));
    e->off_diagonal[i] = flush_coordinate(hg_divide(covariance[3 + i], scale));
    HG_UNROLL
    for (uint k = 0; k < 3; k++)
      e->axes[i][k] = i == k ? 1.0f : 0.0f;
  }
  HG_NO_UNROLL
  for (uint sweep = 0; sweep < JACOBI_SWEEPS; sweep++)
    rotate(e, 0), rotate(e, 1), rotate(e, 2);
  order_pair(e, 0), order_pair(e, 1), order_pair(e, 0);
  HG_UNROLL
  for (uint i = 0; i < 3; i++) {
    e->diagonal[i] = hg_flush_product(hg_max(e->diagonal[i], (vfloat)0) * scale);
    orient_axis(e->axes[i], i == 0 ? barycenter_z : (vfloat)0);
  }
}
