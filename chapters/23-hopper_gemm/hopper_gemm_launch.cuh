// The host's side: finding a Hopper GPU, describing the matrices to the TMA, and launching a step.
#pragma once

#include <algorithm>
#include <climits>
#include <memory>
#include <string>
#include <vector>

#include "common/buffer.cuh"
#include "common/device.cuh"
#include "common/product_check.cuh"
#include "common/tensor_map.cuh"
#include "common/timing.cuh"
#include "hopper_gemm_choice.cuh"
#include "hopper_gemm_ladder.cuh"
#include "hopper_gemm_padding.cuh"
#include "hopper_gemm_single.cuh"

namespace hopper_gemm {

using measured::ProductShape;
using measured::Work;

// Ends the program with exit code 77 unless the GPU can run code for sm_90a.
inline void require_hopper(const std::string& name, int major, int minor) {
    if (major == 9 && minor == 0) return;
    measured::stop_without_gpu(
        "this chapter needs compute capability 9.0 exactly, as in an H100, H200 or GH200, and "
        "the " +
        name + " has " + std::to_string(major) + "." + std::to_string(minor) +
        ". No other GPU has wgmma. The sgemm and tensor_cores chapters run on this one.");
}

// Opening another GPU would end in advice to rebuild, which cannot help here. So call this first.
inline void require_hopper_at(int index) {
    cudaDeviceProp gpu{};
    if (cudaGetDeviceProperties(&gpu, index) == cudaSuccess) {
        require_hopper(gpu.name, gpu.major, gpu.minor);
    }
}

inline measured::Device open_hopper(int index) {
    require_hopper_at(index);
    return measured::open_device(index);
}

[[noreturn]] inline void refuse(int rows, int columns, const std::string& cause) {
    throw measured::Stop(measured::ExitCode::failed,
                         "the TMA cannot take this matrix of " + std::to_string(rows) + " by " +
                             std::to_string(columns) + ": " + cause + ".");
}

//! [tensor_map]
// Describes a matrix to the TMA, which will move it in swizzled boxes of `box_rows` by 64.
inline CUtensorMap tensor_map(const bf16* matrix, int rows, int columns, int box_rows) {
    if (!rows_are_aligned(matrix, columns)) {
        refuse(rows, columns, "each row must start at a multiple of 16 bytes. Use prepare()");
    }
    // In each list, the dimension that is contiguous in memory comes first.
    const cuuint64_t size[] = {static_cast<cuuint64_t>(columns), static_cast<cuuint64_t>(rows)};
    const cuuint64_t row_bytes[] = {columns * sizeof(bf16)};
    const cuuint32_t box[] = {box_width, static_cast<cuuint32_t>(box_rows)};
    const cuuint32_t every_element[] = {1, 1};
    CUtensorMap map{};
    const CUresult status = measured::tensor_map_encoder()(
        &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 2, const_cast<bf16*>(matrix), size, row_bytes, box,
        every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);  // Outside the matrix, read zeros and not NaN.
    if (status != CUDA_SUCCESS) refuse(rows, columns, "driver error " + std::to_string(status));
    return map;
}
//! [tensor_map]

enum class Grid { block_for_each_tile, persistent, rows_by_columns };

// One step of the ladder: a kernel, and how to launch it.
struct Step {
    std::string name;
    void (*kernel)(Product, Schedule);
    int threads;
    std::size_t shared_bytes;
    int columns;  // Of a tile.
    Grid grid = Grid::block_for_each_tile;
    int band_rows = 0;            // Of C, in a band of the schedule. 0 takes the tiles row by row.
    int blocks = 1;               // In a cluster.
    int rows = tile_rows;         // Of a block's tile.
    int most_clusters = INT_MAX;  // A persistent grid has as many as fit, up to this.
};

constexpr int band_rows = 2048;

// Steps 1 to 8, in order.
inline std::vector<Step> ladder() {
    constexpr std::size_t all = sizeof(RingAndOutboxes<wide, 1>);
    return {
        {"wgmma", multiply_wgmma, consumer_threads, sizeof(Stage<narrow>), narrow},
        {"tma", multiply_tma, consumer_threads, sizeof(OneStage), narrow},
        {"ring", multiply_ring<narrow>, ring_threads, sizeof(Ring<narrow>), narrow},
        {"wide", multiply_ring<wide>, ring_threads, sizeof(Ring<wide>), wide},
        {"persistent", multiply_persistent<Store::directly, 1>, ring_threads, all, wide,
         Grid::persistent, band_rows},
        {"tma_store", multiply_persistent<Store::by_tma, 1>, ring_threads, all, wide,
         Grid::persistent, band_rows},
        {"cluster", multiply_persistent<Store::by_tma, 2>, ring_threads, all, wide,
         Grid::persistent, band_rows, 2},
        {"overlapped", multiply_overlapped<wide, 2>, ring_threads, all, wide, Grid::persistent,
         band_rows, 2},
    };
}

inline Step step_named(const std::string& name) {
    for (const Step& step : ladder()) {
        if (step.name == name) return step;
    }
    throw measured::Stop(measured::ExitCode::failed, "the ladder has no step called " + name + ".");
}

template <int Rows>
Step single_step() {
    Step step{"single_" + std::to_string(Rows),
              multiply_single<Rows>,
              single_threads,
              sizeof(TurnedRing<Rows>),
              narrow,
              Grid::rows_by_columns};
    step.rows = Rows;
    return step;
}

// Step 8, with tiles of any width.
template <int Columns>
Step persistent_step() {
    return {"persistent_" + std::to_string(Columns),
            multiply_overlapped<Columns, 2>,
            ring_threads,
            sizeof(RingAndOutboxes<Columns, 2>),
            Columns,
            Grid::persistent,
            band_rows,
            2};
}

//! [step_for]
inline std::vector<Step> single_steps() {
    return {single_step<32>(),  single_step<64>(),  single_step<96>(), single_step<128>(),
            single_step<144>(), single_step<160>(), single_step<192>()};
}

inline std::vector<Step> persistent_steps() {
    return {persistent_step<192>(), persistent_step<240>(), persistent_step<256>()};
}

// The chapter's entry point: the step to give to prepare(), for any product.
inline Step step_for(ProductShape shape, const measured::Device& gpu) {
    return choose_tile(single_steps(), persistent_steps(), shape.m, shape.n, gpu.sm_count);
}
//! [step_for]

inline Schedule schedule_of(const Step& step, ProductShape shape) {
    const int rows = step.blocks * step.rows;
    return {shape.m, shape.n, rows, step.columns, std::max(step.band_rows / rows, 1)};
}

// Does what is needed once, and gives the launch. Every row of the matrices must be aligned.
inline Work prepare_aligned(const Step& step, const bf16* a, const bf16* b, bf16* c,
                            ProductShape shape) {
    const auto [m, n, k] = shape;
    const Product product{tensor_map(a, m, k, step.rows),
                          tensor_map(b, k, n, tile_depth),
                          tensor_map(c, m, n, warp_rows),
                          a,
                          b,
                          c,
                          m,
                          n,
                          k};
    const Schedule schedule = schedule_of(step, shape);
    CUDA_CHECK(cudaFuncSetAttribute(step.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(step.shared_bytes)));

    //! [cluster_launch]
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(step.blocks), 1, 1};
    cudaLaunchConfig_t config{dim3(schedule.tiles() * step.blocks),
                              dim3(step.threads),
                              step.shared_bytes,
                              nullptr,
                              &cluster,
                              1};
    //! [cluster_launch]
    if (step.grid == Grid::rows_by_columns)
        config.gridDim = dim3(schedule.down(), schedule.across());
    if (step.grid == Grid::persistent) {
        // As many clusters as the GPU holds at once, unless there are fewer tiles.
        int resident = 0;
        CUDA_CHECK(cudaOccupancyMaxActiveClusters(&resident, step.kernel, &config));
        config.gridDim.x = std::min({schedule.tiles(), resident, step.most_clusters}) * step.blocks;
    }
    return [=]() mutable {
        config.attrs = &cluster;  // The lambda's own copy.
        config.numAttrs = step.blocks > 1 ? 1 : 0;
        CUDA_CHECK(cudaLaunchKernelEx(&config, step.kernel, product, schedule));
    };
}

inline bool suits_tma(const bf16* a, const bf16* b, const bf16* c, ProductShape shape) {
    return rows_are_aligned(a, shape.k) && rows_are_aligned(b, shape.n) &&
           rows_are_aligned(c, shape.n);
}

// The same for any matrices. If the TMA cannot take them, each launch works on padded copies.
inline Work prepare(const Step& step, const bf16* a, const bf16* b, bf16* c, ProductShape shape) {
    if (suits_tma(a, b, c, shape)) return prepare_aligned(step, a, b, c, shape);

    const ProductShape padded{shape.m, pieces_of(shape.n, 8) * 8, pieces_of(shape.k, 8) * 8};
    const auto matrix = [](std::size_t rows, std::size_t columns) {
        return std::make_shared<measured::DeviceBuffer<bf16>>(rows * columns);
    };
    const auto big_a = matrix(padded.m, padded.k);
    const auto big_b = matrix(padded.k, padded.n);
    const auto big_c = matrix(padded.m, padded.n);
    const Work multiply =
        prepare_aligned(step, big_a->data(), big_b->data(), big_c->data(), padded);
    return [=] {
        resize<<<padded.m, 256>>>(a, shape.m, shape.k, big_a->data(), padded.k);
        resize<<<padded.k, 256>>>(b, shape.k, shape.n, big_b->data(), padded.n);
        multiply();
        resize<<<shape.m, 256>>>(big_c->data(), padded.m, padded.n, c, shape.n);
    };
}

}  // namespace hopper_gemm
