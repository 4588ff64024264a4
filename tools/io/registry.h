/* Selects the format of a file. */
#ifndef IO_REGISTRY_H
#define IO_REGISTRY_H

#include "io/format.h"

const io_format *io_find_input_format(const char *path, const io_source *source, io_error *error);
const io_format *io_find_output_format(const char *path, io_error *error);

/* Fails for an extension that names no output format. Loads no module. */
bool io_check_output_extension(const char *path, io_error *error);

#endif
