/* Devices that cannot run the kernels, on two PoCL devices of which the spy impairs the first. */
#include <stdlib.h>
#include <string.h>

#include "spy.h"
#include "support/support.h"

static hgclue_device_info devices[2];

static cl_device_id select_device(const char *name) {
  hgclue_context *context;
  assert_ok(hgclue_context_create(&(hgclue_context_params){.device = name}, &context, &error));
  cl_device_id id = hgclue_context_device(context)->id;
  hgclue_context_destroy(context);
  return id;
}

static void assert_skipped(cl_device_info key, const void *value, size_t bytes, const char *reason) {
  hgclue_context *context;
  override_device_info(devices[0].id, key, value, bytes);
  assert_ptr_not_equal(select_device(nullptr), devices[0].id);
  assert_ptr_equal(select_device("pocl"), devices[1].id);
  assert_rejected(hgclue_context_create(&(hgclue_context_params){.opencl_device = devices[0].id}, &context, &error),
                  HGCLUE_ERROR_NO_DEVICE, reason);
  override_device_info(nullptr, 0, nullptr, 0);
  assert_ptr_equal(select_device("pocl"), devices[0].id);
}

static void test_device_unavailable_is_skipped(void **) {
  assert_skipped(CL_DEVICE_AVAILABLE, &(cl_bool){}, sizeof(cl_bool), "is not available");
}

static void test_device_without_compiler_is_skipped(void **) {
  assert_skipped(CL_DEVICE_COMPILER_AVAILABLE, &(cl_bool){}, sizeof(cl_bool), "has no OpenCL compiler");
}

static void test_device_below_opencl_c_1_2_is_skipped(void **) {
  static const char old_version[] = "OpenCL C 1.1 vendor", new_version[] = "OpenCL C 2.0";
  assert_skipped(CL_DEVICE_OPENCL_C_VERSION, old_version, sizeof old_version, "supports OpenCL C 1.1");
  override_device_info(devices[0].id, CL_DEVICE_OPENCL_C_VERSION, new_version, sizeof new_version);
  assert_ptr_equal(select_device("pocl"), devices[0].id);
}

static int list_pocl_devices(void **) {
  hgclue_device_info all[32];
  size_t count, pocl_count = 0;
  setenv("POCL_DEVICES", "pthread pthread", 1);
  unsetenv("HGCLUE_DEVICE");
  assert_ok(hgclue_list_devices(all, countof(all), &count, &error));
  for (size_t i = 0; i < count && i < countof(all) && pocl_count < countof(devices); i++)
    if (strcmp(all[i].platform, "Portable Computing Language") == 0)
      devices[pocl_count++] = all[i];
  return pocl_count != countof(devices);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_device_unavailable_is_skipped),
                                     cmocka_unit_test(test_device_without_compiler_is_skipped),
                                     cmocka_unit_test(test_device_below_opencl_c_1_2_is_skipped)};
  return cmocka_run_group_tests(tests, list_pocl_devices, nullptr);
}
