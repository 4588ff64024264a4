/* The two layouts of pandas' DataFrame.to_hdf. Their pickled attributes are never unpickled. */
#include "io/hdf5/hdf5.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef char name_text[IO_MAX_NAME_BYTES + 1];

/* A new memory type for fixed-length strings of type `stored`, as a name_text. Negative for any other type. */
static hid_t make_name_type(hid_t stored) {
  if (H5Tget_class(stored) != H5T_STRING || H5Tis_variable_str(stored) != 0)
    return H5I_INVALID_HID;
  const hid_t type = H5Tcopy(stored);
  H5Tset_size(type, sizeof(name_text));
  H5Tset_strpad(type, H5T_STR_NULLTERM);
  return type;
}

/* Reads the start of a text attribute, or gives "" if there is none. */
static const char *read_attribute(hid_t object, const char *name, name_text text) {
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), stored = H5Aget_type(attribute);
  const hid_t space = H5Aget_space(attribute), type = make_name_type(stored);
  if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(attribute, type, text) < 0)
    *text = 0;
  H5Tclose(type);
  H5Tclose(stored);
  H5Sclose(space);
  H5Aclose(attribute);
  return text;
}

static bool open_array(io_reader *reader, hid_t group, const char *link, hdf5_dataset *set, io_error *error) {
  IO_TRY(hdf5_open_dataset(reader, group, link, set, error));
  if (H5Aexists(set->id, "shape") > 0) /* pandas stores a placeholder for an empty array */
    set->extents[0] = 0;
  return true;
}

/* Sets `*names`, which the caller frees, to the strings of a dataset. */
static bool read_names(io_reader *reader, hid_t group, const char *link, name_text **names, size_t *count,
                       io_error *error) {
  hdf5_dataset set;
  IO_TRY(hdf5_open_dataset(reader, group, link, &set, error));
  if (set.unreadable_reason)
    return io_fail(error, "dataset %s %s", link, set.unreadable_reason);
  const hid_t type = make_name_type(set.type);
  if (type < 0 || !hdf5_keep_handle(reader->state, type, error) || set.rank != 1)
    return io_fail(error, "the DataFrame's column names are not strings: name its columns before to_hdf");
  if ((*count = set.extents[0]) > IO_MAX_COLUMNS)
    return io_fail_column_limit(error);
  return io_resize(names, *count, sizeof **names, error) &&
         hdf5_transfer(set.id, type, 0, *count, 0, *names, false, error);
}

static bool add_column(io_reader *reader, const hdf5_dataset *set, hsize_t index, const char *prefix, const char *name,
                       io_error *error) {
  char path[2 * sizeof(name_text)];
  snprintf(path, sizeof path, "%s%s", prefix, name);
  return hdf5_add_matrix_column(reader, set, index, path, error);
}

/* Block N has the columns of one type: their names in blockN_items, and their values in the matrix blockN_values. */
static bool add_blocks(io_reader *reader, hid_t group, const char *prefix, name_text **names, io_error *error) {
  char items[32], values[32];
  for (int block = 0; snprintf(items, sizeof items, "block%d_items", block) && H5Lexists(group, items, H5P_DEFAULT) > 0;
       block++) {
    snprintf(values, sizeof values, "block%d_values", block);
    hdf5_dataset set;
    size_t count;
    IO_TRY(read_names(reader, group, items, names, &count, error) && open_array(reader, group, values, &set, error));
    if (H5Tget_class(set.type) == H5T_VLEN)
      set.unreadable_reason =
          "holds pickled Python objects, which are never loaded: save with format=\"table\", data_columns=True";
    for (size_t i = 0; i < count; i++)
      IO_TRY(add_column(reader, &set, i, prefix, (*names)[i], error));
  }
  return true;
}

/* Restores the DataFrame's order of the columns from `first` on, which axis0 gives. */
static bool sort_columns(io_reader *reader, hid_t group, size_t first, size_t prefix_size, name_text **names,
                         io_error *error) {
  hdf5_column *columns = ((hdf5_reader *)reader->state)->columns;
  size_t count;
  IO_TRY(read_names(reader, group, "axis0", names, &count, error));
  for (size_t i = 0, to = first; i < count; i++, to++)
    for (size_t from = to + 1; from < reader->column_count; from++)
      if (strcmp(reader->columns[from].name + prefix_size, (*names)[i]) == 0) {
        const io_stored_column described = reader->columns[from];
        const hdf5_column column = columns[from];
        reader->columns[from] = reader->columns[to], columns[from] = columns[to];
        reader->columns[to] = described, columns[to] = column;
      }
  return true;
}

static bool add_fixed_frame(io_reader *reader, hid_t group, const char *prefix, io_error *error) {
  name_text text, *names = nullptr;
  if (strcmp(read_attribute(group, "axis0_variety", text), "regular") != 0 ||
      strcmp(read_attribute(group, "axis1_variety", text), "regular") != 0)
    return io_fail(error, "the DataFrame has a MultiIndex: call reset_index() before to_hdf");
  hdf5_dataset index;
  IO_TRY(open_array(reader, group, "axis1", &index, error));
  if (*read_attribute(index.id, "name", text) && strcmp(text, "N.") != 0) /* a pickled None */
    IO_TRY(add_column(reader, &index, 0, prefix, text, error));
  const size_t first = reader->column_count;
  const bool ok = add_blocks(reader, group, prefix, &names, error) &&
                  sort_columns(reader, group, first, strlen(prefix), &names, error);
  free(names);
  return ok;
}

static bool add_table_frame(io_reader *reader, hid_t group, io_error *error) {
  hdf5_dataset table;
  name_text info;
  IO_TRY(hdf5_open_dataset(reader, group, "table", &table, error));
  if (H5Tget_member_index(table.type, "values_block_0") >= 0)
    return io_fail(error, "pandas has pickled the column names of this table: save it with data_columns=True");
  if (strstr(read_attribute(group, "info", info), "index_name"))
    return io_fail(error, "pandas has pickled the name of this table's index: call reset_index() before to_hdf");
  if (H5Lexists(group, "meta", H5P_DEFAULT) > 0)
    return io_fail(error, "this table has categorical columns: convert them with astype before to_hdf");
  return hdf5_add_dataset(reader, &table, "table", "index", error);
}

bool hdf5_add_pandas_frame(io_reader *reader, hid_t group, const char *prefix, bool *is_frame, io_error *error) {
  name_text type;
  const bool is_fixed = strcmp(read_attribute(group, "pandas_type", type), "frame") == 0;
  *is_frame = is_fixed || strcmp(type, "frame_table") == 0;
  return !*is_frame ||
         (is_fixed ? add_fixed_frame(reader, group, prefix, error) : add_table_frame(reader, group, error));
}
