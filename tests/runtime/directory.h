/* Temporary directories for the tests. */
#ifndef TESTS_RUNTIME_DIRECTORY_H
#define TESTS_RUNTIME_DIRECTORY_H

#include <stddef.h>

typedef struct path {
  char text[512];
} path;

path create_directory(void);
void remove_directory(const path *directory);
path join_path(const path *directory, const char *name);

/* Calls `visit`, if given, for each file at any depth whose name ends in `ending`, and returns their number. */
size_t visit_files(const path *directory, const char *suffix, void (*visit)(const char *file));

void write_file(const char *file, const char *text);

/* A cmocka test whose `*state` is the path of an empty directory. */
#define DIRECTORY_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_directory, tear_down_directory)
int set_up_directory(void **state);
int tear_down_directory(void **state);

#endif
