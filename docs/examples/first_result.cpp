#include <hgclue/hgclue.hpp>
#include <print>

int main() {
  const std::vector<float> x{0, 1, 0, 10, 11, 30}, y{0, 0, 1, 10, 10, 30}, weight{8, 2, 2, 1, 6, 1};
  std::vector<int> labels(x.size());
  hgclue::Clue({1.3f, 5}).run({.hits = {.dim = {x, y}, .weight = weight}, .labels = {.cluster_index = labels}});
  std::println("{}", labels);
}
