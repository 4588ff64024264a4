/* The map from a cell to its node, or to 0. With PIXEL_DENSE_MAP each group has a word per cell, all 0 between modules.
 * Otherwise each module has a hash table that is at most half full. */
#include "column.cl"
#include "module.cl"

/* `words` has `size` nodes if the map is dense, and else `size` slots of a cell and a node. */
typedef struct pixel_map {
  uint pitch, size;
  word_column words;
} pixel_map;

HG_INLINE vuint get_cells(pixel_map map, vuint x, vuint y) { return (y + 2) * map.pitch + x + 1; }

/* A cell that is always empty, as are its preceding neighbours. */
HG_INLINE uint get_null_cell(pixel_map map) { return map.pitch + 1; }

#if PIXEL_DENSE_MAP

HG_INLINE void allocate_map(pixel_params params, column_arena *arena, pixel_map *map) {
  map->pitch = pixel_get_pitch(params.row_count);
  map->size = pixel_count_cells(params.row_count, params.column_count);
  make_global_column(get_words(arena->scratch, params.offsets.dense_maps) + (size_t)hg_get_group_id() * map->size,
                     &map->words);
}

HG_INLINE uint insert_cell(pixel_map map, uint cell) { return cell; }

HG_INLINE uint find_node(pixel_map map, uint cell, int dx, int dy) {
  return ((HG_SCALAR_LOAD global uint *)map.words.global_words + dy * (ptrdiff_t)map.pitch + dx)[cell];
}

HG_INLINE void release_cell(pixel_map map, uint cell) { write_word(map.words, cell, 0); }

#else

/* The map is usable after a barrier. */
HG_INLINE void allocate_map(pixel_params params, column_arena *arena, pixel_map *map) {
  map->pitch = pixel_get_pitch(params.row_count);
  map->size = 2 * arena->node_count;
  allocate_column(arena, params.offsets.slots, 4, &map->words);
  HG_SHORT_LOOP
  for (uint i = hg_get_item_id(); i < 2 * map->size; i += HG_GROUP_SIZE)
    write_word(map->words, i, 0);
}

/* With a single multiplication, the cells of some regular patterns would collide. */
HG_INLINE uint hash_cell(pixel_map map, uint cell) {
  const uint mixed = cell * 0x9E3779B1u;
  return (ulong)((mixed ^ mixed >> 15) * 0x85EBCA6Bu) * map.size >> 32;
}

HG_INLINE uint get_next_slot(pixel_map map, uint slot) { return slot + 1 == map.size ? 0 : slot + 1; }

/* Adds the cell if it is new, and returns the index of its node in `map.words`. */
HG_INLINE uint insert_cell(pixel_map map, uint cell) {
  uint slot = hash_cell(map, cell), found;
  while ((found = replace_word(map.words, 2 * slot, 0, cell)) && found != cell)
    slot = get_next_slot(map, slot);
  return 2 * slot + 1;
}

HG_INLINE uint find_node(pixel_map map, uint cell, int dx, int dy) {
  const uint target = cell + dy * map.pitch + dx;
  uint slot = hash_cell(map, target), found;
  while ((found = read_word(map.words, 2 * slot)) && found != target)
    slot = get_next_slot(map, slot);
  return read_word(map.words, 2 * slot + 1);
}

HG_INLINE void release_cell(pixel_map map, uint cell) {}

#endif

/* The nodes at (-1, -1), (0, -1), (+1, -1) and (-1, 0). */
typedef struct preceding_nodes {
  vuint left, middle, right, beside;
} preceding_nodes;

HG_INLINE preceding_nodes find_preceding_nodes(pixel_map map, word_column cells, uint node) {
  preceding_nodes nodes;
#if PIXEL_DENSE_MAP
#pragma unroll
#endif
  for (uint lane = 0; lane < HG_LANES; lane++) {
    const uint cell = read_word(cells, (hg_index)node + lane);
    hg_lane(uint, nodes.left, lane) = find_node(map, cell, -1, -1);
    hg_lane(uint, nodes.middle, lane) = find_node(map, cell, 0, -1);
    hg_lane(uint, nodes.right, lane) = find_node(map, cell, 1, -1);
    hg_lane(uint, nodes.beside, lane) = find_node(map, cell, -1, 0);
  }
  return nodes;
}
