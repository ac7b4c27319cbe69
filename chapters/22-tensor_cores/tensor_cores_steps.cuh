// The ladder of the tensor_cores chapter: what each step needs, and how it is launched.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/device.cuh"
#include "common/product_check.cuh"
#include "tensor_cores_choice.cuh"
#include "tensor_cores_mma.cuh"
#include "tensor_cores_wmma.cuh"

namespace tensor_cores {

using measured::DeviceBuffer;
using measured::ProductShape;

// The least that a kernel can read at once. It cannot read part of one.
enum class Reads { chunks, whole_squares };

// One step of the ladder: a kernel, and the shape of its launch.
template <typename In, typename Sum = float>
struct Step {
    std::string name;
    void (*kernel)(Product<In, Sum>);
    size_t dynamic_shared = 0;
    unsigned height = block_side, width = block_side;  // Of one block's tile of C.
    unsigned block_threads = threads;
    Reads reads = Reads::chunks;
};

template <typename In, typename Sum = float>
Step<In, Sum> direct_step(const std::string& name) {
    return {name, wmma_direct<In, Sum>, 0, 32, 32, threads, Reads::whole_squares};
}

inline std::vector<Step<fp16>> fp16_steps() {
    return {
        direct_step<fp16>("wmma_direct"),
        {"wmma_tiled", wmma_tiled<fp16, Plain>},
        {"wmma_padded", wmma_tiled<fp16, Padded>},
    };
}

inline std::vector<Step<bf16>> bf16_steps(unsigned stage_depth = depth) {
    const bool whole = stage_depth == depth;
    const size_t ring = stages * (whole ? sizeof(Stage<128>) : sizeof(Stage<128, depth / 2>));
    return {
        {"wmma_bf16", wmma_tiled<bf16, Padded>},
        {"mma_sync", mma_tiled<Plain>},
        {"swizzled", mma_tiled<Swizzled>},
        {"pipelined", whole ? mma_pipelined<depth> : mma_pipelined<depth / 2>, ring},
        {"interleaved", whole ? mma_interleaved<128> : mma_interleaved_halves, ring},
        {"wide_tiles", mma_interleaved<256>, stages * sizeof(Stage<256>), 128, 256,
         threads_for(256)},
    };
}

// Why a step cannot run, or nothing if it can. A new GPU is not enough: code that was built for
// 7.5 runs there too, by way of its PTX, and its bf16 kernels are still empty.
template <typename In, typename Sum>
std::string obstacle_to(const Step<In, Sum>& step, const measured::Device& gpu) {
    cudaFuncAttributes kernel{};
    CUDA_CHECK(cudaFuncGetAttributes(&kernel, step.kernel));
    if (std::is_same_v<In, bf16> && gpu.major < 8) {
        return "it needs compute capability 8.0, and this GPU has " + gpu.compute_capability();
    }
    if (std::is_same_v<In, bf16> && kernel.ptxVersion < 80) {
        return "it was built for a compute capability below 8.0. Rebuild with cmake "
               "-DCMAKE_CUDA_ARCHITECTURES=" +
               std::to_string(gpu.major * 10 + gpu.minor) + ", or with nvcc -arch=native";
    }
    if (step.dynamic_shared > gpu.shared_per_block) {
        return "it needs " + std::to_string(step.dynamic_shared >> 10) +
               " KiB of shared memory for a block, and this GPU allows " +
               std::to_string(gpu.shared_per_block >> 10);
    }
    return "";
}

template <unsigned Height, unsigned Width>
Step<bf16> sized_step() {
    return {std::to_string(Height) + "x" + std::to_string(Width),
            mma_sized<Height, Width>,
            stages * sizeof(Stage<Width, depth, Height>),
            Height,
            Width,
            threads_for(Width)};
}

//! [step_for]
// The tiles that this GPU has the shared memory for, from the smallest to the largest.
inline std::vector<Step<bf16>> tile_sizes(const measured::Device& gpu) {
    const std::vector<Step<bf16>> ladder = bf16_steps(stage_depth_for(gpu.shared_per_sm));
    const Step<bf16>& step_8 = ladder[4];  // 128 x 128
    const Step<bf16>& step_9 = ladder[5];  // 128 x 256
    std::vector<Step<bf16>> fitting;
    for (const Step<bf16>& step :
         {sized_step<32, 64>(), sized_step<96, 64>(), sized_step<64, 128>(), step_8,
          sized_step<96, 192>(), sized_step<128, 192>(), step_9, sized_step<192, 192>()}) {
        if (step.dynamic_shared <= gpu.shared_per_block) fitting.push_back(step);
    }
    return fitting;
}

// The chapter's entry point: the step to give to multiply(), for any product.
template <typename In>
Step<In> step_for(ProductShape shape, const measured::Device& gpu) {
    if constexpr (std::is_same_v<In, bf16>) {
        return choose_tile(tile_sizes(gpu), shape.m, shape.n, gpu.sm_count);
    } else {
        return fp16_steps().back();  // A T4 has no bf16, and our fp16 has one size of tile.
    }
}
//! [step_for]

inline unsigned round_up(unsigned count, unsigned multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

// A or B, with room for a padded copy if some step will need one.
template <typename T>
class Factor {
public:
    Factor(DeviceBuffer<T> values, unsigned rows, unsigned columns)
        : values_(std::move(values)),
          rows_(rows),
          columns_(columns),
          padded_(suits(Reads::whole_squares) ? 0 : size_t{padded_rows()} * padded_columns()) {}

    const DeviceBuffer<T>& values() const { return values_; }

    bool suits(Reads reads) const {
        return reads == Reads::chunks ? columns_ % chunk == 0
                                      : rows_ % 16 == 0 && columns_ % 16 == 0;
    }

    // The matrix itself if a kernel can read it, and otherwise a fresh copy that it can.
    Matrix<const T> readable(Reads reads) {
        const Matrix<const T> original = {values_.data(), rows_, columns_};
        if (suits(reads)) return original;
        const Matrix<T> copy = {padded_.data(), padded_rows(), padded_columns()};
        pad_with_zeros<<<copy.rows, threads>>>(original, copy);
        return {copy.data, copy.rows, copy.columns};
    }

private:
    unsigned padded_rows() const { return round_up(rows_, 16); }
    unsigned padded_columns() const { return round_up(columns_, 64); }  // Whole cache lines.

    DeviceBuffer<T> values_;
    unsigned rows_, columns_;
    DeviceBuffer<T> padded_;
};

// Both inputs of a product. They are random unless they are given.
template <typename T>
struct Factors {
    Factors(ProductShape sizes, DeviceBuffer<T> values_of_a, DeviceBuffer<T> values_of_b)
        : shape(sizes),
          a(std::move(values_of_a), sizes.m, sizes.k),
          b(std::move(values_of_b), sizes.k, sizes.n) {}

    explicit Factors(ProductShape sizes)
        : Factors(sizes, measured::random_matrix<T>(sizes.m, sizes.k, 1),
                  measured::random_matrix<T>(sizes.k, sizes.n, 2)) {}

    bool need_padding(Reads reads) const { return !a.suits(reads) || !b.suits(reads); }

    ProductShape shape;
    Factor<T> a, b;
};

// Launches a step, with a block for each tile of C.
template <typename In, typename Sum>
void multiply(const Step<In, Sum>& step, Factors<In>& factors, Sum* c) {
    const unsigned m = factors.shape.m, n = factors.shape.n;
    const unsigned blocks =
        measured::blocks_for(m, step.height) * measured::blocks_for(n, step.width);
    if (step.dynamic_shared > 0) {  // More than 48 KiB must be asked for.
        CUDA_CHECK(cudaFuncSetAttribute(step.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(step.dynamic_shared)));
    }
    step.kernel<<<blocks, step.block_threads, step.dynamic_shared>>>(
        {factors.a.readable(step.reads), factors.b.readable(step.reads), {c, m, n}});
}

}  // namespace tensor_cores
