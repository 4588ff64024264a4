// A minimal framework: it owns the OpenCL context, and each stream has a thread, a queue and one packed buffer.
#include <hgclue/clue.h>

#include <cstddef>
#include <cstdio>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr uint32_t max_hits = 1000;

struct Event {
  float x[max_hits], y[max_hits], weight[max_hits];
  int32_t cluster_index[max_hits];
  hgclue_clue_summary summary;
};

void check_status(hgclue_status status, const hgclue_error &error) {
  if (status != HGCLUE_OK)
    throw std::runtime_error(error.message);
}

void check_status(cl_int code) {
  if (code != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(code));
}

template <class T, class Release> auto make_owner(T *handle, Release release) {
  return std::unique_ptr<T, Release>(handle, release);
}

class Stream {
public:
  Stream(hgclue_context *context, const hgclue_clue_params &params) {
    cl_context opencl = hgclue_context_opencl(context);
    cl_int code;
    queue.reset(clCreateCommandQueue(opencl, hgclue_context_device(context)->id, 0, &code));
    check_status(code);
    buffer.reset(clCreateBuffer(opencl, CL_MEM_READ_WRITE, sizeof(Event), nullptr, &code));
    check_status(code);

    hgclue_clue *created;
    check_status(hgclue_clue_create(context, queue.get(), &created, &error), error);
    worker.reset(created);
    check_status(hgclue_clue_reserve(worker.get(), &params, max_hits, &error), error);
  }

  void process(Event &event, uint32_t hit_count) {
    hgclue_clue_views views{};
    views.hit_count = hit_count;
    views.hits.dim[0] = {buffer.get(), offsetof(Event, x)};
    views.hits.dim[1] = {buffer.get(), offsetof(Event, y)};
    views.hits.weight = {buffer.get(), offsetof(Event, weight)};
    views.labels.cluster_index = {buffer.get(), offsetof(Event, cluster_index)};
    views.summary = {buffer.get(), offsetof(Event, summary)};

    cl_event uploaded, clustered;
    check_status(
        clEnqueueWriteBuffer(queue.get(), buffer.get(), CL_FALSE, 0, sizeof event, &event, 0, nullptr, &uploaded));
    auto upload = make_owner(uploaded, clReleaseEvent);
    check_status(hgclue_clue_enqueue(worker.get(), &views, 1, &uploaded, &clustered, &error), error);
    auto clustering = make_owner(clustered, clReleaseEvent);
    check_status(
        clEnqueueReadBuffer(queue.get(), buffer.get(), CL_TRUE, 0, sizeof event, &event, 1, &clustered, nullptr));
    check_status(hgclue_clue_check(&event.summary, &error), error);
  }

private:
  decltype(make_owner(cl_command_queue{}, clReleaseCommandQueue)) queue{nullptr, clReleaseCommandQueue};
  decltype(make_owner(cl_mem{}, clReleaseMemObject)) buffer{nullptr, clReleaseMemObject};
  std::unique_ptr<hgclue_clue, decltype(&hgclue_clue_destroy)> worker{nullptr, hgclue_clue_destroy};
  hgclue_error error{};
};

// Hits come in pairs, far from other pairs, so there are half as many clusters.
uint32_t count_clusters(hgclue_context *context, uint32_t hit_count) {
  auto event = std::make_unique<Event>();
  for (uint32_t i = 0; i < hit_count; i++) {
    event->x[i] = static_cast<float>((i - i % 2) * 5 + i % 2);
    event->weight[i] = 4;
  }
  hgclue_clue_params params;
  hgclue_clue_params_init(&params);
  params.dc = 1.3f;
  params.kappa = 5;
  Stream(context, params).process(*event, hit_count);
  return event->summary.clusters;
}

void run_streams() {
  hgclue_error error;
  hgclue_device_info device;
  size_t device_count;
  check_status(hgclue_list_devices(&device, 1, &device_count, &error), error);
  cl_int code;
  auto opencl = make_owner(clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &code), clReleaseContext);
  check_status(code);

  hgclue_context_params params;
  hgclue_context_params_init(&params);
  params.opencl_context = opencl.get();
  params.opencl_device = device.id;
  params.log = [](void *, const char *text) { std::fputs(text, stderr); };
  hgclue_context *created;
  check_status(hgclue_context_create(&params, &created, &error), error);
  auto context = make_owner(created, hgclue_context_destroy);

  std::vector<std::future<uint32_t>> streams;
  for (const uint32_t hit_count : {200, 400, 1000})
    streams.push_back(std::async(std::launch::async, count_clusters, context.get(), hit_count));
  for (auto &stream : streams)
    std::printf("%u clusters\n", stream.get());
}

} // namespace

int main() try { run_streams(); } catch (const std::exception &exception) {
  std::fprintf(stderr, "%s\n", exception.what());
  return 1;
}
