/* The program cache, in a temporary $XDG_CACHE_HOME. A miss replaces the entry's file, so its inode shows a hit. */
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "directory.h"
#include "event.h"
#include "runtime/cache.h"
#include "runtime/quirks.h"
#include "spy.h"

static path cache_home, cache_directory;
static const hg_cache_key first_key = {"1"}, second_key = {"2"}, third_key = {"3"};

static int create_cache_home(void **) {
  cache_home = create_directory();
  cache_directory = join_path(&cache_home, "hgclue/programs");
  return setenv("XDG_CACHE_HOME", cache_home.text, 1) | unsetenv("HGCLUE_PROGRAM_CACHE");
}

static int remove_cache_home(void **) {
  remove_directory(&cache_home);
  return 0;
}

static size_t count_entries(void) { return visit_files(&cache_directory, "", nullptr); }

static path get_entry_path(const hg_cache_key *key) { return join_path(&cache_directory, key->text); }

static hg_cache_key get_only_key(void) {
  glob_t found;
  assert_int_equal(glob(join_path(&cache_directory, "*").text, 0, nullptr, &found), 0);
  assert_int_equal(found.gl_pathc, 1);
  hg_cache_key key;
  snprintf(key.text, sizeof key.text, "%s", strrchr(found.gl_pathv[0], '/') + 1);
  globfree(&found);
  return key;
}

static struct stat get_entry_status(const hg_cache_key *key) {
  struct stat status;
  assert_int_equal(stat(get_entry_path(key).text, &status), 0);
  return status;
}

static bool has_entry(const hg_cache_key *key) {
  unsigned char *data = hg_read_cache_entry(key, &(size_t){});
  bool found = data;
  free(data);
  return found;
}

/* Checks results from a new context. The HCAL module has the smallest program. */
static void run_module(hgclue_context_params params) {
  hgclue_context *context;
  long reference_count = count_open_references();
  assert_ok(hgclue_context_create(&params, &context, &error));
  any_worker worker = create_reserved_worker(&modules[HCAL], context, 100);
  assert_runs(&modules[HCAL], &worker, 100);
  destroy_any_worker(&worker);
  hgclue_context_destroy(context);
  assert_int_equal(count_open_references(), reference_count);
}

static void run_with_cache(void) { run_module((hgclue_context_params){.program_cache = HGCLUE_CACHE_ON}); }

static bool run_and_detect_hit(const hg_cache_key *key) {
  ino_t inode = get_entry_status(key).st_ino;
  run_with_cache();
  return get_entry_status(key).st_ino == inode;
}

static void test_program_second_context_hits(void **) {
  run_with_cache();
  hg_cache_key key = get_only_key();
  assert_true(run_and_detect_hit(&key));
  assert_int_equal(count_entries(), 1);
}

static void test_program_other_source_misses(void **) {
  hgclue_context_params params = {.program_cache = HGCLUE_CACHE_ON, .schedule = HGCLUE_SCHEDULE_CPU, .vector_width = 1};
  run_module(params);
  params.vector_width = 2;
  run_module(params);
  assert_int_equal(count_entries(), 2);
}

static void test_program_damaged_or_rejected_entry_is_rebuilt(void **) {
  run_with_cache();
  hg_cache_key key = get_only_key();
  assert_int_equal(truncate(get_entry_path(&key).text, get_entry_status(&key).st_size / 2), 0);
  assert_false(run_and_detect_hit(&key));
  const char invalid_binary[256] = "this has a valid checksum, but is no program binary";
  hg_write_cache_entry(&key, invalid_binary, sizeof invalid_binary);
  assert_false(run_and_detect_hit(&key));
  assert_true(run_and_detect_hit(&key));
}

static void test_program_unwritable_cache_is_no_error(void **) {
  /* Permissions do not restrict root, so a file blocks the path. */
  write_file(join_path(&cache_home, "hgclue").text, "");
  run_with_cache();
  assert_int_equal(visit_files(&cache_home, "", nullptr), 1);
}

static void test_mode_field_overrides_environment(void **) {
  setenv("HGCLUE_PROGRAM_CACHE", "off", 1);
  run_module((hgclue_context_params){});
  setenv("HGCLUE_PROGRAM_CACHE", "on", 1);
  run_module((hgclue_context_params){.program_cache = HGCLUE_CACHE_OFF});
  assert_int_equal(count_entries(), 0);
  run_module((hgclue_context_params){});
  assert_int_equal(count_entries(), 1);
}

static void test_mode_default_depends_on_driver(void **state) {
  assert_false(hg_needs_program_cache(&(hgclue_device_info){.platform = "Portable Computing Language"}));
  assert_true(hg_needs_program_cache(&(hgclue_device_info){.platform = "Intel(R) OpenCL"}));
  run_module((hgclue_context_params){});
  assert_int_equal(count_entries(), hg_needs_program_cache(hgclue_context_device(*state)));
}

static void test_mode_invalid_value_is_rejected(void **) {
  hgclue_context *context;
  assert_rejected(hgclue_context_create(&(hgclue_context_params){.program_cache = 3}, &context, &error),
                  HGCLUE_ERROR_ARGUMENT, "program_cache is 3");
  setenv("HGCLUE_PROGRAM_CACHE", "maybe", 1);
  assert_rejected(hgclue_context_create(nullptr, &context, &error), HGCLUE_ERROR_ARGUMENT,
                  "HGCLUE_PROGRAM_CACHE must be on or off, not \"maybe\"");
}

static void test_key_depends_on_string_boundaries(void **) {
  hg_cache_key a = hg_compute_cache_key((const char *[]){"ab", "c"}, 2);
  hg_cache_key b = hg_compute_cache_key((const char *[]){"a", "bc"}, 2);
  assert_string_not_equal(a.text, b.text);
}

static void test_entry_any_changed_byte_or_truncation_misses(void **) {
  hg_write_cache_entry(&first_key, "data", 4);
  off_t file_size = get_entry_status(&first_key).st_size;
  for (off_t offset = 0; offset < file_size; offset++) {
    hg_write_cache_entry(&first_key, "data", 4);
    assert_true(has_entry(&first_key));
    int file = open(get_entry_path(&first_key).text, O_RDWR);
    unsigned char byte;
    assert_int_equal(pread(file, &byte, 1, offset), 1);
    assert_int_equal(pwrite(file, &(unsigned char){byte ^ 1}, 1, offset), 1);
    assert_false(has_entry(&first_key));
    assert_int_equal(pwrite(file, &byte, 1, offset), 1);
    assert_int_equal(ftruncate(file, offset), 0);
    assert_false(has_entry(&first_key));
    close(file);
  }
}

static void test_entry_under_another_key_misses(void **) {
  hg_write_cache_entry(&first_key, "data", 4);
  assert_int_equal(rename(get_entry_path(&first_key).text, get_entry_path(&second_key).text), 0);
  assert_false(has_entry(&second_key));
}

static void test_entry_accessible_to_others_misses(void **) {
  hg_write_cache_entry(&first_key, "data", 4);
  assert_int_equal(chmod(get_entry_path(&first_key).text, 0620), 0);
  assert_false(has_entry(&first_key));
  if (geteuid() == 0) { /* only root can change the owner */
    hg_write_cache_entry(&first_key, "data", 4);
    assert_int_equal(chown(get_entry_path(&first_key).text, 1, 1), 0);
    assert_false(has_entry(&first_key));
  }
}

static void test_directory_accessible_to_others_is_not_used(void **) {
  hg_write_cache_entry(&first_key, "data", 4);
  assert_int_equal(chmod(cache_directory.text, 0770), 0);
  assert_false(has_entry(&first_key));
  hg_write_cache_entry(&second_key, "data", 4);
  assert_int_equal(count_entries(), 1);
}

static void test_directory_symbolic_link_is_not_used(void **) {
  hg_write_cache_entry(&first_key, "data", 4);
  path target = join_path(&cache_home, "target");
  assert_int_equal(rename(cache_directory.text, target.text), 0);
  assert_int_equal(symlink(target.text, cache_directory.text), 0);
  assert_false(has_entry(&first_key));
  assert_int_equal(unlink(cache_directory.text), 0);
}

static void set_entry_time(const hg_cache_key *key, time_t seconds) {
  assert_int_equal(utimensat(AT_FDCWD, get_entry_path(key).text, (struct timespec[]){{seconds}, {seconds}}, 0), 0);
}

static void test_write_beyond_max_size_evicts_least_recently_used(void **) {
  hg_write_cache_entry(&first_key, "data", 4);
  hg_write_cache_entry(&second_key, "data", 4);
  assert_int_equal(truncate(get_entry_path(&second_key).text, HG_CACHE_MAX_BYTES - 30), 0);
  set_entry_time(&first_key, 1000);
  set_entry_time(&second_key, 2000);
  assert_true(has_entry(&first_key));
  hg_write_cache_entry(&third_key, "data", 4);
  assert_int_equal(count_entries(), 2);
  assert_true(has_entry(&first_key) && has_entry(&third_key));
}

static void test_write_beyond_file_size_limit_stores_nothing(void **) {
  struct rlimit limit;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max}), 0);
  hg_write_cache_entry(&first_key, "data", 4);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
  assert_int_equal(count_entries(), 0);
}

static void test_write_from_concurrent_processes_is_atomic(void **) {
  enum { PROCESS_COUNT = 3 };
  static char data[1 << 16];
  for (int process = 0; process < PROCESS_COUNT; process++)
    if (fork() == 0) {
      bool always_hit = true;
      memset(data, process, sizeof data);
      for (int i = 0; i < 100; i++) {
        hg_write_cache_entry(&first_key, data, sizeof data - process);
        always_hit &= has_entry(&first_key);
      }
      _exit(!always_hit);
    }
  for (int process = 0; process < PROCESS_COUNT; process++) {
    int status = -1;
    assert_true(wait(&status) > 0);
    assert_int_equal(status, 0);
  }
  assert_int_equal(count_entries(), 1);
}

#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, create_cache_home, remove_cache_home)

int main(void) {
  const struct CMUnitTest tests[] = {CACHE_TEST(test_key_depends_on_string_boundaries),
                                     CACHE_TEST(test_entry_any_changed_byte_or_truncation_misses),
                                     CACHE_TEST(test_entry_under_another_key_misses),
                                     CACHE_TEST(test_entry_accessible_to_others_misses),
                                     CACHE_TEST(test_directory_accessible_to_others_is_not_used),
                                     CACHE_TEST(test_directory_symbolic_link_is_not_used),
                                     CACHE_TEST(test_write_beyond_max_size_evicts_least_recently_used),
                                     CACHE_TEST(test_write_beyond_file_size_limit_stores_nothing),
                                     CACHE_TEST(test_write_from_concurrent_processes_is_atomic),
                                     CACHE_TEST(test_program_second_context_hits),
                                     CACHE_TEST(test_program_other_source_misses),
                                     CACHE_TEST(test_program_damaged_or_rejected_entry_is_rebuilt),
                                     CACHE_TEST(test_program_unwritable_cache_is_no_error),
                                     CACHE_TEST(test_mode_field_overrides_environment),
                                     CACHE_TEST(test_mode_default_depends_on_driver),
                                     CACHE_TEST(test_mode_invalid_value_is_rejected)};
  /* The group's context starts the driver, which locates its own cache before $XDG_CACHE_HOME changes. */
  return cmocka_run_group_tests(tests, set_up_context, tear_down_context);
}
