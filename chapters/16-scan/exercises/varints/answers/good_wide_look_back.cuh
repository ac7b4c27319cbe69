// Model-written, without sight of the model answer.
// One pass. A block posts its length, packs its tile in shared memory, and then adds up the lengths
// of all earlier tiles with all its threads. One warp scan serves four rows, a byte for each.
#pragma once

#include <cuda/atomic>

constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr int threads = 512, warps = threads / 32;
constexpr int rows = 16;  // Of 32 numbers, for each warp.
constexpr int tile = threads * rows;

__device__ inline unsigned warp_scan(unsigned value) {
#pragma unroll
    for (unsigned d = 1; d < 32; d *= 2) {
        const unsigned lower = __shfl_up_sync(all_lanes, value, d);
        if (threadIdx.x % 32 >= d) value += lower;
    }
    return value;
}

// The bits over 7, rounded up. For so few bits, 37 / 256 serves as 1 / 7.
__device__ inline unsigned bytes_of(unsigned number) {
    return (38 - __clz(number | 1)) * 37 >> 8;
}

__device__ inline void put_varint(unsigned char* to, unsigned number) {
    bool wanted = true;
#pragma unroll
    for (int k = 0; k < 5; ++k) {
        const unsigned rest = number >> (7 * k);
        const bool more = rest > 127;
        if (wanted) to[k] = static_cast<unsigned char>(more ? rest | 0x80 : rest);
        wanted = more;
    }
}

// Copies bytes from shared memory, in words that are aligned where they arrive.
__device__ inline void copy_out(const unsigned* words, unsigned size, unsigned char* packed,
                                unsigned start) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(words);
    const unsigned head = min((4 - start % 4) % 4, size);
    // Each word out is made from two words in, and both must be wholly written.
    const unsigned whole = max(size / 4, 1u) - 1;
    auto* out = reinterpret_cast<unsigned*>(packed + start + head);
    for (unsigned i = threadIdx.x; i < whole; i += threads) {
        out[i] = __funnelshift_r(words[i], words[i + 1], 8 * head);
    }
    const unsigned loose = threadIdx.x < head ? threadIdx.x : threadIdx.x + 4 * whole;
    if (loose < size) packed[start + loose] = bytes[loose];
}

// A size is the whole message, so relaxed accesses are enough.
using Posted = cuda::atomic_ref<unsigned, cuda::thread_scope_device>;

// `tickets` and `sizes` are zero at the launch. No tile's size is zero.
__global__ void __launch_bounds__(threads, 3)
    pack_tiles(const unsigned* __restrict__ numbers, int n, unsigned char* __restrict__ packed,
               unsigned* length, unsigned* tickets, unsigned* sizes) {
    __shared__ unsigned staged[5 * tile / 4];
    __shared__ unsigned warp_sizes[warps];
    __shared__ unsigned ticket, start;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(tickets, 1u);
        start = 0;
    }
    __syncthreads();
    const int index = ticket, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int first = index * tile + warp * rows * 32 + lane;

    // Past the end, zeros stand in. They take a byte each, at the end of the last tile.
    unsigned held[rows];
#pragma unroll
    for (int r = 0; r < rows; ++r) held[r] = first + 32 * r < n ? numbers[first + 32 * r] : 0;
    const unsigned padding = max((index + 1) * tile - n, 0);

    unsigned lengths[rows / 4] = {};  // A row takes at most 160 bytes, so its sums fit in a byte.
    unsigned own = 0;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
        const unsigned bytes = bytes_of(held[r]);
        lengths[r / 4] += bytes << (r % 4 * 8);
        own += bytes;
    }
    own = warp_scan(own);
    if (lane == 31) warp_sizes[warp] = own;
    __syncthreads();
    const unsigned warp_size = lane < warps ? warp_sizes[lane] : 0;
    const unsigned ends = warp_scan(warp_size);
    const unsigned size = __shfl_sync(all_lanes, ends, 31) - padding;
    if (threadIdx.x == 0) Posted(sizes[index]).store(size, cuda::memory_order_relaxed);

    auto* row =
        reinterpret_cast<unsigned char*>(staged) + __shfl_sync(all_lanes, ends - warp_size, warp);
#pragma unroll
    for (int group = 0; group < rows / 4; ++group) {
        const unsigned sums = warp_scan(lengths[group]);
        const unsigned offsets = sums - lengths[group], totals = __shfl_sync(all_lanes, sums, 31);
#pragma unroll
        for (int j = 0; j < 4; ++j) {
            put_varint(row + ((offsets >> (8 * j)) & 0xFF), held[4 * group + j]);
            row += (totals >> (8 * j)) & 0xFF;
        }
    }

    unsigned before = 0;
    for (int other = threadIdx.x; other < index; other += threads) {
        unsigned posted = 0;
        while (posted == 0) posted = Posted(sizes[other]).load(cuda::memory_order_relaxed);
        before += posted;
    }
    before = warp_scan(before);
    if (lane == 31) atomicAdd(&start, before);
    __syncthreads();

    copy_out(staged, size, packed, start);
    if (threadIdx.x == 0 && (index + 1) * tile >= n) *length = start + size;
}

void pack_varints(const unsigned* numbers, int n, unsigned char* packed, unsigned* length,
                  unsigned* scratch) {
    const int tiles = (n + tile - 1) / tile;
    unsigned* sizes = scratch + 32;  // Not in the cache line of the tickets.
    cudaMemsetAsync(scratch, 0, (32 + tiles) * sizeof(unsigned));
    pack_tiles<<<tiles, threads>>>(numbers, n, packed, length, scratch, sizes);
}
