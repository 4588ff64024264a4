/* Morphing, without storing fakes. Every fake is adjacent to a real pixel, so it suffices to unite the real pixels
 * that one fake, or two consecutive ones, connect. The 9 by 9 window around a digi determines those. */
#include "graph.cl"

#define RADIUS 4
#define WINDOW (2 * RADIUS + 1)

/* A window has a word per y, with a bit per x. */
HG_INLINE uint dilate_line(const uint *window, int line) {
  const uint bits = window[line - 1] | window[line] | window[line + 1];
  return bits << 1 | bits | bits >> 1;
}

HG_INLINE void unite_through_fakes(pixel_params params, pixel_graph graph, uint node, uint cell) {
  const int x = cell % graph.map.pitch - 1, y = cell / graph.map.pitch - 2;
  const int min_dx = -min(x, RADIUS), max_dx = min((int)params.row_count - 1 - x, RADIUS);
  const int min_dy = -min(y, RADIUS), max_dy = min((int)params.column_count - 1 - y, RADIUS);
  const uint inside = (2u << (RADIUS + max_dx)) - (1u << (RADIUS + min_dx));

  uint real[WINDOW] = {0}, dilated[WINDOW] = {0}, fake[WINDOW] = {0}, adjacent[WINDOW] = {0}, connected[WINDOW] = {0};
  for (int dy = min_dy; dy <= max_dy; dy++) {
    uint bits = 0;
    for (int dx = min_dx; dx <= max_dx; dx++)
      bits |= (uint)(find_node(graph.map, cell, dx, dy) != 0) << (RADIUS + dx);
    real[RADIUS + dy] = bits;
  }
  /* A pixel outside the module counts as dilated in x, but not in y. */
  for (int line = 1; line < WINDOW - 1; line++)
    dilated[line] = line - RADIUS >= min_dy && line - RADIUS <= max_dy ? dilate_line(real, line) | ~inside : 0;
  for (int line = RADIUS - 2; line <= RADIUS + 2; line++)
    fake[line] = dilated[line] & dilated[line] << 1 & dilated[line] >> 1 & dilated[line - 1] & dilated[line + 1] &
                 inside & ~real[line];
  for (int line = RADIUS - 1; line <= RADIUS + 1; line++)
    adjacent[line] = fake[line] & 7u << (RADIUS - 1);
  for (int line = RADIUS - 2; line <= RADIUS + 1; line++)
    connected[line] = fake[line] & dilate_line(adjacent, line);

  /* The relation is symmetric, so the pixels of later lines are skipped. */
  for (int line = 1; line <= RADIUS; line++)
    for (uint bits = real[line] & dilate_line(connected, line); bits; bits &= bits - 1)
      unite_nodes(graph.parent, node,
                  find_node(graph.map, cell, (int)hg_find_lowest_lane(bits) - RADIUS, line - RADIUS));
}

HG_INLINE void morph_module(pixel_params params, pixel_graph graph) {
  HG_SHORT_LOOP
  for (hg_index node = get_first_node(); node < graph.node_count; node += HG_GROUP_SIZE)
    if (read_word(graph.cell, node) != get_null_cell(graph.map))
      unite_through_fakes(params, graph, node, read_word(graph.cell, node));
}
