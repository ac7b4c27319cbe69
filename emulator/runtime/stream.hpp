// A stream. It does its work at once, and keeps what CUDA promises about the order of that work.
// While it is being captured, it adds the work to a graph instead.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "emulator/analysis/memory.hpp"
#include "emulator/analysis/timelines.hpp"
#include "emulator/analysis/waits.hpp"
#include "emulator/include/emulated/stream_api.h"
#include "emulator/runtime/errors.hpp"

namespace emulator {

// A launch, a copy, a memset or a host function.
struct Work {
    std::string what;
    Frames frames;
    std::function<std::vector<Footprint>()> run;
    bool is_staged = false;
    bool is_on_host = false;
};

struct Node {
    Work work;
    std::set<std::size_t> after;
    std::size_t branch;  // The nodes of a branch come from one stream.
};

class Stream;

struct Capture {
    std::vector<Node> nodes;
    std::vector<Stream*> streams;  // The first began it.
    bool is_relaxed = false;
    std::thread::id thread = std::this_thread::get_id();
    bool is_invalid = false;
};

// A point in a stream's work, as an event holds it.
struct Mark {
    Clock clock;
    std::shared_ptr<Capture> capture;
    std::set<std::size_t> nodes;
    bool was_asked_about = false;

    cudaError_t wait_on_host() const;
    cudaError_t query();
};

class Stream {
public:
    // Null if there is no such stream.
    static Stream* find(cudaStream_t handle);
    static cudaStream_t create(bool is_blocking);
    bool destroy();

    cudaError_t submit(Work work);
    // Runs a graph. Each of its branches has a timeline.
    cudaError_t replay(const std::vector<Node>& nodes, const std::vector<Timeline*>& branches);
    cudaError_t record(Mark& mark);
    cudaError_t wait_for(const Mark& mark);
    cudaError_t wait_on_host();
    cudaError_t query();

    cudaError_t begin_capture(bool is_relaxed);
    cudaError_t end_capture(std::vector<Node>& nodes);
    Capture* capture() const { return end_.capture.get(); }

private:
    explicit Stream(bool is_blocking) : is_blocking_(is_blocking) {}
    static Stream& legacy();
    cudaError_t begin_action();
    void end_action() const;
    void add_node(Work work);

    bool is_blocking_;  // Whether it takes turns with the legacy default stream.
    Timeline timeline_;
    Mark end_;
};

template <typename Action>
cudaError_t with_stream(cudaStream_t handle, Action action) {
    const std::lock_guard lock(emulator_mutex);
    Stream* stream = Stream::find(handle);
    return stream != nullptr ? action(*stream) : fail(cudaErrorInvalidResourceHandle);
}

// For a call that may wait for the device, which a capture does not allow.
cudaError_t refuse_during_capture();
cudaError_t wait_for_device();

}  // namespace emulator
