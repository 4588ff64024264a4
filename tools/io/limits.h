/* The limits of the readers and writers. docs/files.md states each value. */
#ifndef IO_LIMITS_H
#define IO_LIMITS_H

enum {
  IO_MAX_COLUMNS = 4096,
  IO_MAX_NAME_BYTES = 1024,
  IO_MAX_ROW_BYTES = 1 << 20,        /* a line of text, a binary record, a .npy header */
  IO_MAX_HEAD_LINES = 1000,          /* above a text table, not counting empty ones */
  IO_MAX_NPY_PADDED_BYTES = 1 << 26, /* a text column that is mostly padding */
  IO_MAX_RAW_EVENT_HITS = 1 << 30,
  IO_MAX_HDF5_CHUNK_BYTES = 1 << 30
};

#define IO_MAX_NPZ_PADDED_BYTES (1ULL << 31)
#define IO_MAX_ROWS (1ULL << 40)

#endif
