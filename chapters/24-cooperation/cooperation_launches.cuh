// Two other ways to start kernels: as a cooperative grid, and from a graph.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <memory>

#include "common/check.cuh"
#include "common/cooperative.cuh"
#include "common/device.cuh"

namespace cooperation {

using measured::launch_cooperative;

//! [cooperative]
// The most blocks of `kernel` that the GPU holds at once. A cooperative launch may have no more.
template <typename Kernel>
unsigned resident_blocks(Kernel kernel, int block_size, const measured::Device& gpu) {
    int on_each_sm = 0;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each_sm, kernel, block_size, 0));
    return on_each_sm * gpu.sm_count;
}
//! [cooperative]

using Graph = std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)>;

// Records what `queue_work` puts in the stream that it is given, as in the streams chapter.
inline Graph capture(const std::function<void(cudaStream_t)>& queue_work) {
    cudaStream_t stream = nullptr;
    CUDA_CHECK(cudaStreamCreate(&stream));
    const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_owner(
        stream, cudaStreamDestroy);
    cudaGraph_t recording = nullptr;
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue_work(stream);
    CUDA_CHECK(cudaStreamEndCapture(stream, &recording));
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> recording_owner(
        recording, cudaGraphDestroy);
    cudaGraphExec_t runnable = nullptr;
    CUDA_CHECK(cudaGraphInstantiate(&runnable, recording));
    return {runnable, cudaGraphExecDestroy};
}

}  // namespace cooperation
