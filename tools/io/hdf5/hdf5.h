/* The parts of the HDF5 format. */
#ifndef IO_HDF5_H
#define IO_HDF5_H

#include "io/format.h"
#include "io/hdf5/library.h"

typedef struct hdf5_column {
  hid_t dataset, type;           /* the type in memory */
  hsize_t index;                 /* in a matrix */
  size_t text_width;             /* 0 for variable length */
  size_t element, element_count; /* in an array type */
} hdf5_column;

typedef struct hdf5_reader {
  hdf5_column *columns;
  size_t column_capacity, row_bytes;
  hid_t *handles; /* to close */
  size_t handle_count, handle_capacity;
  char *buffer;
  size_t buffer_capacity;
} hdf5_reader;

typedef struct hdf5_dataset {
  hid_t id, type;
  int rank;
  hsize_t extents[H5S_MAX_RANK];
  const char *unreadable_reason;
} hdf5_dataset;

/* columns.c. The reader closes every handle that it is given; a negative one is a failure. */
bool hdf5_keep_handle(hdf5_reader *h5, hid_t handle, io_error *error);
bool hdf5_open_dataset(io_reader *reader, hid_t group, const char *link, hdf5_dataset *set, io_error *error);

/* Adds the columns of a dataset under `name`, or those of its records' members, except `skipped_member`. */
bool hdf5_add_dataset(io_reader *reader, const hdf5_dataset *set, const char *name, const char *skipped_member,
                      io_error *error);

/* Adds column `index` of a matrix. */
bool hdf5_add_matrix_column(io_reader *reader, const hdf5_dataset *set, hsize_t index, const char *name,
                            io_error *error);

/* pandas.c. Sets `*is_frame` if pandas wrote the group, and then adds its columns. */
bool hdf5_add_pandas_frame(io_reader *reader, hid_t group, const char *prefix, bool *is_frame, io_error *error);

bool hdf5_open(io_reader *reader, io_error *error);
bool hdf5_read(io_reader *reader, io_table *table, size_t max_rows, io_error *error);
void hdf5_close(io_reader *reader);
bool hdf5_write(io_output *output, io_spill *spill, io_error *error);

#endif
