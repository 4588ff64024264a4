/* Finds the datasets of a file. */
#include "io/hdf5/hdf5.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 16 };

/* The links in one group. */
typedef struct link_list {
  char *names[IO_MAX_COLUMNS];
  bool is_hard[IO_MAX_COLUMNS];
  size_t count, hard_count;
} link_list;

static herr_t list_link(hid_t, const char *name, const H5L_info_t *link, void *context) {
  link_list *links = context;
  if (links->count == countof(links->names) || !(links->names[links->count] = strdup(name)))
    return 1;
  links->hard_count += links->is_hard[links->count++] = link->type == H5L_TYPE_HARD;
  return 0;
}

static bool list_links(hid_t group, link_list *links, io_error *error) {
  unsigned order = 0;
  hid_t creation = H5Gget_create_plist(group);
  H5Pget_link_creation_order(creation, &order);
  H5Pclose(creation);
  herr_t status = H5Literate(group, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr, list_link, links);
  if (status > 0)
    return links->count == countof(links->names) ? io_fail_column_limit(error) : io_fail_memory(error);
  return status == 0 || hdf5_fail("list a group", error);
}

static bool add_group(io_reader *reader, hid_t group, const char *prefix, int depth, io_error *error);

/* Groups around the whole table do not show in its names, nor does the name of a table that is one matrix. */
static bool add_link(io_reader *reader, hid_t group, const char *link, const char *prefix, bool is_alone, int depth,
                     io_error *error) {
  hdf5_reader *h5 = reader->state;
  if (depth > MAX_DEPTH || h5->handle_count > 16 * IO_MAX_COLUMNS)
    return io_fail(error, "the file has too many groups, or groups that contain each other");
  char name[IO_MAX_NAME_BYTES + 3];
  hid_t object = H5Oopen(group, link, H5P_DEFAULT);
  IO_TRY(hdf5_keep_handle(h5, object, error));
  const H5I_type_t type = H5Iget_type(object);
  snprintf(name, sizeof name, "%s%s%s", prefix, link, type == H5I_GROUP ? "/" : "");
  if (type == H5I_GROUP)
    return add_group(reader, object, is_alone ? "" : name, depth + 1, error);
  H5Oclose(object);
  hdf5_dataset set = {};
  IO_TRY(type != H5I_DATASET || hdf5_open_dataset(reader, group, link, &set, error));
  if (is_alone && set.rank == 2) {
    reader->has_header = false;
    *name = 0;
  }
  return set.rank <= 0 || hdf5_add_dataset(reader, &set, name, "", error);
}

static bool add_group(io_reader *reader, hid_t group, const char *prefix, int depth, io_error *error) {
  bool is_frame;
  IO_TRY(hdf5_add_pandas_frame(reader, group, prefix, &is_frame, error));
  if (is_frame)
    return true;
  link_list *links = calloc(1, sizeof *links);
  if (!links)
    return io_fail_memory(error);
  bool ok = list_links(group, links, error);
  for (size_t l = 0; ok && l < links->count; l++)
    ok = !links->is_hard[l] ||
         add_link(reader, group, links->names[l], prefix, !*prefix && links->hard_count == 1, depth, error);
  /* Listed, so that one with a role is an error. */
  const io_stored_column unfollowed = {.unreadable_reason = "is a soft or external link, which is never followed"};
  for (size_t l = 0; l < links->count; l++) {
    if (ok && !links->is_hard[l] && !*prefix && reader->has_header)
      ok = io_add_column(reader, links->names[l], strlen(links->names[l]), unfollowed, error);
    free(links->names[l]);
  }
  free(links);
  return ok;
}

bool hdf5_open(io_reader *reader, io_error *error) {
  hdf5_reader *h5 = reader->state;
  IO_TRY(io_source_make_plain_file(&reader->source, error));
  hid_t file = hdf5_open_descriptor(reader->source.fd, false, error);
  IO_TRY(file >= 0 && hdf5_keep_handle(h5, file, error));
  hid_t root = H5Gopen2(file, "/", H5P_DEFAULT);
  return hdf5_keep_handle(h5, root, error) && add_group(reader, root, "", 0, error);
}
