/* Columns of words that a group shares. On a GPU a module's columns are in local memory while they fit, and else in the
 * scratch. OpenCL 1.2 has no generic address space, so each access selects one. */
#include "common.cl"
#include "prim/pack.cl"

/* The columns of a graph share both pointers and differ in `offset`, which saves a GPU many registers. */
typedef struct word_column {
  global uint *global_words;
  local uint *local_words;
  uint offset;
  bool is_local;
} word_column;

typedef struct column_arena {
  global uint *scratch;
  local uint *words;
  uint capacity, used;          /* of `words` */
  uint node_offset, node_count; /* of the module */
} column_arena;

HG_INLINE void make_global_column(global void *words, word_column *column) {
  column->global_words = words;
  column->local_words = 0;
  column->offset = 0;
  column->is_local = false;
}

/* `byte_offset` locates the column in the scratch, where it stays if local memory is full. */
HG_INLINE void allocate_column(column_arena *arena, ulong byte_offset, uint words_per_node, word_column *column) {
  global uint *fallback = get_words(arena->scratch, byte_offset) + (hg_index)words_per_node * arena->node_offset;
  make_global_column(HG_GPU ? arena->scratch : fallback, column);
  if (!HG_GPU)
    return;
  const uint word_count = words_per_node * arena->node_count;
  column->local_words = arena->words;
  column->is_local = arena->used + word_count <= arena->capacity;
  column->offset = column->is_local ? arena->used : fallback - arena->scratch;
  arena->used += column->is_local ? word_count : 0;
}

HG_INLINE global uint *get_global(word_column c, hg_index i) { return c.global_words + (c.offset + i); }
#if HG_GPU
HG_INLINE local uint *get_local(word_column c, hg_index i) { return c.local_words + (c.offset + i); }
#else
#define get_local get_global /* never evaluated */
#endif

HG_INLINE uint read_word(word_column c, hg_index i) { return c.is_local ? *get_local(c, i) : *get_global(c, i); }

HG_INLINE void write_word(word_column c, hg_index i, uint value) {
  c.is_local ? (*get_local(c, i) = value) : (*get_global(c, i) = value);
}

HG_INLINE vuint read_vector(word_column c, hg_index i) {
  return c.is_local ? hg_load(get_local(c, i)) : hg_load(get_global(c, i));
}

HG_INLINE void write_vector(word_column c, hg_index i, vuint value) {
  c.is_local ? hg_store(get_local(c, i), value) : hg_store(get_global(c, i), value);
}

/* Writes the lanes that are set in `bits` consecutively, and may overwrite a whole vector. */
HG_INLINE void write_packed(word_column c, hg_index i, vuint value, uint bits) {
  if (!HG_GPU || bits)
    write_vector(c, i, hg_pack_lanes(value, bits));
}

/* For words that other work-items may update concurrently. A returned value is the old one. */
HG_INLINE uint read_shared_word(word_column c, hg_index i) {
  return c.is_local ? shared_read(get_local(c, i)) : shared_read(get_global(c, i));
}

HG_INLINE uint swap_word(word_column c, hg_index i, uint value) {
  return c.is_local ? shared_swap(get_local(c, i), value) : shared_swap(get_global(c, i), value);
}

HG_INLINE uint add_to_word(word_column c, hg_index i, uint value) {
  return c.is_local ? shared_add(get_local(c, i), value) : shared_add(get_global(c, i), value);
}

HG_INLINE void minimize_word(word_column c, hg_index i, uint value) {
  c.is_local ? shared_min(get_local(c, i), value) : shared_min(get_global(c, i), value);
}

HG_INLINE uint replace_word(word_column c, hg_index i, uint expected, uint value) {
  return c.is_local ? shared_replace(get_local(c, i), expected, value)
                    : shared_replace(get_global(c, i), expected, value);
}

/* A column of pixel_sums, in which `index` counts sums. */
#if HG_GPU
HG_INLINE void add_to_sum(word_column sums, uint index, uint value) {
  if (add_to_word(sums, 2 * index, value) > ~value)
    add_to_word(sums, 2 * index + 1, 1);
}

HG_INLINE ulong read_sums(word_column sums, uint index) {
  return upsample(read_word(sums, 2 * index + 1), read_word(sums, 2 * index));
}

HG_INLINE void clear_sums(word_column sums, uint index) {
  write_word(sums, 2 * index, 0);
  write_word(sums, 2 * index + 1, 0);
}
#else
HG_INLINE void add_to_sum(word_column sums, uint index, uint value) {
  ((global ulong *)sums.global_words)[index] += value;
}
HG_INLINE vulong read_sums(word_column sums, uint index) {
  return hg_load((global const ulong *)sums.global_words + index);
}
HG_INLINE void clear_sums(word_column sums, uint index) {
  hg_store((global ulong *)sums.global_words + index, (vulong)0);
}
#endif
