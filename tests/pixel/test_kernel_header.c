/* A caller's own kernels, written against shared/pixel.h. */
#include "event.h"
#include "support/caller.h"

#define COLUMN(type, name) "global " #type " *" #name "_buffer, ulong " #name "_offset"
#define BOUND(type, name) "HGCLUE_COLUMN(" #type ", " #name "_buffer, " #name "_offset)"

static hgclue_column cast_column(hgclue_const_column column) { return (hgclue_column){column.buffer, column.offset}; }

static void test_accessors_in_kernel_read_each_column(void **state) {
  const fixture *f = *state;
  cl_command_queue queue = hgclue_pixel_queue(f->worker);
  const uint16_t xx[] = {1, 2}, yy[] = {3, 4}, adc[] = {5, 65535}, module_ind[] = {7, 8};
  const int32_t clus[] = {9, -3}, expected[] = {1, 3, 5, 7, 9, 2, 4, 65535, 8, -3};
  int32_t actual[10];
  guarded_buffer guarded = create_guarded_buffer(f->context, queue, 1024);
  hgclue_column columns[6];
  const uint16_t *inputs[] = {xx, yy, adc, module_ind};
  for (int i = 0; i < 4; i++)
    columns[i] = cast_column(add_guarded_input(&guarded, inputs[i], 2, sizeof(uint16_t)));
  columns[4] = cast_column(add_guarded_input(&guarded, clus, 2, sizeof *clus));
  columns[5] = add_guarded_output(&guarded, 10, sizeof *actual);
  /* clang-format off */
  run_caller_kernel(f->context, queue, "pixel.h",
    "kernel void caller(" COLUMN(ushort, xx) "," COLUMN(ushort, yy) "," COLUMN(ushort, adc) ","
                          COLUMN(ushort, module) "," COLUMN(int, clus) "," COLUMN(int, out) ") {"
    "  hgclue_pixel_digi_view view = {" BOUND(ushort, xx) "," BOUND(ushort, yy) "," BOUND(ushort, adc) ","
                                        BOUND(ushort, module) "," BOUND(int, clus) "};"
    "  uint i = get_global_id(0);"
    "  global int *out = " BOUND(int, out) " + 5 * i;"
    "  out[0] = hgclue_pixel_xx(view, i);"
    "  out[1] = hgclue_pixel_yy(view, i);"
    "  out[2] = hgclue_pixel_adc(view, i);"
    "  out[3] = hgclue_pixel_module_ind(view, i);"
    "  out[4] = hgclue_pixel_clus(view, i);"
    "}", 2, columns, 6);
  /* clang-format on */
  read_guarded_column(&guarded, columns[5], actual, sizeof actual);
  assert_memory_equal(actual, expected, sizeof expected);
  destroy_guarded_buffer(&guarded);
}

/* In a module of 20 rows, all work-items promote pixels of word 6, which holds x = 0 to 15 at y = 3. Pixels 0 to 4
 * get one promote each, 5 and 6 get two, 7 gets none, and the rest share all the others. */
#define GET_PIXEL_SOURCE "uint get_pixel(uint i) { return i < 5 ? i : i < 9 ? 5 + i % 2 : 8 + i % 8; }"
#define CONTENDED_WORD 0xFFFF3D55u

static void test_promote_global_under_contention_sets_status(void **state) {
  const fixture *f = *state;
  cl_command_queue queue = hgclue_pixel_queue(f->worker);
  uint32_t bitmap[8] = {0}, actual[16];
  guarded_buffer guarded = create_guarded_buffer(f->context, queue, 1024);
  hgclue_column columns[2];
  columns[0] = cast_column(add_guarded_input(&guarded, bitmap, 8, sizeof *bitmap));
  columns[1] = add_guarded_output(&guarded, 16, sizeof *actual);
  /* clang-format off */
  run_caller_kernel(f->context, queue, "pixel.h", GET_PIXEL_SOURCE
    "kernel void caller(" COLUMN(uint, bitmap) ") {"
    "  hgclue_pixel_promote_global(" BOUND(uint, bitmap) ", 20, get_pixel(get_global_id(0)), 3);"
    "}", select_test_size(1 << 17, 256), columns, 1);
  run_caller_kernel(f->context, queue, "pixel.h",
    "kernel void caller(" COLUMN(uint, bitmap) "," COLUMN(uint, out) ") {"
    "  uint x = get_global_id(0);"
    "  " BOUND(uint, out) "[x] = hgclue_pixel_status_global(" BOUND(uint, bitmap) ", 20, x, 3) +"
    "                            10 * hgclue_pixel_is_duplicate_global(" BOUND(uint, bitmap) ", 20, x, 3);"
    "}", 16, columns, 2);
  /* clang-format on */
  read_guarded_column(&guarded, columns[0], bitmap, sizeof bitmap);
  read_guarded_column(&guarded, columns[1], actual, sizeof actual);
  for (uint32_t word = 0; word < 8; word++)
    assert_int_equal(bitmap[word], word == 6 ? CONTENDED_WORD : 0);
  for (uint32_t x = 0; x < 16; x++)
    assert_int_equal(actual[x], x < 5 ? 1 : x == 7 ? 0 : 13);
  destroy_guarded_buffer(&guarded);
}

/* Each group makes all 1024 promotes, whatever its size. */
static void test_promote_local_under_contention_sets_status(void **state) {
  const fixture *f = *state;
  cl_command_queue queue = hgclue_pixel_queue(f->worker);
  enum { ITEMS = 256 };
  uint32_t actual[ITEMS][2];
  guarded_buffer guarded = create_guarded_buffer(f->context, queue, sizeof actual);
  hgclue_column out = add_guarded_output(&guarded, 2 * ITEMS, sizeof(uint32_t));
  /* clang-format off */
  run_caller_kernel(f->context, queue, "pixel.h", GET_PIXEL_SOURCE
    "kernel void caller(" COLUMN(uint, out) ") {"
    "  local uint bitmap[8];"
    "  for (uint i = get_local_id(0); i < 8; i += get_local_size(0))"
    "    bitmap[i] = 0;"
    "  barrier(CLK_LOCAL_MEM_FENCE);"
    "  for (uint i = get_local_id(0); i < 1024; i += get_local_size(0))"
    "    hgclue_pixel_promote_local(bitmap, 20, get_pixel(i), 3);"
    "  barrier(CLK_LOCAL_MEM_FENCE);"
    "  uint x = get_global_id(0) % 16;"
    "  global uint *out = " BOUND(uint, out) " + 2 * get_global_id(0);"
    "  out[0] = bitmap[6];"
    "  out[1] = hgclue_pixel_status_local(bitmap, 20, x, 3) + 10 * hgclue_pixel_is_duplicate_local(bitmap, 20, x, 3);"
    "}", ITEMS, &out, 1);
  /* clang-format on */
  read_guarded_column(&guarded, out, actual, sizeof actual);
  for (uint32_t i = 0; i < ITEMS; i++) {
    assert_int_equal(actual[i][0], CONTENDED_WORD);
    assert_int_equal(actual[i][1], i % 16 < 5 ? 1 : i % 16 == 7 ? 0 : 13);
  }
  destroy_guarded_buffer(&guarded);
}

static void test_bitmap_partial_words_are_padded(void **state) {
  (void)state;
  assert_int_equal(hgclue_pixel_index(160, 31, 7), 71);
  assert_int_equal(hgclue_pixel_shift(31), 30);
  assert_int_equal(hgclue_pixel_index(1354, 1353, 2), 2 * 85 + 84);
  assert_int_equal(hgclue_pixel_shift(1353), 18);
  assert_int_equal(hgclue_pixel_bitmap_words(1354, 434), 85 * 434);
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_accessors_in_kernel_read_each_column),
                                     cmocka_unit_test(test_promote_global_under_contention_sets_status),
                                     cmocka_unit_test(test_promote_local_under_contention_sets_status),
                                     cmocka_unit_test(test_bitmap_partial_words_are_padded)};
  return cmocka_run_group_tests(tests, set_up_worker, tear_down_worker);
}
