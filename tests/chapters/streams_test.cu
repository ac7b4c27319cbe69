#include <algorithm>
#include <vector>

#include "streams_graph.cuh"
#include "streams_kernels.cuh"
#include "streams_pipeline.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace streams;

namespace {

using Streams = GpuTest;

std::vector<unsigned> advanced(std::vector<unsigned> states, unsigned steps) {
    for (unsigned& state : states) {
        for (unsigned step = 0; step < steps; ++step) state = state * multiplier + increment;
    }
    return states;
}

TEST(StreamsOnTheHost, AJumpEqualsItsSteps) {
    for (const unsigned steps : {0, 1, 2, 1000}) {
        for (const unsigned state : random_vector<unsigned>(5, 1)) {
            EXPECT_EQ(Jump(steps)(state), advanced({state}, steps)[0]) << steps << " steps";
        }
    }
}

TEST(StreamsOnTheHost, ChunksAreEvenAndCoverTheArrayOnce) {
    for (const size_t n : {size_t{1}, size_t{31}, size_t{4099}, (size_t{1} << 32) + 15}) {
        for (const size_t pieces : {1, 7, 32, 512}) {
            const std::vector<Chunk> chunks = split(n, pieces);
            EXPECT_EQ(chunks.size(), std::min(n, pieces));
            size_t next = 0;
            for (const Chunk chunk : chunks) {
                EXPECT_EQ(chunk.first, next);
                EXPECT_LE(chunk.count - n / pieces, 1u);
                next += chunk.count;
            }
            EXPECT_EQ(next, n);
        }
    }
}

TEST_F(Streams, AdvanceMatchesTheHost) {
    for (const size_t n : awkward_sizes) {
        for (const unsigned steps : {0, 1, 37}) {
            const auto in = random_vector<unsigned>(n, 1);
            DeviceBuffer<unsigned> states(in);
            advance<<<blocks_for(n, threads), threads>>>(states.data(), n, steps);
            CUDA_CHECK_KERNEL();
            EXPECT_EQ(first_mismatch(states.to_host(), advanced(in, steps)), "") << "n = " << n;
        }
    }
}

// `queue` takes a job and its chunks.
template <typename Queue>
void expect_schedule(const Queue& queue) {
    constexpr unsigned steps = 37;
    for (const size_t n : {1, 33, 4099}) {
        const auto in = random_vector<unsigned>(n, 1);
        const Pinned host_in = make_pinned(n);
        const Pinned host_out = make_pinned(n);
        std::copy_n(in.data(), n, host_in.get());
        for (const size_t pieces : {1, 2, 7}) {
            DeviceBuffer<unsigned> device(n);
            std::fill_n(host_out.get(), n, ~0u);
            queue(Job{host_in.get(), device.data(), host_out.get(), steps}, split(n, pieces));
            CUDA_CHECK_KERNEL();
            const std::vector<unsigned> out(host_out.get(), host_out.get() + n);
            EXPECT_EQ(first_mismatch(out, advanced(in, steps)), "")
                << "n = " << n << " in " << pieces << " chunks";
        }
    }
}

TEST_F(Streams, EveryScheduleMatchesTheHost) {
    const Schedules schedules;
    expect_schedule([&](const Job& job, const auto& chunks) { schedules.one_stream(job, chunks); });
    expect_schedule([&](const Job& job, const auto& chunks) { schedules.by_chunk(job, chunks); });
    expect_schedule([&](const Job& job, const auto& chunks) { schedules.by_stage(job, chunks); });
}

TEST_F(Streams, CaptureRunsNothingAndEachReplayRunsEverything) {
    constexpr size_t n = 257;
    const auto in = random_vector<unsigned>(n, 1);
    DeviceBuffer<unsigned> states(in);
    const Job job{nullptr, states.data(), nullptr, 3};
    const Stream stream = make_stream();
    const Graph graph = capture(stream.get(), [&] {
        for (int i = 0; i < 5; ++i) job.compute({0, n}, stream.get());
    });
    for (const unsigned replays : {0, 1, 2}) {
        if (replays > 0) CUDA_CHECK(cudaGraphLaunch(graph.get(), stream.get()));
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(first_mismatch(states.to_host(), advanced(in, 15 * replays)), "");
    }
}

}  // namespace
