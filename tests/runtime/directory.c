#include "directory.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

path join_path(const path *directory, const char *name) {
  path joined;
  assert_true(snprintf(joined.text, sizeof joined.text, "%s/%s", directory->text, name) < (int)sizeof joined.text);
  return joined;
}

path create_directory(void) {
  path directory = join_path(&(path){P_tmpdir}, "hgclue-test-XXXXXX");
  assert_non_null(mkdtemp(directory.text));
  return directory;
}

/* `kind` is FTS_F for files, or FTS_DP for directories after their contents. */
static size_t visit_entries(const path *directory, int kind, const char *suffix, void (*visit)(const char *file)) {
  FTS *tree = fts_open((char *const[]){(char *)directory->text, nullptr}, FTS_PHYSICAL | FTS_NOCHDIR, nullptr);
  assert_non_null(tree);
  size_t count = 0, length = strlen(suffix);
  for (const FTSENT *entry; (entry = fts_read(tree));)
    if (entry->fts_info == kind && entry->fts_namelen >= length &&
        strcmp(entry->fts_name + entry->fts_namelen - length, suffix) == 0) {
      count++;
      if (visit)
        visit(entry->fts_path);
    }
  fts_close(tree);
  return count;
}

size_t visit_files(const path *directory, const char *suffix, void (*visit)(const char *file)) {
  return visit_entries(directory, FTS_F, suffix, visit);
}

static void remove_entry(const char *name) { assert_int_equal(remove(name), 0); }

void remove_directory(const path *directory) {
  visit_entries(directory, FTS_F, "", remove_entry);
  visit_entries(directory, FTS_DP, "", remove_entry);
}

void write_file(const char *file, const char *text) {
  FILE *out = fopen(file, "w");
  assert_non_null(out);
  fputs(text, out);
  assert_int_equal(fclose(out), 0);
}

int set_up_directory(void **state) {
  static path directory;
  directory = create_directory();
  *state = &directory;
  return 0;
}

int tear_down_directory(void **state) {
  remove_directory(*state);
  return 0;
}
