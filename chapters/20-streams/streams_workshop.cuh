// The arrays and the streams that the experiments share, and the check that each schedule passes
// before it is timed.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common/chapter.cuh"
#include "streams_check.cuh"
#include "streams_pipeline.cuh"

namespace streams {

using measured::Contender;
using measured::DeviceBuffer;
using measured::Work;

struct Workshop {
    size_t n;
    std::vector<unsigned> pageable_in = measured::random_vector<unsigned>(n, 1);
    std::vector<unsigned> pageable_out = std::vector<unsigned>(n);
    Pinned pinned_in = make_pinned(n);
    Pinned pinned_out = make_pinned(n);
    DeviceBuffer<unsigned> device = DeviceBuffer<unsigned>(n);
    DeviceBuffer<unsigned> spare = DeviceBuffer<unsigned>(n);
    Schedules schedules;

    explicit Workshop(size_t size) : n(size) {
        std::copy_n(pageable_in.data(), n, pinned_in.get());
    }

    Chunk whole() const { return {0, n}; }

    // The same job, from the two kinds of host memory.
    Job pinned(unsigned steps) { return {pinned_in.get(), device.data(), pinned_out.get(), steps}; }
    Job pageable(unsigned steps) {
        return {pageable_in.data(), device.data(), pageable_out.data(), steps};
    }

    // Each schedule as a piece of work, with the array cut into `pieces` chunks.
    Work one_stream(const Job& job, size_t pieces) const {
        return [this, job, chunks = split(n, pieces)] { schedules.one_stream(job, chunks); };
    }
    Work by_chunk(const Job& job, size_t pieces) const {
        return [this, job, chunks = split(n, pieces)] { schedules.by_chunk(job, chunks); };
    }
    template <typename Stages>
    Work by_stage(const Stages& job, size_t pieces) const {
        return [this, job, chunks = split(n, pieces)] { schedules.by_stage(job, chunks); };
    }

    // Each stage by itself over the whole array, and the two copies at once.
    std::vector<Contender> stages(const Job& job) {
        cudaStream_t first = schedules.stream(0);
        cudaStream_t second = schedules.stream(1);
        // The copy out reads another array, so that the two copies do not depend on each other.
        const Job other{nullptr, spare.data(), job.host_out, 0};
        const Work both_copies = [=, all = whole()] {
            job.copy_in(all, first);
            other.copy_out(all, second);
        };
        return {{"copy_in", [=, all = whole()] { job.copy_in(all, first); }},
                {"kernel", [=, all = whole()] { job.compute(all, first); }},
                {"copy_out", [=, all = whole()] { job.copy_out(all, first); }},
                {"both_copies", both_copies}};
    }

    // Poisons the device's array and the host's output, and afterwards checks every element.
    measured::OutputCheck finishes(const Job& job) {
        return {
            [this, job] {
                device.poison();
                job.copy_out(whole(), nullptr);
                CUDA_CHECK_KERNEL();
            },
            [this, job] { return first_not_advanced(job.host_in, job.host_out, n, job.steps); }};
    }

    // The same check, for work that needs no label.
    void check(const std::string& name, const Job& job, const Work& work) {
        const measured::OutputCheck output = finishes(job);
        output.prepare();
        work();
        CUDA_CHECK_KERNEL();
        if (const std::string why = output.mismatch(); !why.empty()) {
            throw measured::Stop(measured::ExitCode::failed, name + " is wrong: " + why);
        }
    }
};

}  // namespace streams
