/* Cases that copy_table cannot test: several outputs at once, and truncating and appending tables. */
#include "io/io.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static io_error error;

static int count_files(bool removes) {
  int count = 0;
  DIR *directory = opendir(".");
  for (const struct dirent *entry; directory && (entry = readdir(directory));)
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
      count += !removes || remove(entry->d_name) != 0;
  return directory && closedir(directory) == 0 ? count : -1;
}

static int empty_directory(void **) { return count_files(true); }

static io_output *open_output(const char *name, const char *text) {
  io_output *output = io_output_open(name, &error);
  assert_non_null(output);
  assert_true(io_output_write(output, text, strlen(text), &error));
  return output;
}

static void write_file(const char *name, const char *text) {
  io_output *output = open_output(name, text);
  assert_true(io_commit(&output, 1, &error));
  io_output_close(output);
}

static void assert_content(const char *name, const char *expected) {
  char text[64] = "";
  FILE *file = fopen(name, "r");
  assert_true(file && fread(text, 1, sizeof text - 1, file) > 0);
  assert_int_equal(file ? fclose(file) : EOF, 0);
  assert_string_equal(text, expected);
}

static void test_commit_several_outputs_is_atomic(void **) {
  write_file("old", "before");
  for (int blocked = 1; blocked >= 0; blocked--) {
    io_output *outputs[] = {open_output("old", "after"), nullptr, open_output("new", "1"), open_output("last", "2")};
    assert_content("old", "before");
    assert_true(!blocked || mkdir("last", 0700) == 0);
    assert_int_equal(io_commit(outputs, 4, &error), !blocked);
    for (int o = 0; o < 4; o++)
      io_output_close(outputs[o]);
    assert_true(!blocked || rmdir("last") == 0);
    assert_content("old", blocked ? "before" : "after");
    assert_int_equal(count_files(false), blocked ? 1 : 3);
  }
  assert_string_equal(error.message, "last: cannot write: Is a directory");
}

static void test_commit_after_failed_write_fails(void **) {
  io_output *outputs[] = {open_output("good", "1"), io_output_open("/dev/full", &error)};
  io_error ignored;
  assert_false(io_output_write(outputs[1], "1", 1, &ignored));
  assert_false(io_commit(outputs, 2, &error));
  assert_string_equal(error.message, "/dev/full: cannot write: No space left on device");
  io_output_close(outputs[0]);
  io_output_close(outputs[1]);
  assert_int_equal(count_files(false), 0);
}

static void test_output_open_same_file_twice_fails(void **) {
  assert_int_equal(symlink("result", "alias"), 0);
  io_output *first = open_output("result", "1");
  assert_null(io_output_open("./alias", &error));
  assert_string_equal(error.message, "./alias: two results cannot go to the same file");
  io_output_close(first);
}

static void read_table(const char *name, const io_request *requests, size_t count, size_t row_count, io_table *table) {
  io_reader *reader = io_open(name, &error);
  assert_true(reader && io_select(reader, requests, count, &error) && io_read(reader, table, row_count, &error));
  assert_true(io_is_at_end(reader) && io_get_progress(reader) == 1);
  assert_int_equal(table->row_count, row_count);
  io_close(reader);
}

static void test_table_append_keeps_locations_and_text(void **) {
  write_file("in.csv", "n,skipped,name\n1,0,a\n\n2,0,bb\n3,0,ccc\n# note\n4,0,d\n");
  io_table table = {0}, moved = {0};
  read_table("in.csv", (io_request[]){{2, IO_AS_STORED}, {0, IO_U16}}, 2, 4, &table);
  assert_true(io_table_append(&moved, &table, 2, 2, &error) && io_table_append(&moved, &table, 0, 4, &error));
  io_table_truncate(&moved, 3);
  assert_true(io_table_append(&moved, &table, 2, 1, &error));
  const uint64_t lines[] = {5, 7, 2, 5}, offsets[] = {0, 3, 4, 5, 8};
  for (size_t r = 0; r < 4; r++)
    assert_int_equal(io_table_get_location(&moved, r).number, lines[r]);
  assert_memory_equal(moved.columns[0].offsets, offsets, sizeof offsets);
  assert_memory_equal(moved.columns[0].data, "cccdaccc", 8);
  assert_memory_equal(moved.columns[1].data, ((uint16_t[]){3, 4, 1, 3}), 8);
  io_table_free(&table);
  io_table_free(&moved);
}

static void test_select_same_column_twice_gives_both(void **) {
  const char *names[] = {"in.csv", "in.npz", "in.npy"};
  for (size_t n = 0; n < 3; n++) {
    io_output *output = io_output_open(names[n], &error);
    io_writer *writer = io_writer_open(output, &error);
    int32_t values[] = {5, 6};
    float reals[] = {5, 6};
    assert_true(io_write(writer, (io_column[]){{"a", IO_I32, values}, {"b", IO_I32, values}}, 2, 2, false, &error));
    assert_true(io_write(writer, nullptr, 0, 0, true, &error) && io_commit(&output, 1, &error));
    io_writer_close(writer);
    io_output_close(output);

    io_table table = {0};
    read_table(names[n], (io_request[]){{1, IO_I32}, {1, IO_F32}, {1, IO_I32}}, 3, 2, &table);
    assert_int_equal(table.column_count, 3);
    for (size_t c = 0; c < table.column_count; c++)
      assert_memory_equal(table.columns[c].data, c == 1 ? (void *)reals : values, sizeof values);
    io_table_free(&table);
  }
}

static void test_table_selected_column_grows_in_arena_then_on_heap(void **) {
  write_file("in.csv", "a,b\n1,2\n");
  io_reader *reader = io_open("in.csv", &error);
  assert_non_null(reader);
  io_table row = {};
  assert_true(io_select(reader, (io_request[]){{0, IO_I32}, {1, IO_I32}}, 2, &error));
  assert_true(io_read(reader, &row, 1, &error));
  alignas(max_align_t) char memory[2048];
  io_arena arena = {memory, sizeof memory};
  io_table table = {.arena = &arena, .arena_columns = 1 << 1};
  for (int32_t count = 1; count <= 1000; count++) {
    *(int32_t *)row.columns[1].data = count;
    assert_true(io_table_append(&table, &row, 0, 1, &error));
    assert_false(io_arena_contains(&arena, table.columns[0].data));
    assert_int_equal(io_arena_contains(&arena, table.columns[1].data), arena.requested_bytes <= sizeof memory);
  }
  assert_true(arena.requested_bytes > 1000 * sizeof(int32_t));
  for (int32_t index = 0; index < 1000; index++)
    assert_int_equal(((int32_t *)table.columns[1].data)[index], index + 1);
  io_table_free(&table);
  io_table_free(&row);
  io_close(reader);
}

int main(void) {
  char directory[] = P_tmpdir "/hgclue-test-XXXXXX";
  if (!mkdtemp(directory) || chdir(directory) != 0)
    return 1;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(test_commit_several_outputs_is_atomic, empty_directory),
      cmocka_unit_test_teardown(test_commit_after_failed_write_fails, empty_directory),
      cmocka_unit_test_teardown(test_output_open_same_file_twice_fails, empty_directory),
      cmocka_unit_test_teardown(test_table_append_keeps_locations_and_text, empty_directory),
      cmocka_unit_test_teardown(test_select_same_column_twice_gives_both, empty_directory),
      cmocka_unit_test_teardown(test_table_selected_column_grows_in_arena_then_on_heap, empty_directory),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr) | rmdir(directory);
}
