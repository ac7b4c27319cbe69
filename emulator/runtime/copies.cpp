// Copies and memsets. When the host waits for one follows "API synchronization behavior", in the
// manual of CUDA's runtime.

#include <cstring>
#include <string>
#include <vector>

#include "emulator/analysis/memory.hpp"
#include "emulator/analysis/unwritten.hpp"
#include "emulator/analysis/watching.hpp"
#include "emulator/base/settings.hpp"
#include "emulator/include/emulated/memory_api.h"
#include "emulator/runtime/errors.hpp"
#include "emulator/runtime/stream.hpp"

namespace emulator {
namespace {

enum class Side : std::uint8_t { host, device, either };

// One end of a copy, or the target of a memset.
struct End {
    const char* name;
    Address start;
    std::size_t pitch;
    Side side;

    // Null for the host's pageable memory.
    Region* region() const { return region_around(start); }
    bool is_on_device() const { return region() != nullptr && region()->is_device_only(); }
    bool is_on_host() const { return region() == nullptr || region()->space == Space::pinned; }
    Address row(std::size_t index) const { return start + index * pitch; }

    cudaError_t check(const Transfer& rows) const {
        const std::string what = name;
        if (start == 0) return fail_with_finding(Fault::invalid_pointer, what + " is null");
        const Region* found = region();
        if (found == nullptr) {
            if (side != Side::device) return cudaSuccess;
            return fail_with_finding(Fault::invalid_pointer,
                                     what + " should be on the device, and is host memory");
        }
        if (found->freed) {
            return fail_with_finding(Fault::invalid_pointer,
                                     what + " is " + found->description() + ", already freed");
        }
        if (side == Side::host && found->is_device_only()) {
            return fail_with_finding(
                Fault::invalid_pointer,
                what + " should be on the host, and is " + found->description());
        }
        const std::size_t bytes = (rows.height - 1) * pitch + rows.width;
        if (found->holds(start, bytes)) return cudaSuccess;
        const auto offset = static_cast<std::intptr_t>(start - found->start);
        return fail_with_finding(Fault::out_of_bounds,
                                 what + " is " + std::to_string(bytes) + " bytes from offset " +
                                     std::to_string(offset) + " of " + found->description());
    }

    void leave_footprint(const Transfer& rows, Use use, std::vector<Footprint>& footprints) const {
        Region* found = region();
        if (found == nullptr) return;
        ByteSet& bytes = footprints.emplace_back(Footprint{found}).bytes[use];
        for (std::size_t i = 0; i < rows.height; ++i) bytes.add(row(i) - found->start, rows.width);
    }
};

void note_unwritten(std::size_t unwritten, std::size_t bytes, const Frames& frames) {
    log_note("unwritten_copy",
             "this copies " + std::to_string(bytes) +
                 " bytes to the host, and nothing has written " +
                 (unwritten == bytes ? "any" : std::to_string(unwritten)) +
                 " of them. Unless the host ignores those, check that the launch covers the array",
             frames);
}

std::vector<Footprint> copy_now(const Transfer& rows, End to, End from, const Frames& frames) {
    // A graph may be launched after its memory is freed.
    if (to.check(rows) || from.check(rows)) return {};
    Region *target = to.region(), *source = from.region();
    const bool crosses = to.is_on_host() || from.is_on_host();
    watch_call(crosses ? "transfer" : "copy", rows.width * rows.height, frames);
    std::size_t unwritten = 0;
    for (std::size_t i = 0; i < rows.height; ++i) {
        if (settings.checks) {
            unwritten += copy_written(target, to.row(i), source, from.row(i), rows.width);
        }
        if (is_watching) watch_copy(target, to.row(i), source, from.row(i), rows.width);
        std::memmove(reinterpret_cast<void*>(to.row(i)), reinterpret_cast<void*>(from.row(i)),
                     rows.width);
    }
    if (unwritten != 0 && to.is_on_host()) {
        note_unwritten(unwritten, rows.width * rows.height, frames);
    }
    std::vector<Footprint> footprints;
    from.leave_footprint(rows, use_read, footprints);
    to.leave_footprint(rows, use_write, footprints);
    return footprints;
}

std::vector<Footprint> fill_now(const Transfer& rows, End to, int value, const Frames& frames) {
    if (to.check(rows)) return {};
    watch_call("memset", rows.width * rows.height, frames);
    Region& target = *to.region();
    for (std::size_t i = 0; i < rows.height; ++i) {
        std::memset(reinterpret_cast<void*>(to.row(i)), value, rows.width);
        if (settings.checks) mark_written(target, to.row(i) - target.start, rows.width);
    }
    std::vector<Footprint> footprints;
    to.leave_footprint(rows, use_write, footprints);
    return footprints;
}

cudaError_t submit_transfer(Stream& stream, Work work, bool host_waits) {
    if (const cudaError_t error = stream.submit(std::move(work))) return error;
    return host_waits && stream.capture() == nullptr ? stream.wait_on_host() : cudaSuccess;
}

}  // namespace

cudaError_t emulated_copy(const Transfer& rows, cudaMemcpyKind kind) {
    if (kind > cudaMemcpyDefault) return fail(cudaErrorInvalidMemcpyDirection);
    if (rows.width == 0 || rows.height == 0) return cudaSuccess;
    if (rows.width > std::min(rows.to_pitch, rows.from_pitch)) {
        return fail(cudaErrorInvalidPitchValue);
    }
    constexpr Side sources[] = {Side::host, Side::host, Side::device, Side::device, Side::either};
    constexpr Side targets[] = {Side::host, Side::device, Side::host, Side::device, Side::either};
    const End to{"the copy's target", Address(rows.to), rows.to_pitch, targets[kind]};
    const End from{"the copy's source", Address(rows.from), rows.from_pitch, sources[kind]};
    return with_stream(rows.stream, [&](Stream& stream) {
        if (to.check(rows) || from.check(rows)) return cudaErrorInvalidValue;
        const Frames frames = unwound_frames();
        Work work{"a copy", frames, [=] { return copy_now(rows, to, from, frames); }};
        if (rows.is_async) {
            const bool is_pageable = from.region() == nullptr && !to.is_on_device();
            const bool waits =
                to.region() == nullptr || is_pageable || (to.is_on_host() && from.is_on_host());
            return submit_transfer(stream, std::move(work), waits);
        }
        work.is_staged = from.region() == nullptr && to.is_on_device();
        if (work.is_staged) {
            if (const cudaError_t error = stream.wait_on_host()) return error;
        }
        const bool waits = !work.is_staged && !(to.is_on_device() && from.is_on_device());
        return submit_transfer(stream, std::move(work), waits);
    });
}

cudaError_t fill(const Transfer& rows, int value) {
    if (rows.width == 0 || rows.height == 0) return cudaSuccess;
    if (rows.width > rows.to_pitch) return fail(cudaErrorInvalidValue);
    const End to{"the memset's target", Address(rows.to), rows.to_pitch, Side::device};
    return with_stream(rows.stream, [&](Stream& stream) {
        if (const cudaError_t error = to.check(rows)) return error;
        const Frames frames = unwound_frames();
        Work work{"a memset", frames, [=] { return fill_now(rows, to, value, frames); }};
        return submit_transfer(stream, std::move(work), !rows.is_async && !to.is_on_device());
    });
}

}  // namespace emulator
