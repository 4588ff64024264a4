/** @file
 * The constants of HGCal's columns. Compiles as C, C++ and OpenCL C. */
#ifndef HGCLUE_SHARED_HGCAL_H
#define HGCLUE_SHARED_HGCAL_H

/** The `time` and `time_error` of a row without a time. */
#define HGCLUE_NO_TIME (-99.0f)
#define HGCLUE_NO_TIME_ERROR (-1.0f)

/** The limits of hits and of layer clusters. The minimum of z is a magnitude. The range of phi is -pi to 2 pi, with a
 * margin for rounded values. */
#define HGCLUE_HGCAL_MAX_COORDINATE 1e6f
#define HGCLUE_HGCAL_MIN_Z 1e-6f
#define HGCLUE_HGCAL_MIN_PHI (-3.142f)
#define HGCLUE_HGCAL_MAX_PHI 6.284f
#define HGCLUE_HGCAL_MAX_TIME 1e9f
#define HGCLUE_HGCAL_MIN_TIME_ERROR 1e-9f

/** The values of `class_index`. */
enum hgclue_hgcal_class {
  HGCLUE_CLASS_EM_SILICON = 0,
  HGCLUE_CLASS_HADRONIC_SILICON = 1,
  HGCLUE_CLASS_SCINTILLATOR = 2
};
#define HGCLUE_HGCAL_CLASS_COUNT 3

#endif
