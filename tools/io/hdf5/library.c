#include "io/hdf5/library.h"

#include "io/file.h"

#include <string.h>

static herr_t describe_cause(unsigned depth, const H5E_error2_t *entry, void *error) {
  if (depth == 0)
    io_set_error(error, "%s", entry->desc);
  return 0;
}

bool hdf5_fail(const char *action, io_error *error) {
  io_set_error(error, "no cause is given");
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, describe_cause, error);
  /* Such as "bad version number for layout message", but not "conversion". */
  if (strstr(error->message, " version"))
    return io_fail_within(error, "the file's format is newer than the installed HDF5 " H5_VERSION
                                 " can decode: save it without libver=\"latest\". HDF5 reports: ");
  return io_fail_within(error, "HDF5 cannot %s: ", action);
}

/* The default driver resolves the path, which fails for a file without a name. */
hid_t hdf5_open_descriptor(int fd, bool create, io_error *error) {
  hid_t access = H5Pcreate(H5P_FILE_ACCESS), creation = H5Pcreate(H5P_FILE_CREATE);
  H5Pset_fapl_stdio(access);
  H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_obj_track_times(creation, false);
  io_fd_path path = io_get_fd_path(fd);
  hid_t file =
      create ? H5Fcreate(path.text, H5F_ACC_TRUNC, creation, access) : H5Fopen(path.text, H5F_ACC_RDONLY, access);
  if (file < 0)
    hdf5_fail(create ? "create the file" : "open the file, which may be truncated or damaged", error);
  H5Pclose(access);
  H5Pclose(creation);
  return file;
}

hid_t hdf5_make_type(io_type type) {
  if (type == IO_LIST_U8)
    return H5Tvlen_create(H5T_NATIVE_UINT8);
  if (type == IO_TEXT) {
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    return text;
  }
  if (type == IO_BOOL) {
    hid_t boolean = H5Tenum_create(H5T_NATIVE_INT8);
    H5Tenum_insert(boolean, "FALSE", &(int8_t){0});
    H5Tenum_insert(boolean, "TRUE", &(int8_t){1});
    return boolean;
  }
  const hid_t numbers[] = {[IO_I8] = H5T_NATIVE_INT8,    [IO_U8] = H5T_NATIVE_UINT8,   [IO_I16] = H5T_NATIVE_INT16,
                           [IO_U16] = H5T_NATIVE_UINT16, [IO_I32] = H5T_NATIVE_INT32,  [IO_U32] = H5T_NATIVE_UINT32,
                           [IO_I64] = H5T_NATIVE_INT64,  [IO_U64] = H5T_NATIVE_UINT64, [IO_F32] = H5T_NATIVE_FLOAT,
                           [IO_F64] = H5T_NATIVE_DOUBLE};
  return H5Tcopy(numbers[type]);
}

bool hdf5_transfer(hid_t dataset, hid_t type, hsize_t first, hsize_t count, hsize_t column, void *values, bool writes,
                   io_error *error) {
  hid_t in_file = H5Dget_space(dataset);
  const hsize_t start[2] = {first, column}, extent[2] = {count, 1};
  hid_t in_memory = H5Screate_simple(H5Sget_simple_extent_ndims(in_file), extent, nullptr);
  bool ok = H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, nullptr, extent, nullptr) >= 0 &&
            (writes ? H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values)
                    : H5Dread(dataset, type, in_memory, in_file, H5P_DEFAULT, values)) >= 0;
  if (!ok)
    hdf5_fail(writes ? "write" : "read", error);
  H5Sclose(in_memory);
  H5Sclose(in_file);
  return ok;
}
