/* Helpers around libhdf5. */
#ifndef IO_HDF5_LIBRARY_H
#define IO_HDF5_LIBRARY_H

#include "io/table.h"

#include <hdf5.h>

/* Opens or creates the file behind a descriptor. Negative on failure. */
hid_t hdf5_open_descriptor(int fd, bool create, io_error *error);

/* A new handle for the type as h5py has it. Text and lists have variable length. */
hid_t hdf5_make_type(io_type type);

/* Describes the failure of the library's last call, and returns false. */
bool hdf5_fail(const char *action, io_error *error);

/* Moves `count` rows from `first` on, of one column of a matrix, between a dataset and memory. */
bool hdf5_transfer(hid_t dataset, hid_t type, hsize_t first, hsize_t count, hsize_t column, void *values, bool writes,
                   io_error *error);

#endif
