/* A program's kernels, each with a copy of its arguments, so that a launch sets only those that changed. */
#ifndef HG_KERNEL_H
#define HG_KERNEL_H

#include "runtime/device.h"

constexpr uint32_t HG_MAX_KERNELS = 24;
constexpr uint32_t HG_MAX_ARGUMENTS = 64;
constexpr uint32_t HG_MAX_PARAMS_BYTES = 576;
constexpr uint32_t HG_PARAMS_ARGUMENT = 1;

typedef struct hg_kernel {
  cl_kernel opencl;
  char name[48];
  uint64_t cached_mask;   /* a bit for each argument whose copy is valid */
  uint64_t borrowed_mask; /* a bit for each argument that expires with the call */
  uint64_t values[HG_MAX_ARGUMENTS];
  unsigned char params[HG_MAX_PARAMS_BYTES]; /* argument HG_PARAMS_ARGUMENT, the only one that may exceed 8 bytes */
} hg_kernel;

typedef struct hg_kernel_set {
  cl_program program; /* borrowed; nullptr unless the kernels fit the device */
  uint32_t count;
  hg_kernel kernels[HG_MAX_KERNELS];
} hg_kernel_set;

/* Replaces the kernels by those of `program`. Sets `set->program` only if all can run in groups of `group_size`. */
hgclue_status hg_create_kernels(hg_kernel_set *set, const hg_device *device, cl_program program, uint32_t group_size,
                                hgclue_error *error);
void hg_release_kernels(hg_kernel_set *set);

/* Returns nullptr if there is no kernel `name`. */
hg_kernel *hg_find_kernel(hg_kernel_set *set, const char *name);

/* `borrowed` marks a buffer that may be released after the call. A new buffer can then get the same handle, so an equal
 * handle in a later call does not prove that the argument is unchanged. */
hgclue_status hg_set_argument(hg_kernel *kernel, cl_uint index, size_t bytes, const void *value, bool borrowed,
                              hgclue_error *error);

/* Invalidates the copies of all arguments, or only of the borrowed ones. */
void hg_expire_arguments(hg_kernel_set *set, bool only_borrowed);

#endif
