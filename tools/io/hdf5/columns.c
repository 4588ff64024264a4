/* Describes the columns of a dataset. */
#include "io/convert.h"
#include "io/hdf5/hdf5.h"

#include <string.h>

/* Deflate reaches 1,032; constant data through several filters goes further. */
enum { MAX_COMPRESSION_RATIO = 1 << 16 };

bool hdf5_keep_handle(hdf5_reader *h5, hid_t handle, io_error *error) {
  if (handle < 0)
    return hdf5_fail("read the file", error);
  if (!io_grow(&h5->handles, &h5->handle_capacity, h5->handle_count + 1, sizeof handle, error)) {
    H5Idec_ref(handle);
    return false;
  }
  h5->handles[h5->handle_count++] = handle;
  return true;
}

static io_type get_column_type(hid_t stored) {
  H5T_class_t class = H5Tget_class(stored);
  size_t size = H5Tget_size(stored);
  if (class == H5T_STRING)
    return IO_TEXT;
  if (class == H5T_FLOAT && size <= sizeof(double))
    return size <= sizeof(float) ? IO_F32 : IO_F64;
  if (class == H5T_BITFIELD && size == 1) /* a boolean of PyTables */
    return IO_BOOL;
  if (class == H5T_ENUM) {
    hid_t boolean = hdf5_make_type(IO_BOOL);
    bool is_boolean = H5Tequal(stored, boolean) > 0;
    H5Tclose(boolean);
    if (is_boolean)
      return IO_BOOL;
  }
  for (io_type type = IO_I8; (class == H5T_INTEGER || class == H5T_ENUM) && type <= IO_U64; type++)
    if (io_get_type_size(type) == size && io_is_signed(type) == (H5Tget_sign(stored) == H5T_SGN_2))
      return type;
  return IO_AS_STORED;
}

/* Sets the memory type of values whose file type is `stored`, within their array type and their record's `member`. */
static bool describe_values(hdf5_reader *h5, hid_t stored, const char *member, hdf5_column *column, io_type *type,
                            io_error *error) {
  hsize_t length = 1;
  const bool is_array = H5Tget_class(stored) == H5T_ARRAY && H5Tget_array_ndims(stored) == 1;
  if (is_array) {
    H5Tget_array_dims2(stored, &length);
    IO_TRY(hdf5_keep_handle(h5, stored = H5Tget_super(stored), error));
  }
  *type = get_column_type(stored);
  if (*type == IO_AS_STORED || (is_array && H5Tis_variable_str(stored) > 0)) {
    *type = IO_AS_STORED;
    return true;
  }
  const bool is_copied = *type == IO_TEXT || H5Tget_class(stored) == H5T_BITFIELD;
  IO_TRY(hdf5_keep_handle(h5, column->type = is_copied ? H5Tcopy(stored) : hdf5_make_type(*type), error));
  if (*type == IO_TEXT && H5Tis_variable_str(stored) <= 0) {
    column->text_width = H5Tget_size(stored);
    H5Tset_strpad(column->type, H5T_STR_NULLPAD);
  }
  column->element_count = length;
  if (is_array)
    IO_TRY(hdf5_keep_handle(h5, column->type = H5Tarray_create2(column->type, 1, &length), error));
  if (!member)
    return true;
  const hid_t record = H5Tcreate(H5T_COMPOUND, H5Tget_size(column->type));
  IO_TRY(hdf5_keep_handle(h5, record, error));
  H5Tinsert(record, member, 0, column->type);
  column->type = record;
  return true;
}

/* Adds `index_count` columns of the dataset from `first_index` on, times the elements of an array type. */
static bool add_columns(io_reader *reader, const hdf5_dataset *set, const char *name, const char *member, hid_t stored,
                        hsize_t first_index, hsize_t index_count, io_error *error) {
  hdf5_reader *h5 = reader->state;
  io_stored_column described = {.unreadable_reason = set->unreadable_reason, .row_count = set->extents[0]};
  hdf5_column column = {.dataset = set->id, .element_count = 1};
  IO_TRY(describe_values(h5, stored, member, &column, &described.type, error));
  if (described.type == IO_AS_STORED && !described.unreadable_reason)
    described.unreadable_reason = "has a type that is neither a real number nor text";
  const size_t first = reader->column_count,
               count = io_min(index_count, IO_MAX_COLUMNS + 1) * io_min(column.element_count, IO_MAX_COLUMNS + 1);
  IO_TRY(io_add_columns(reader, name, strlen(name), count, described, error));
  h5->row_bytes += described.unreadable_reason ? 0 : index_count * H5Tget_size(stored);
  if (h5->row_bytes > IO_MAX_ROW_BYTES)
    return io_fail_row_limit(error);
  IO_TRY(io_grow(&h5->columns, &h5->column_capacity, reader->column_count, sizeof column, error));
  for (size_t i = 0; i < count; i++) {
    column.index = first_index + i / column.element_count;
    column.element = i % column.element_count;
    h5->columns[first + i] = column;
  }
  return true;
}

bool hdf5_add_matrix_column(io_reader *reader, const hdf5_dataset *set, hsize_t index, const char *name,
                            io_error *error) {
  return add_columns(reader, set, name, nullptr, set->type, index, 1, error);
}

bool hdf5_add_dataset(io_reader *reader, const hdf5_dataset *set, const char *name, const char *skipped_member,
                      io_error *error) {
  if (H5Tget_class(set->type) != H5T_COMPOUND || set->rank != 1)
    return add_columns(reader, set, name, nullptr, set->type, 0, set->rank == 2 ? set->extents[1] : 1, error);
  bool ok = true;
  for (int m = 0; ok && m < H5Tget_nmembers(set->type); m++) {
    hid_t type = H5Tget_member_type(set->type, (unsigned)m);
    IO_TRY(hdf5_keep_handle(reader->state, type, error));
    char *member = H5Tget_member_name(set->type, (unsigned)m);
    ok = member ? strcmp(member, skipped_member) == 0 || add_columns(reader, set, member, member, type, 0, 1, error)
                : io_fail_memory(error);
    H5free_memory(member);
  }
  return ok;
}

static bool has_unavailable_filter(hid_t creation) {
  for (int i = 0; i < H5Pget_nfilters(creation); i++)
    if (H5Zfilter_avail(H5Pget_filter2(creation, (unsigned)i, nullptr, &(size_t){0}, nullptr, 0, nullptr, nullptr)) <=
        0)
      return true;
  return false;
}

/* Sets `unreadable_reason`, and the bytes of the chunks that one row touches. */
static bool inspect_storage(io_reader *reader, hdf5_dataset *set, size_t value_bytes, double *chunk_bytes,
                            io_error *error) {
  hid_t creation = H5Dget_create_plist(set->id);
  IO_TRY(hdf5_keep_handle(reader->state, creation, error));
  double row_bytes = (double)value_bytes * (set->rank == 2 ? (double)set->extents[1] : 1);
  hsize_t chunk[2] = {0, 1};
  H5D_layout_t layout = H5Pget_layout(creation);
  if (layout == H5D_CHUNKED)
    H5Pget_chunk(creation, 2, chunk);
  *chunk_bytes = (double)chunk[0] * (row_bytes + (double)value_bytes * (double)(chunk[1] - 1));
  if (set->rank > 2)
    set->unreadable_reason = "has more than two dimensions";
  else if (layout == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
    set->unreadable_reason = "is stored in other files, which are never opened";
  else if (has_unavailable_filter(creation))
    set->unreadable_reason =
        "is compressed with a filter that the installed HDF5 library lacks: save it with gzip or lzf";
  else if (*chunk_bytes > IO_MAX_HDF5_CHUNK_BYTES)
    set->unreadable_reason = "has chunks larger than the limit of 1 GiB";
  else if ((double)set->extents[0] * row_bytes > (double)reader->source.size * MAX_COMPRESSION_RATIO)
    set->unreadable_reason = "declares more data than the file holds";
  return true;
}

bool hdf5_open_dataset(io_reader *reader, hid_t group, const char *link, hdf5_dataset *set, io_error *error) {
  hdf5_reader *h5 = reader->state;
  *set = (hdf5_dataset){H5Dopen2(group, link, H5P_DEFAULT)};
  IO_TRY(hdf5_keep_handle(h5, set->id, error) && hdf5_keep_handle(h5, set->type = H5Dget_type(set->id), error));
  const hid_t space = H5Dget_space(set->id), access = H5Pcreate(H5P_DATASET_ACCESS);
  IO_TRY(hdf5_keep_handle(h5, access, error) && hdf5_keep_handle(h5, space, error));
  set->rank = H5Sget_simple_extent_dims(space, set->extents, nullptr);
  double chunk_bytes;
  IO_TRY(inspect_storage(reader, set, H5Tget_size(set->type), &chunk_bytes, error));
  /* A chunk that does not fit the cache is decompressed again for every block. Only the first handle sets the cache. */
  H5Pset_chunk_cache(access, 10007, set->unreadable_reason ? 0 : 2 * (size_t)chunk_bytes, 1);
  H5Dclose(set->id);
  return hdf5_keep_handle(h5, set->id = H5Dopen2(group, link, access), error);
}
