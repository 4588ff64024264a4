/* Reading a table in any format: open, look at the columns, select, then read until the end. */
#ifndef IO_READER_H
#define IO_READER_H

#include "io/table.h"

typedef struct io_reader io_reader;

/* "-" is standard input. The content tells the format, but for raw.bin, which is known by the extension .bin. */
io_reader *io_open(const char *path, io_error *error);
void io_close(io_reader *reader);

/* The path, or "standard input". */
const char *io_get_reader_name(const io_reader *reader);

/* Without a header, columns are named "1", "2" and so on. A raw.bin has event,x,y,layer,weight. */
bool io_has_header(const io_reader *reader);
size_t io_get_column_count(const io_reader *reader);

/* No two are equal. The unnamed index column that pandas writes is not listed. */
const char *io_get_column_name(const io_reader *reader, size_t column);

/* The type that IO_AS_STORED selects: IO_FIELD in a text file. */
io_type io_get_column_type(const io_reader *reader, size_t column);

/* Whether the column is known not to hold numbers: by its type or, in a text file, by its first row. */
bool io_is_text_column(const io_reader *reader, size_t column);

/* Why the column cannot be selected, as "holds pickled Python objects, ...", or nullptr if it can. */
const char *io_get_unreadable_reason(const io_reader *reader, size_t column);

/* The lines above a text table without a header, or nullptr. */
const char *io_get_title(const io_reader *reader);

/* The comment lines below the header that have been skipped so far. */
uint64_t io_get_comment_count(const io_reader *reader);

/* Once, before reading. Tables get a column for each request, in this order. A column may be requested twice. */
bool io_select(io_reader *reader, const io_request *requests, size_t count, io_error *error);

/* Appends `max_rows` rows to the table, fewer only at the end; SIZE_MAX reads them all. Gives a table its columns even
 * when there are no rows. After a failure the reader can only be closed. */
bool io_read(io_reader *reader, io_table *table, size_t max_rows, io_error *error);

/* True once an io_read has read the last row. On a pipe it may turn true one read later. */
bool io_is_at_end(const io_reader *reader);

/* The fraction that has been read, from 0 to 1, or -1 if the size is unknown. */
double io_get_progress(const io_reader *reader);

#endif
