#include "emulator/runtime/stream.hpp"

#include <algorithm>
#include <utility>

#include "emulator/analysis/thread.hpp"
#include "emulator/base/settings.hpp"
#include "emulator/runtime/errors.hpp"

namespace emulator {
namespace {

// A stream is never deleted, since the record of its work may outlive it.
auto& created_streams = *new std::set<Stream*>;
auto& capturing_streams = *new std::set<Stream*>;
Clock& work_of_all_streams = *new Clock;

cudaError_t invalidate(Capture& capture, cudaError_t error) {
    capture.is_invalid = true;
    return fail(error);
}

// Whether the nodes of `last`, and those that they come after, are all of them.
bool ends_everything(const std::vector<Node>& nodes, std::set<std::size_t> last) {
    for (std::size_t at = nodes.size(); at-- != 0;) {
        if (last.count(at) == 0) return false;
        last.insert(nodes[at].after.begin(), nodes[at].after.end());
    }
    return true;
}

// Runs `work` as the next of `timeline`, after all of `clock`, which then covers it.
void perform(const Work& work, Timeline& timeline, Clock& clock) {
    clock.advance(&timeline);
    // A host function may tell the rest of the program that the work before it is done.
    if (work.is_on_host) clock.wait_on_host();
    current.has_printed = current.has_fenced = false;
    std::vector<Footprint> footprints = work.run();
    if (!settings.checks) return;
    Operation done{work.what, work.frames,        &timeline,     timeline.issued,
                   clock,     current.has_fenced, work.is_staged};
    check_operation(done, std::move(footprints));
    if (current.has_printed) expect_wait_for_output(done);
    clock = done.clock;
}

}  // namespace

cudaError_t Mark::wait_on_host() const {
    if (capture) return invalidate(*capture, cudaErrorStreamCaptureUnsupported);
    clock.wait_on_host();
    return lasting_error != cudaSuccess ? fail(lasting_error) : cudaSuccess;
}

// A GPU may well be busy, so the first answer is "not ready". A program that asks again waits.
cudaError_t Mark::query() {
    const bool is_ready = capture || clock.is_waited_for() || std::exchange(was_asked_about, true);
    return is_ready ? wait_on_host() : cudaErrorNotReady;
}

Stream& Stream::legacy() {
    static Stream& stream = *new Stream(true);
    return stream;
}

Stream* Stream::find(cudaStream_t handle) {
    if (handle == nullptr || handle == cudaStreamLegacy) return &legacy();
    if (handle == cudaStreamPerThread) {
        thread_local auto* const own = new Stream(true);
        return own;
    }
    auto* stream = reinterpret_cast<Stream*>(handle);
    return created_streams.count(stream) != 0 ? stream : nullptr;
}

cudaStream_t Stream::create(bool is_blocking) {
    return reinterpret_cast<cudaStream_t>(*created_streams.insert(new Stream(is_blocking)).first);
}

bool Stream::destroy() {
    return created_streams.erase(this) != 0;
}

cudaError_t Stream::begin_action() {
    if (lasting_error != cudaSuccess) return fail(lasting_error);
    if (end_.capture) {
        return end_.capture->is_invalid ? fail(cudaErrorStreamCaptureInvalidated) : cudaSuccess;
    }
    if (this == &legacy()) {
        for (Stream* other : capturing_streams) {
            if (!other->is_blocking_) continue;
            return invalidate(*other->end_.capture, cudaErrorStreamCaptureImplicit);
        }
        end_.clock.join(work_of_blocking_streams);
    } else if (is_blocking_) {
        end_.clock.join(legacy().end_.clock);
    }
    return cudaSuccess;
}

void Stream::end_action() const {
    work_of_all_streams.join(end_.clock);
    if (is_blocking_) work_of_blocking_streams.join(end_.clock);
}

void Stream::add_node(Work work) {
    std::vector<Node>& nodes = end_.capture->nodes;
    const std::vector<Stream*>& streams = end_.capture->streams;
    const std::size_t branch = std::find(streams.begin(), streams.end(), this) - streams.begin();
    nodes.push_back({std::move(work), std::exchange(end_.nodes, {nodes.size()}), branch});
}

cudaError_t Stream::submit(Work work) {
    if (const cudaError_t error = begin_action()) return error;
    if (end_.capture) {
        add_node(std::move(work));
        return cudaSuccess;
    }
    end_.was_asked_about = false;
    perform(work, timeline_, end_.clock);
    end_action();
    return cudaSuccess;
}

cudaError_t Stream::replay(const std::vector<Node>& nodes, const std::vector<Timeline*>& branches) {
    if (const cudaError_t error = begin_action()) return error;
    if (end_.capture) return invalidate(*end_.capture, cudaErrorStreamCaptureUnsupported);
    end_.was_asked_about = false;
    std::vector<Clock> clocks(nodes.size(), end_.clock);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        for (const std::size_t earlier : nodes[at].after) clocks[at].join(clocks[earlier]);
        perform(nodes[at].work, *branches[nodes[at].branch], clocks[at]);
        end_.clock.join(clocks[at]);
    }
    end_action();
    return cudaSuccess;
}

cudaError_t Stream::record(Mark& mark) {
    if (const cudaError_t error = begin_action()) return error;
    mark = end_;
    mark.was_asked_about = false;
    return cudaSuccess;
}

cudaError_t Stream::wait_for(const Mark& mark) {
    if (const cudaError_t error = begin_action()) return error;
    if (mark.capture && !mark.capture->streams.empty()) {
        if (this == &legacy()) return invalidate(*mark.capture, cudaErrorStreamCaptureImplicit);
        if (!end_.capture) {
            end_.capture = mark.capture;
            end_.capture->streams.push_back(this);
            capturing_streams.insert(this);
        }
        if (end_.capture != mark.capture) return invalidate(*mark.capture, cudaErrorIllegalState);
        end_.nodes.insert(mark.nodes.begin(), mark.nodes.end());
    } else {
        end_.clock.join(mark.clock);
        end_action();
    }
    return cudaSuccess;
}

cudaError_t Stream::wait_on_host() {
    if (const cudaError_t error = begin_action()) return error;
    return end_.wait_on_host();
}

cudaError_t Stream::query() {
    if (const cudaError_t error = begin_action()) return error;
    return end_.query();
}

cudaError_t Stream::begin_capture(bool is_relaxed) {
    if (this == &legacy()) return fail(cudaErrorStreamCaptureUnsupported);
    if (end_.capture) return fail(cudaErrorIllegalState);
    end_.capture = std::make_shared<Capture>(Capture{{}, {this}, is_relaxed});
    capturing_streams.insert(this);
    return cudaSuccess;
}

cudaError_t Stream::end_capture(std::vector<Node>& nodes) {
    const std::shared_ptr<Capture> capture = end_.capture;
    if (!capture) return fail(cudaErrorIllegalState);
    if (capture->streams[0] != this) return invalidate(*capture, cudaErrorStreamCaptureUnmatched);
    const bool is_joined = ends_everything(capture->nodes, end_.nodes);
    for (Stream* stream : std::exchange(capture->streams, {})) {
        capturing_streams.erase(stream);
        stream->end_.capture = nullptr;
        stream->end_.nodes.clear();
    }
    if (capture->is_invalid) return fail(cudaErrorStreamCaptureInvalidated);
    if (!is_joined) return fail(cudaErrorStreamCaptureUnjoined);
    nodes = std::move(capture->nodes);
    return cudaSuccess;
}

cudaError_t refuse_during_capture() {
    for (Stream* stream : capturing_streams) {
        Capture& capture = *stream->capture();
        if (capture.is_relaxed || capture.thread != std::this_thread::get_id()) continue;
        return invalidate(capture, cudaErrorStreamCaptureUnsupported);
    }
    return cudaSuccess;
}

cudaError_t wait_for_device() {
    if (const cudaError_t error = refuse_during_capture()) return error;
    return Mark{work_of_all_streams, nullptr, {}}.wait_on_host();
}

}  // namespace emulator
