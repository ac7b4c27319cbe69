// Steps 5 and 6: the fused kernel on Hopper. One thread, the producer, has the TMA fill a ring with
// keys and values. Two warpgroups, the consumers, take 64 queries each, and a warp has one strip.
// Unless it is compiled for sm_90a the kernel is empty, and the program skips it.
#pragma once

#include <cstdint>

#include "attention_hopper_ptx.cuh"
#include "attention_strip.cuh"

namespace attention {

constexpr int side = 128;  // The queries of a task, and the keys of a tile.
constexpr int consumer_warps = side / 16;
constexpr int hopper_threads = 32 * consumer_warps + 128;  // The producer has a warpgroup too.
constexpr int eight_rows = 8 * 128;                        // Of a box, in bytes.

struct Maps {
    CUtensorMap q, k, v;
};

//! [ring]
// Deliveries are numbered: the keys of the first tile, its values, the keys of the next, and so on.
__device__ inline unsigned keys_of(int tile) {
    return 2 * tile;
}
__device__ inline unsigned values_of(int tile) {
    return 2 * tile + 1;
}

template <int Width>
struct Ring {
    static constexpr unsigned stages = 4;

    Tile<side, Width> queries;  // They come once. At the end, the output leaves through here.
    Tile<side, Width> tiles[stages];
    Barrier queries_full, full[stages], empty[stages];

    // The producer's side. On the first lap, the wait returns at once.
    __device__ void send(unsigned n, const CUtensorMap& map, int head, int row) {
        empty[n % stages].wait((n / stages + 1) % 2);
        start_loading(tiles[n % stages], full[n % stages], map, head, row);
    }

    // The consumers' side.
    __device__ const Tile<side, Width>& receive(unsigned n) {
        full[n % stages].wait(n / stages % 2);
        return tiles[n % stages];
    }

    __device__ void release(unsigned n) {
        if (lane_index() == 0) empty[n % stages].arrive();
    }
    //! [ring]

    __device__ static void start_loading(Tile<side, Width>& tile, Barrier& arrived,
                                         const CUtensorMap& map, int head, int row) {
        arrived.arrive_and_expect(sizeof tile);
#pragma unroll
        for (int box = 0; box < Width / 64; ++box) {
            tma_load(tile.boxes[box], map, head, row, 64 * box, arrived);
        }
    }

    // Every thread of the block calls this first.
    __device__ void init() {
        if (threadIdx.x == 0) {
            queries_full.init(1);
            for (unsigned i = 0; i < stages; ++i) {
                full[i].init(1);
                empty[i].init(consumer_warps);
            }
            fence_for_async_proxy();
        }
        __syncthreads();
    }
};

// All that a consumer has in its registers. With a width of 128, that is 32 + 64 + 32 + 68 of them.
template <int Width>
struct Consumer {
    Fragment queries[Width / 16];
    float scores[side / 2] = {};
    Fragment weights[side / 16];
    Strip<Width> strip;

    //! [start_products]
    // Starts scores = Q K^T, as one batch. A descriptor counts pieces of 16 bytes: the next 16
    // columns of K lie 2 pieces to the right, and after four such moves they are in the next box.
    __device__ void start_scores(const Tile<side, Width>& keys) {
        // No wgmma spans two of its boxes.
        const std::uint64_t k = matrix_descriptor(&keys, 16, eight_rows);
        pin(scores);
        wgmma_fence();
#pragma unroll
        for (int i = 0; i < Width / 16; ++i) {
            wgmma<Stored::transposed>(scores, queries[i], k + i / 4 * side * 8 + i % 4 * 2, i > 0);
        }
        wgmma_commit();
    }

    // Starts out += weights V. The next 16 values lie 16 rows down, at 8 pieces to a row.
    __device__ void start_values(const Tile<side, Width>& values) {
        const std::uint64_t v = matrix_descriptor(&values, sizeof values.boxes[0], eight_rows);
        pin(strip.out);
        pin(weights);
        wgmma_fence();
#pragma unroll
        for (int i = 0; i < side / 16; ++i) {
            wgmma<Stored::as_it_is>(strip.out, weights[i], v + i * 16 * 8, true);
        }
        wgmma_commit();
    }
    //! [start_products]

    // The first part of the softmax touches only the scores.
    __device__ Correction begin_softmax() {
        const Correction correction = strip.raise_shift(scores);
        strip.weigh(scores);
        pin(scores);
        return correction;
    }

    // The second writes the output and the weights, so no product with V may be running.
    __device__ void end_softmax(Correction correction) {
        strip.correct(correction);
#pragma unroll
        for (int i = 0; i < side / 16; ++i) weights[i] = as_operand(scores, i);
    }

    //! [in_order]
    // The scores of the first tile, which is the only one that needs a mask.
    __device__ void begin_walk(Ring<Width>& ring, Shape shape, int first_row, int first_key) {
        start_scores(ring.receive(keys_of(0)));
        wgmma_wait<0>(scores);
        ring.release(keys_of(0));
        mask(scores, shape, first_row, first_key);
        end_softmax(begin_softmax());
    }

    __device__ void add_values(Ring<Width>& ring, int tile) {
        start_values(ring.receive(values_of(tile)));
        wgmma_wait<0>(strip.out);
        ring.release(values_of(tile));
    }

    // Step 5. Finishes the tile before, and gets this one's weights. Each part waits for the last.
    __device__ void advance_in_order(Ring<Width>& ring, int tile) {
        add_values(ring, tile - 1);
        start_scores(ring.receive(keys_of(tile)));
        wgmma_wait<0>(scores);
        ring.release(keys_of(tile));
        end_softmax(begin_softmax());
    }
    //! [in_order]

    //! [overlapped]
    // Step 6. The same work. But this tile's scores go first, so that their softmax can run while
    // the tensor cores add the values of the tile before.
    __device__ void advance_overlapped(Ring<Width>& ring, int tile, int group) {
        const auto& keys = ring.receive(keys_of(tile));
        const auto& values = ring.receive(values_of(tile - 1));
        wait_for_turn(group);
        start_scores(keys);
        start_values(values);
        give_turn_to(1 - group);

        wgmma_wait<1>(scores);  // For the older of the two batches. The other runs on.
        ring.release(keys_of(tile));
        const Correction correction = begin_softmax();

        wgmma_wait<0>(strip.out);
        ring.release(values_of(tile - 1));
        end_softmax(correction);
    }
    //! [overlapped]
};

enum class Softmax { between, overlapped };

//! [attend_hopper]
template <int Width, Softmax When>
__global__ void __launch_bounds__(hopper_threads, 1)
    attend_hopper([[maybe_unused]] Problem p, [[maybe_unused]] const __grid_constant__ Maps maps) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    auto& ring = shared_memory_as<Ring<Width>>();
    ring.init();
    const Task task = task_number(blockIdx.x, p, side);
    // The walk goes backwards, from the diagonal or the end of the text down to key 0.
    const int tiles = pieces_of(p.keys_seen_by(task.first_row + side - 1), side);
    const int last = (tiles - 1) * side;
    // Taking the number from one lane shows the compiler that the whole warp agrees on it.
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);

    if (warp >= consumer_warps) {
        shrink_registers_to<24>();
        if (threadIdx.x > 32 * consumer_warps) return;
        ring.start_loading(ring.queries, ring.queries_full, maps.q, task.head, task.first_row);
        for (int tile = 0; tile < tiles; ++tile) {
            ring.send(keys_of(tile), maps.k, task.head, last - tile * side);
            ring.send(values_of(tile), maps.v, task.head, last - tile * side);
        }
    } else {
        grow_registers_to<240>();
        if (When == Softmax::overlapped && warp / 4 == 1) give_turn_to(0);
        Consumer<Width> me;
        ring.queries_full.wait(0);
#pragma unroll
        for (int i = 0; i < Width / 16; ++i) {
            me.queries[i] = load_matrices(ring.queries.square(16 * warp, i));
        }
        me.begin_walk(ring, p, task.first_row + 16 * warp, last);
        for (int tile = 1; tile < tiles; ++tile) {
            if constexpr (When == Softmax::between) me.advance_in_order(ring, tile);
            if constexpr (When == Softmax::overlapped) me.advance_overlapped(ring, tile, warp / 4);
        }
        me.add_values(ring, tiles - 1);
        me.strip.store(p, task, ring.queries, 16 * warp);
    }
#endif
}
//! [attend_hopper]

}  // namespace attention
