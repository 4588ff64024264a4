/* Writing a table in the format of the output's extension: .csv, .tsv and .txt, each also with .gz; .npz; .npy; .h5
 * and .hdf5. A name without an extension, such as /dev/stdout, gets CSV. */
#ifndef IO_WRITER_H
#define IO_WRITER_H

#include "io/output.h"
#include "io/table.h"

typedef struct io_writer io_writer;

/* Fails for an extension that names no format, so that a command can reject it as wrong usage. Accepts nullptr. */
bool io_check_output_name(const char *path, io_error *error);

/* The output must outlive the writer, and is committed by the caller after the last io_write. */
io_writer *io_writer_open(io_output *output, io_error *error);

/* Whether the format is CSV or other text. */
bool io_writer_is_text(const io_writer *writer);

/* Appends rows; the columns need not outlive the call. Every call gives the same, distinct names, and the first, even
 * with no rows, makes the header. A column's type may change between calls (as files differ): binary formats then take
 * one that holds all values. `last` completes the file. Pass it with the final rows where you can, since a table that
 * comes in one call is written without a copy; else end with `io_write(writer, nullptr, 0, 0, true, error)`. */
bool io_write(io_writer *writer, const io_column *columns, size_t column_count, size_t row_count, bool last,
              io_error *error);

/* Accepts nullptr. */
void io_writer_close(io_writer *writer);

#endif
