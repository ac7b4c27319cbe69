// Rows that are too long for one block, read only once: several blocks hold a row between them.
#pragma once

#include <cuda/atomic>

#include "common/check.cuh"
#include "common/cooperative.cuh"
#include "common/device.cuh"
#include "softmax_kernels.cuh"

namespace softmax {

//! [posts]
// A block posts its summary as one word, so that the two floats arrive together. No summary is all
// zero bits, since a largest score of 0 has a sum of at least 1. So 0 means "not yet".
using Word = unsigned long long;
using Post = cuda::atomic_ref<Word, cuda::thread_scope_device>;

__device__ inline void post(Word& place, Summary piece) {
    const Word word = Word{__float_as_uint(piece.largest)} << 32 | __float_as_uint(piece.sum);
    Post(place).store(word, cuda::memory_order_relaxed);
}

__device__ inline Summary wait_for(Word& place) {
    Word word = 0;
    while (word == 0) word = Post(place).load(cuda::memory_order_relaxed);
    return {__uint_as_float(word >> 32), __uint_as_float(static_cast<unsigned>(word))};
}
//! [posts]

// A block holds three parts of a row: two in shared memory, and one in registers.
constexpr unsigned held_parts = 3;

// Part `part` of this block's three. The last parts of a row may be short, or empty.
__device__ inline Span part_of_row(size_t row, size_t columns, unsigned part, unsigned length) {
    const size_t column = min(size_t{blockIdx.x * held_parts + part} * length, columns);
    return {row * columns + column, static_cast<unsigned>(min(columns - column, size_t{length}))};
}

// The summary of a thread's own scores.
__device__ inline Summary summary_of(const float (&x)[piece_items]) {
    Summary own = {Largest::start, 0};
    for (const float score : x) own.largest = fmaxf(own.largest, score);
    for (const float score : x) own.sum += expf(score - own.largest);
    return own;
}

//! [held]
// The gridDim.x blocks with the same blockIdx.y are a team, which takes row after row.
__global__ void __launch_bounds__(block_threads, 4)
    softmax_held(const float* __restrict__ in, float* __restrict__ out, Word* posts, size_t rows,
                 size_t columns, unsigned length) {
    // A thread uses only its own column of this, so it needs no barrier.
    __shared__ float held[held_parts - 1][piece_items][block_threads];
    for (size_t row = blockIdx.y; row < rows; row += gridDim.y) {
        // The only read.
        float x[piece_items];
        Summary mine = {Largest::start, 0};
#pragma unroll
        for (unsigned part = 0; part < held_parts; ++part) {
            load(in, part_of_row(row, columns, part, length), x);
            mine = merge(mine, summary_of(x));
            if (part == held_parts - 1) break;  // This one stays in its registers.
            for (unsigned k = 0; k < piece_items; ++k) held[part][k][threadIdx.x] = x[k];
        }

        // Tell the team about this block's scores, and wait to hear about theirs.
        Word* of_team = posts + row * gridDim.x;
        const Summary of_block = merge_across_row(mine);
        if (threadIdx.x == 0) post(of_team[blockIdx.x], of_block);
        mine = {Largest::start, 0};
        for (unsigned other = threadIdx.x; other < gridDim.x; other += block_threads) {
            mine = merge(mine, wait_for(of_team[other]));
        }
        const Summary of_row = merge_across_row(mine);

        // The only write.
#pragma unroll
        for (unsigned part = held_parts; part-- > 0;) {
            for (unsigned k = 0; k < piece_items; ++k) {
                const float score = part == held_parts - 1 ? x[k] : held[part][k][threadIdx.x];
                x[k] = expf(score - of_row.largest);
            }
            store(out, part_of_row(row, columns, part, length), x, 1 / of_row.sum);
        }
    }
}
//! [held]

// How many blocks of softmax_held the GPU holds at once.
inline unsigned held_at_once(const measured::Device& gpu) {
    return gpu.sm_count * measured::resources_of(softmax_held, gpu, block_threads).blocks_per_sm;
}

//! [any_length]
// Any number of rows, of any length. `scratch` is as for launch_softmax().
inline void softmax_any_length(const float* in, float* out, Summary* scratch, size_t rows,
                               size_t columns, unsigned at_once) {
    // One block can hold a short row. A team can hold a longer one, if the GPU can hold the team.
    const unsigned team = measured::blocks_for(columns, size_t{held_parts} * piece_length);
    if (room_for(columns) <= longest_in_registers || team > at_once) {
        return launch_softmax(in, out, scratch, rows, columns);
    }
    // Equal parts, of whole cache lines.
    const unsigned length = measured::blocks_for(columns, size_t{team} * held_parts * 32) * 32;
    Word* posts = reinterpret_cast<Word*>(scratch);
    CUDA_CHECK(cudaMemsetAsync(posts, 0, rows * team * sizeof(Word)));

    // A block waits for blocks with higher numbers, so they must all be running. This launch
    // promises that, and is otherwise like softmax_held<<<grid, block_threads>>>(...).
    const dim3 grid(team, std::min<size_t>(rows, at_once / team));
    measured::launch_cooperative(softmax_held, grid, block_threads, in, out, posts, rows, columns,
                                 length);
}
//! [any_length]

}  // namespace softmax
