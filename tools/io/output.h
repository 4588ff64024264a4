/* Result files that appear atomically. Bytes go to a temporary file in the same directory, which takes the name
 * at io_commit. A symbolic link is followed; a pipe, a device or /dev/stdout is written directly. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "io/error.h"

#include <stddef.h>

typedef struct io_output io_output;

/* For a program's main: installs handlers that remove temporary files when a signal ends the process. */
void io_install_signal_handlers();

/* nullptr or "-" is standard output. Open early: a missing directory, or a name that another open output has, fails
 * here. Open, commit and close outputs on one thread at a time. */
io_output *io_output_open(const char *path, io_error *error);

/* Unbuffered. After a failure the output cannot be committed, so a callback may ignore the result. */
bool io_output_write(io_output *output, const void *bytes, size_t size, io_error *error);

/* The path as given, or "standard output". */
const char *io_output_get_name(const io_output *output);

/* Gives every output its name, or leaves every name as it was. nullptr entries are skipped. */
bool io_commit(io_output *const *outputs, size_t count, io_error *error);

/* Always call it. Discards an output that was not committed. Accepts nullptr. */
void io_output_close(io_output *output);

/* For the writers: an unnamed file for reading and writing, on the result's disk if it has one. -1 on failure. */
int io_output_open_scratch(io_output *output, io_error *error);

/* For libraries that seek: returns the output's own descriptor if it is a temporary file, else a scratch file; -1 on
 * failure. The second call copies a scratch file to the output if `is_complete`, closes it, and returns the status. */
int io_output_open_seekable(io_output *output, io_error *error);
bool io_output_close_seekable(io_output *output, int fd, bool is_complete, io_error *error);

/* Prevents the commit, and returns false. `error` becomes the output's first failure, with its name. */
bool io_output_mark_failed(io_output *output, io_error *error);

#endif
