/* The devices subcommand. */
#include <inttypes.h>

#include "commands.h"

const usage devices_usage = {"devices", "", "List the OpenCL devices",
                             "--device and HGCLUE_DEVICE take a device's index, or part of its name or platform.\n"};

static const char *get_type_name(cl_device_type type) {
  return type & CL_DEVICE_TYPE_GPU ? "gpu" : type & CL_DEVICE_TYPE_CPU ? "cpu" : "other";
}

bool list_devices(options *, io_error *error) {
  static hgclue_device_info devices[256];
  size_t count;
  hgclue_error library_error;
  if (hgclue_list_devices(devices, countof(devices), &count, &library_error) != HGCLUE_OK)
    return io_fail(error, "%s", library_error.message);
  for (size_t i = 0; i < count && i < countof(devices); i++) {
    const hgclue_device_info *d = &devices[i];
    printf("%zu  %s  %s (%s, driver %s, %" PRIu32 " compute unit%s, %" PRIu64 " MiB)\n", i, get_type_name(d->type),
           d->name, d->platform, d->driver, d->compute_units, get_plural_suffix(d->compute_units),
           d->memory_bytes >> 20);
  }
  return true;
}
