#include "runtime/source.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_FILES = 128;
constexpr size_t MAX_NAME_BYTES = 128;

typedef struct assembly {
  const char *directory;
  FILE *stream;
  char included[MAX_FILES][MAX_NAME_BYTES];
  size_t included_count;
  bool write_failed;
  hgclue_error *error;
} assembly;

static FILE *open_source(const char *directory, const char *name) {
  /* The shared headers must match the host's structs, so they are always the embedded ones. */
  if (directory && strncmp(name, "shared/", strlen("shared/")) != 0) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    return fopen(path, "re");
  }
  for (const hg_source_file *file = hg_embedded_files; file->name; file++)
    if (strcmp(file->name, name) == 0)
      return fmemopen((void *)file->text, strlen(file->text), "r");
  return nullptr;
}

/* A name without a directory is relative to the directory of `includer`. */
static bool parse_include(const char *line, const char *includer, char name[MAX_NAME_BYTES]) {
  char quoted[64];
  if (sscanf(line, "#include \"%63[^\"]\"", quoted) != 1)
    return false;
  const char *slash = strrchr(includer, '/');
  int directory_length = slash && !strchr(quoted, '/') ? (int)(slash + 1 - includer) : 0;
  snprintf(name, MAX_NAME_BYTES, "%.*s%s", directory_length, includer, quoted);
  return true;
}

/* Makes the compiler's messages name the original file and line. */
static void write_line_directive(assembly *a, unsigned line, const char *name) {
  a->write_failed |= fprintf(a->stream, "\n#line %u \"%s\"\n", line, name) < 0;
}

static hgclue_status append_file(assembly *a, const char *name) {
  for (size_t i = 0; i < a->included_count; i++)
    if (strcmp(a->included[i], name) == 0)
      return HGCLUE_OK;
  if (a->included_count == MAX_FILES)
    return hg_fail(a->error, HGCLUE_ERROR_BUILD, "a program includes more than %zu files", MAX_FILES);
  snprintf(a->included[a->included_count++], MAX_NAME_BYTES, "%s", name);
  FILE *file = open_source(a->directory, name);
  if (!file)
    return hg_fail(a->error, HGCLUE_ERROR_BUILD, "cannot read the kernel source %s from %s", name,
                   a->directory ? a->directory : "the library");
  hgclue_status status = HGCLUE_OK;
  char *line = nullptr, included[MAX_NAME_BYTES];
  size_t capacity = 0;
  write_line_directive(a, 1, name);
  for (unsigned number = 1; status == HGCLUE_OK && getline(&line, &capacity, file) >= 0; number++) {
    if (parse_include(line, name, included)) {
      status = append_file(a, included);
      write_line_directive(a, number + 1, name);
    } else {
      a->write_failed |= fputs(line, a->stream) < 0;
    }
  }
  if (status == HGCLUE_OK && !feof(file))
    status = hg_fail(a->error, HGCLUE_ERROR_BUILD, "cannot read the kernel source %s to its end", name);
  free(line);
  fclose(file);
  return status;
}

hgclue_status hg_assemble_source(const char *directory, const char *preamble, const char *name, char **text,
                                 hgclue_error *error) {
  size_t length;
  *text = nullptr;
  assembly a = {.directory = directory, .stream = open_memstream(text, &length), .error = error};
  if (!a.stream)
    return hg_fail_memory(error);
  a.write_failed = fputs(preamble, a.stream) < 0;
  hgclue_status status = append_file(&a, name);
  if ((fclose(a.stream) != 0 || a.write_failed || !*text) && status == HGCLUE_OK)
    status = hg_fail_memory(error);
  if (status != HGCLUE_OK) {
    free(*text);
    *text = nullptr;
  }
  return status;
}

hgclue_status hgclue_kernel_header(const char *name, char **text, hgclue_error *error) {
  HG_TRY(HG_CHECK_POINTER(error, name));
  HG_TRY(HG_CHECK_POINTER(error, text));
  char path[MAX_NAME_BYTES];
  snprintf(path, sizeof path, "shared/%s", name);
  return hg_assemble_source(nullptr, "", path, text, error);
}
