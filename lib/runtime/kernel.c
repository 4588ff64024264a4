#include "runtime/kernel.h"

#include <string.h>

void hg_release_kernels(hg_kernel_set *set) {
  while (set->count)
    clReleaseKernel(set->kernels[--set->count].opencl);
  set->program = nullptr;
}

hgclue_status hg_create_kernels(hg_kernel_set *set, const hg_device *device, cl_program program, uint32_t group_size,
                                hgclue_error *error) {
  cl_kernel handles[HG_MAX_KERNELS];
  cl_uint count;
  hg_release_kernels(set);
  HG_TRY(HG_CL(error, clCreateKernelsInProgram, program, HG_MAX_KERNELS, handles, &count));
  for (; set->count < count; set->count++)
    set->kernels[set->count].opencl = handles[set->count];
  for (hg_kernel *kernel = set->kernels; kernel < set->kernels + count; kernel++) {
    size_t max_group_size;
    cl_ulong local_bytes;
    HG_TRY(HG_CL(error, clGetKernelInfo, kernel->opencl, CL_KERNEL_FUNCTION_NAME, sizeof kernel->name, kernel->name,
                 nullptr));
    HG_TRY(HG_CL(error, clGetKernelWorkGroupInfo, kernel->opencl, device->info.id, CL_KERNEL_WORK_GROUP_SIZE,
                 sizeof max_group_size, &max_group_size, nullptr));
    HG_TRY(HG_CL(error, clGetKernelWorkGroupInfo, kernel->opencl, device->info.id, CL_KERNEL_LOCAL_MEM_SIZE,
                 sizeof local_bytes, &local_bytes, nullptr));
    if (max_group_size < group_size || local_bytes > device->local_bytes)
      return HGCLUE_OK;
  }
  set->program = program;
  return HGCLUE_OK;
}

hg_kernel *hg_find_kernel(hg_kernel_set *set, const char *name) {
  for (hg_kernel *kernel = set->kernels; kernel < set->kernels + set->count; kernel++)
    if (strcmp(kernel->name, name) == 0)
      return kernel;
  return nullptr;
}

void hg_expire_arguments(hg_kernel_set *set, bool only_borrowed) {
  for (hg_kernel *kernel = set->kernels; kernel < set->kernels + set->count; kernel++)
    kernel->cached_mask &= only_borrowed ? ~kernel->borrowed_mask : 0;
}

hgclue_status hg_set_argument(hg_kernel *kernel, cl_uint index, size_t bytes, const void *value, bool borrowed,
                              hgclue_error *error) {
  void *copy = index == HG_PARAMS_ARGUMENT ? (void *)kernel->params : &kernel->values[index];
  const uint64_t bit = UINT64_C(1) << index;
  if (kernel->cached_mask & bit && memcmp(copy, value, bytes) == 0)
    return HGCLUE_OK;
  kernel->cached_mask &= ~bit;
  HG_TRY(HG_CL(error, clSetKernelArg, kernel->opencl, index, bytes, value));
  memcpy(copy, value, bytes);
  kernel->cached_mask |= bit;
  kernel->borrowed_mask = borrowed ? kernel->borrowed_mask | bit : kernel->borrowed_mask & ~bit;
  return HGCLUE_OK;
}
