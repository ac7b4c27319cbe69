// The kernels of the scan chapter. A scan writes out[i] = in[0] + ... + in[i]. The sums are
// unsigned, so they wrap around at 2^32 and are exact in any order.
//
// After the first, every kernel gives each block one tile of the array. A block can scan its tile
// alone, and then lacks just one number: the sum of all the tiles before it. The steps differ in
// how it gets that number.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cuda/atomic>

#include "common/grid.cuh"

namespace scan {

using std::size_t;

constexpr unsigned lanes = 32;
constexpr unsigned all_lanes = 0xFFFFFFFF;
constexpr unsigned threads = 256;  // In every block.
constexpr unsigned warps = threads / lanes;

//! [doubling]
// Step 1: doubling. Launch this with a distance of 1, 2, 4 and so on, swapping the two arrays.
__global__ void add_from_distance(const unsigned* in, unsigned* out, size_t n, size_t distance) {
    const size_t i = measured::thread_index();
    // in[i] is the sum of `distance` inputs, so out[i] is the sum of twice as many.
    if (i < n) out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}
//! [doubling]

//! [warp_scan]
// The sum of `value` over this lane and all lower ones. This is doubling again, in registers.
__device__ inline unsigned warp_scan(unsigned value) {
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
        const unsigned lower = __shfl_up_sync(all_lanes, value, distance);
        // Every lane takes part in the shuffle, even one that has no lane so far below it.
        if (threadIdx.x % lanes >= distance) value += lower;
    }
    return value;
}

__device__ inline unsigned last_lane(unsigned value) {
    return __shfl_sync(all_lanes, value, lanes - 1);
}
//! [warp_scan]

//! [block]
struct BlockSums {
    unsigned before_warp;  // The sum over the block's earlier warps.
    unsigned total;        // The sum over all of them.
};

// Every thread of the block calls this, with the total of its own warp.
__device__ inline BlockSums block_scan(unsigned warp_total) {
    __shared__ unsigned totals[warps];
    const unsigned lane = threadIdx.x % lanes, warp = threadIdx.x / lanes;
    if (lane == 0) totals[warp] = warp_total;
    __syncthreads();
    // Every warp scans the few totals for itself, which saves a second barrier.
    const unsigned sums = warp_scan(lane < warps ? totals[lane] : 0);
    return {__shfl_sync(all_lanes, sums, static_cast<int>(warp)) - warp_total, last_lane(sums)};
}
//! [block]

// Four elements from position i, one at a time, for the tile that hangs over the end.
__device__ inline uint4 load_ragged(const unsigned* in, size_t i, size_t n) {
    const auto at = [&](size_t j) { return j < n ? in[j] : 0; };
    return {at(i), at(i + 1), at(i + 2), at(i + 3)};
}

__device__ inline void store_ragged(unsigned* out, size_t i, size_t n, uint4 four) {
    if (i < n) out[i] = four.x;
    if (i + 1 < n) out[i + 1] = four.y;
    if (i + 2 < n) out[i + 2] = four.z;
    if (i + 3 < n) out[i + 3] = four.w;
}

//! [tile]
// One thread's share of a block's tile. Each warp has `Rows` consecutive rows of 128 elements,
// and each lane has four neighbours in every row.
template <unsigned Rows>
struct Tile {
    static constexpr unsigned row = 4 * lanes, size = warps * Rows * row;
    size_t first, n;  // The position of this thread's first element, and the array's length.
    bool whole;       // False if the tile hangs over the end of the array.
    uint4 held[Rows];
    BlockSums sums;

    // Loads tile number `index`, and scans each warp's part of it.
    __device__ Tile(const unsigned* in, size_t count, size_t index)
        : first(index * size + threadIdx.x / lanes * Rows * row + threadIdx.x % lanes * 4),
          n(count),
          whole((index + 1) * size <= count) {
        if (whole) {
            // No load depends on another, so all the rows are in flight at once.
            const auto* fours = reinterpret_cast<const uint4*>(in + first);
            for (size_t r = 0; r < Rows; ++r) held[r] = fours[r * lanes];
        } else {
#pragma unroll
            for (size_t r = 0; r < Rows; ++r) held[r] = load_ragged(in, first + r * row, n);
        }
        unsigned before_row = 0;
#pragma unroll
        for (uint4& four : held) {
            const auto [x, y, z, w] = four;
            const unsigned last = before_row + warp_scan(x + y + z + w);
            // That is the running sum at w. Subtracting gives those at z, y and x.
            four = {last - w - z - y, last - w - z, last - w, last};
            before_row = last_lane(last);
        }
        sums = block_scan(before_row);
    }

    // Stores the tile, given the sum of all the tiles before it.
    __device__ void finish(unsigned* out, unsigned before_tile) const {
        const unsigned before = before_tile + sums.before_warp;
#pragma unroll
        for (size_t r = 0; r < Rows; ++r) {
            const auto [x, y, z, w] = held[r];
            const uint4 four = {before + x, before + y, before + z, before + w};
            if (whole) {
                reinterpret_cast<uint4*>(out + first)[r * lanes] = four;
            } else {
                store_ragged(out, first + r * row, n, four);
            }
        }
    }
};
//! [tile]

constexpr unsigned small_rows = 2, large_rows = 8;
using SmallTile = Tile<small_rows>;
using LargeTile = Tile<large_rows>;

//! [three_passes]
// Step 2: three passes. The first reads the whole input, and keeps only each tile's total.
__global__ void sum_tiles(const unsigned* in, size_t n, unsigned* totals) {
    const SmallTile tile(in, n, blockIdx.x);
    if (threadIdx.x == 0) totals[blockIdx.x] = tile.sums.total;
}

// In the second, one block scans the totals in place, a tile of them at a time.
__global__ void scan_totals(unsigned* totals, size_t n) {
    unsigned before = 0;
    for (size_t index = 0; index * LargeTile::size < n; ++index) {
        const LargeTile tile(totals, n, index);
        tile.finish(totals, before);
        before += tile.sums.total;
        __syncthreads();  // The next tile uses block_scan's shared memory again.
    }
}

// The third reads the whole input again. That is the price of never waiting for another block.
__global__ void finish_tiles(const unsigned* in, unsigned* out, size_t n, const unsigned* totals) {
    const SmallTile tile(in, n, blockIdx.x);
    tile.finish(out, blockIdx.x == 0 ? 0 : totals[blockIdx.x - 1]);
}
//! [three_passes]

//! [ticket]
// Numbers the blocks in the order in which they start. `tickets` is zero at the launch.
// A block may safely wait for a lower ticket. A lower blockIdx.x might never get room to start.
__device__ inline unsigned take_ticket(unsigned* tickets) {
    __shared__ unsigned ticket;
    if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
    __syncthreads();
    return ticket;
}
//! [ticket]

//! [flag]
// An atomic view of an ordinary variable. Its scope is the device: any block of this GPU may look.
template <typename T>
using AtomicRef = cuda::atomic_ref<T, cuda::thread_scope_device>;

// A word that one block writes while others read it. Every access to it must be atomic.
template <typename T>
class Flag {
public:
    __device__ T load(cuda::memory_order order) const { return AtomicRef<T>(word_).load(order); }
    __device__ void store(T value, cuda::memory_order order) {
        AtomicRef<T>(word_).store(value, order);
    }

    // Used like a plain variable, it is still atomic, but puts no other access in order.
    __device__ operator T() const { return load(cuda::memory_order_relaxed); }
    __device__ Flag& operator=(T value) {
        store(value, cuda::memory_order_relaxed);
        return *this;
    }

private:
    mutable T word_;  // atomic_ref wants a variable that is not const, even to load it.
};
//! [flag]

//! [chained]
struct Link {
    unsigned prefix;       // The sum up to the end of this tile.
    Flag<unsigned> ready;  // Zero at the launch.
};

// Step 3: a chain. Each block waits for the prefix of the tile before it, and hands its own on.
__global__ void scan_chained(const unsigned* in, unsigned* out, size_t n, unsigned* tickets,
                             Link* links) {
    __shared__ unsigned before;
    const unsigned index = take_ticket(tickets);
    const SmallTile tile(in, n, index);  // The tile stays in registers while the block waits.
    if (threadIdx.x == 0) {
        before = 0;
        if (index > 0) {
            // Acquire: read the flag, and only then the sum.
            while (links[index - 1].ready.load(cuda::memory_order_acquire) == 0) continue;
            before = links[index - 1].prefix;
        }
        links[index].prefix = before + tile.sums.total;
        // Release: write the sum, and only then the flag.
        links[index].ready.store(1, cuda::memory_order_release);
    }
    __syncthreads();
    tile.finish(out, before);
}
//! [chained]

//! [status]
// What a tile knows so far. A state and its sum share one 64-bit word, and so arrive together.
// The sum is first the tile's own total, and later its prefix, which includes all earlier tiles.
enum State : unsigned { nothing = 0, own_total = 1, prefix = 2 };
using Word = unsigned long long;

__host__ __device__ inline Word pack(State state, unsigned sum) {
    return Word{state} << 32 | sum;
}

// A sector for each, so that a write to one does not hold up the readers of its neighbours.
struct alignas(32) Status {
    Flag<Word> word;  // Zero at the launch.
};
//! [status]

//! [look_back]
// The sum of all tiles before number `index`. One whole warp calls this, and reads 32 at a time.
__device__ inline unsigned look_back(const Status* statuses, unsigned index) {
    const unsigned lower_lanes = (1u << threadIdx.x) - 1;
    unsigned before = 0;
    for (int other = static_cast<int>(index - 1 - threadIdx.x);; other -= int{lanes}) {
        Word word = pack(prefix, 0);  // What lies before the first tile.
        // Wait until each of these 32 tiles has posted something.
        do {
            // Relaxed is enough: the sum is in the word itself, and nothing else is read.
            if (other >= 0) word = statuses[other].word.load(cuda::memory_order_relaxed);
        } while (__any_sync(all_lanes, word >> 32 == nothing));

        // Lane 0 has the nearest tile. Add up to the first prefix, which covers all the rest.
        const unsigned prefixes = __ballot_sync(all_lanes, word >> 32 == prefix);
        const bool counts = (prefixes & lower_lanes) == 0;
        before += last_lane(warp_scan(counts ? static_cast<unsigned>(word) : 0));
        if (prefixes != 0) return before;
    }
}

// Posts this tile's total, and gives every thread of the block the sum of the tiles before it.
__device__ inline unsigned sum_before(Status* statuses, unsigned index, unsigned total) {
    __shared__ unsigned before;
    if (threadIdx.x < lanes) {
        Flag<Word>& mine = statuses[index].word;
        // Post before looking back, so that no later tile has to wait for our answer.
        if (threadIdx.x == 0) mine.store(pack(own_total, total), cuda::memory_order_relaxed);
        const unsigned sum = look_back(statuses, index);
        if (threadIdx.x == 0) {
            mine.store(pack(prefix, sum + total), cuda::memory_order_relaxed);
            before = sum;
        }
    }
    __syncthreads();
    return before;
}
//! [look_back]

//! [one_pass]
// Step 4: look back. Step 5 is the same kernel with more rows, so a waiting block holds more data.
template <unsigned Rows>
__global__ void scan_look_back(const unsigned* in, unsigned* out, size_t n, unsigned* tickets,
                               Status* statuses) {
    const unsigned index = take_ticket(tickets);
    const Tile<Rows> tile(in, n, index);
    tile.finish(out, sum_before(statuses, index, tile.sums.total));
}
//! [one_pass]

//! [compaction]
constexpr unsigned keep_rows = 32, keep_tile = threads * keep_rows;

// Copies the elements that are below `limit`, in order and with no gaps. n is below 2^32.
__global__ void keep_below(const unsigned* in, unsigned* out, size_t n, unsigned limit,
                           unsigned* kept, unsigned* tickets, Status* statuses) {
    const unsigned index = take_ticket(tickets);
    const unsigned lane = threadIdx.x % lanes, warp = threadIdx.x / lanes;
    const size_t first = (size_t{index} * warps + warp) * keep_rows * lanes + lane;
    unsigned held[keep_rows];
    for (size_t r = 0; r < keep_rows; ++r) {
        // Past the end, `limit` stands in, and is never kept.
        held[r] = first + r * lanes < n ? in[first + r * lanes] : limit;
    }
    // Scan the counts of what is kept, and not the elements. The result is a place in the output.
    unsigned count = 0;
    for (const unsigned value : held) count += value < limit ? 1 : 0;

    const BlockSums sums = block_scan(last_lane(warp_scan(count)));
    const unsigned before = sum_before(statuses, index, sums.total);
    if (index == gridDim.x - 1 && threadIdx.x == 0) *kept = before + sums.total;

    const unsigned lower_lanes = (1u << lane) - 1;
    unsigned position = before + sums.before_warp;
#pragma unroll
    for (const unsigned value : held) {
        const unsigned votes = __ballot_sync(all_lanes, value < limit);
        // The votes of the lower lanes are an exclusive scan of this row.
        if (value < limit) out[position + __popc(votes & lower_lanes)] = value;
        position += __popc(votes);
    }
}
//! [compaction]

}  // namespace scan
