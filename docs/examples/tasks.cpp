// A task-based framework: any thread borrows a worker from a pool, submits an event and continues.
#include <hgclue/hgclue.hpp>

#include <cstdio>
#include <future>
#include <vector>

namespace {

struct EventData {
  hgclue::PinnedVector<float> x, y, weight;
  hgclue::PinnedVector<int> cluster_index;

  // Hits come in pairs, far from other pairs, so there are half as many clusters.
  EventData(size_t hit_count, const hgclue::Context &context)
      : x(hit_count, context), y(hit_count, context), weight(hit_count, 4, context), cluster_index(hit_count, context) {
    for (size_t i = 0; i < hit_count; i++)
      x[i] = static_cast<float>((i - i % 2) * 5 + i % 2);
  }

  hgclue::ClueArrays get_arrays() {
    return {.hits = {.dim = {x, y}, .weight = weight}, .labels = {.cluster_index = cluster_index}};
  }
};

void run_tasks() {
  const hgclue::Context context;
  hgclue::ClueParams params;
  params.dc = 1.3f;
  params.kappa = 5;
  EventData first(200, context), second(400, context);
  const hgclue::Pool<hgclue::Clue> pool(2, params, context);

  hgclue::Request request = pool.acquire().submit(first.get_arrays());
  std::printf("%u clusters\n", request.wait().clusters);

  std::promise<uint32_t> promise;
  std::future cluster_count = promise.get_future();
  pool.acquire().submit(second.get_arrays(), [promise = std::move(promise)](const auto &summary) mutable {
    if (summary)
      promise.set_value(summary->clusters);
    else
      promise.set_exception(std::make_exception_ptr(summary.error()));
  });
  std::printf("%u clusters\n", cluster_count.get());
}

} // namespace

int main() try { run_tasks(); } catch (const std::exception &exception) {
  std::fprintf(stderr, "%s\n", exception.what());
  return 1;
}
