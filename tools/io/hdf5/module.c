/* The HDF5 format. It is a separate module because libhdf5 loads some thirty libraries. */
#include "io/hdf5/hdf5.h"

#include <errno.h>
#include <lzf.h>
#include <pthread.h>

enum { LZF_FILTER_ID = 32000 };

/* Not every build of the library is safe for threads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The decoder of h5py's lzf filter. Debian's plugin for it loads only where libhdf5's symbols are global. */
static size_t decompress_lzf(unsigned, size_t, const unsigned *, size_t size, size_t *capacity, void **buffer) {
  errno = E2BIG;
  for (size_t limit = 4 * size; size > 0 && errno == E2BIG && limit < 4ULL * IO_MAX_HDF5_CHUNK_BYTES; limit *= 4) {
    void *chunk = H5allocate_memory(limit, false);
    const size_t chunk_size = chunk ? lzf_decompress(*buffer, (unsigned)size, chunk, (unsigned)limit) : 0;
    H5free_memory(chunk_size ? *buffer : chunk);
    if (chunk_size) {
      *buffer = chunk;
      *capacity = limit;
      return chunk_size;
    }
  }
  return 0;
}

static void lock_library() {
  pthread_mutex_lock(&lock);
  H5dont_atexit(); /* its exit handler crashes on a file that could not be closed */
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  if (H5Zfilter_avail(LZF_FILTER_ID) <= 0)
    H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, LZF_FILTER_ID, .decoder_present = 1, .name = "lzf",
                                .filter = decompress_lzf});
}

static bool unlock_library(bool result) {
  H5Eclear2(H5E_DEFAULT);
  pthread_mutex_unlock(&lock);
  return result;
}

static bool open_locked(io_reader *reader, io_error *error) {
  lock_library();
  return unlock_library(hdf5_open(reader, error));
}

static bool read_locked(io_reader *reader, io_table *table, size_t max_rows, io_error *error) {
  lock_library();
  return unlock_library(hdf5_read(reader, table, max_rows, error));
}

static void close_locked(io_reader *reader) {
  lock_library();
  hdf5_close(reader);
  unlock_library(true);
}

static bool write_locked(io_output *output, io_spill *spill, io_error *error) {
  lock_library();
  return unlock_library(hdf5_write(output, spill, error));
}

__attribute__((visibility("default"))) const io_format io_module_format = {.reader_bytes = sizeof(hdf5_reader),
                                                                           .open = open_locked,
                                                                           .read = read_locked,
                                                                           .close_reader = close_locked,
                                                                           .write_spilled = write_locked};
