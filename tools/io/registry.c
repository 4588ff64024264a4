#include "io/registry.h"

#include "io/file.h"
#include "io/module.h"

#include <string.h>

typedef struct format_entry {
  const char *signature;     /* how a file starts */
  const char *extensions[7]; /* they choose the format of a result, and of an input without a known signature */
  const io_format *format;
  const char *module; /* that has the format, as `io_module_format` */
  const char *unsupported;
} format_entry;

static const format_entry formats[] = {
    {nullptr, {".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz"}, &io_text_format},
    {"\x93NUMPY", {".npy"}, &io_npy_format},
    {"PK\x03\x04", {".npz"}, &io_npz_format},
    {"\x89HDF\r\n\x1a\n", {".h5", ".hdf5"}, .module = "hdf5"},
    {nullptr, {".bin", ".bin.gz"}, &io_raw_format},
    {nullptr, {".root"}, .unsupported = "a ROOT file: convert it to .npz with uproot"},
    {nullptr, {".parquet"}, .unsupported = "a Parquet file: save it as .npz or CSV"},
    {nullptr, {".xlsx", ".xls", ".ods"}, .unsupported = "a spreadsheet: save it as CSV"},
    {nullptr,
     {".xz", ".bz2", ".zst", ".zip"},
     .unsupported = "compressed by another program than gzip: decompress it first"},
};

static const format_entry *find_by_extension(const char *path) {
  for (size_t f = 0; f < countof(formats); f++)
    for (const char *const *extension = formats[f].extensions; *extension; extension++)
      if (io_has_extension(path, *extension))
        return &formats[f];
  return nullptr;
}

static const format_entry *find_by_signature(const io_source *source) {
  for (size_t f = 0; f < countof(formats); f++) {
    const char *signature = formats[f].signature;
    if (signature && source->head_size >= strlen(signature) && !memcmp(source->head, signature, strlen(signature)))
      return &formats[f];
  }
  return nullptr;
}

static const io_format *load_format(const format_entry *entry, io_error *error) {
  if (entry->unsupported)
    io_set_error(error, "this is %s", entry->unsupported);
  return entry->module ? io_load_module(entry->module, "io_module_format", error) : entry->format;
}

const io_format *io_find_input_format(const char *path, const io_source *source, io_error *error) {
  const format_entry *named = find_by_extension(path), *detected = find_by_signature(source);
  /* Any bytes may start a raw.bin, and spreadsheets are zip files too. */
  if (named && (named->format == &io_raw_format || named->unsupported || !detected))
    return load_format(named, error);
  return detected ? load_format(detected, error) : &io_text_format;
}

static const format_entry *find_output_entry(const char *path, io_error *error) {
  const char *slash = strrchr(path, '/');
  const format_entry *named = strchr(slash ? slash : path, '.') ? find_by_extension(path) : &formats[0];
  if (named && !named->unsupported && named->format != &io_raw_format)
    return named;
  io_set_error(error,
               "%s: a result's name ends in .csv, .tsv or .txt, with or without .gz, or in .npz, .npy, .h5 or .hdf5",
               path);
  return nullptr;
}

bool io_check_output_extension(const char *path, io_error *error) { return find_output_entry(path, error); }

const io_format *io_find_output_format(const char *path, io_error *error) {
  const format_entry *entry = find_output_entry(path, error);
  return entry ? load_format(entry, error) : nullptr;
}
