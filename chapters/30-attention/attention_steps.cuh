// Steps 2 to 6: what each needs, and how it is launched.
#pragma once

#include <string>
#include <vector>

#include "attention_hopper.cuh"
#include "attention_kernels.cuh"
#include "attention_mma.cuh"
#include "common/check.cuh"
#include "common/device.hpp"
#include "common/tensor_map.cuh"

namespace attention {

using measured::ExitCode;
using measured::Stop;

// A block gets more than 48 KiB of shared memory only if its kernel asks.
template <typename Kernel>
void allow_shared(Kernel kernel, int bytes) {
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
}

template <int Width>
void launch_fused(const Problem& p, cudaStream_t stream) {
    attend_fused<Width><<<tasks_in(p, fused_rows), fused_threads, 0, stream>>>(p);
}

template <int Width, bool SkipMasked>
void launch_mma(const Problem& p, cudaStream_t stream) {
    constexpr int bytes = sizeof(MmaTiles<Width>);
    allow_shared(attend_mma<Width>, bytes);
    attend_mma<Width><<<tasks_in(p, mma_rows), mma_threads, bytes, stream>>>(p, SkipMasked);
}

//! [tensor_map]
// Describes Q, K or V to the TMA. The head is a dimension of its own, so a box that hangs over the
// end of a head is filled with zeros, and not with the first rows of the next head.
inline CUtensorMap tensor_map(const bf16* matrix, Shape shape) {
    static const auto encode = measured::tensor_map_encoder();
    const cuuint64_t width = shape.width, length = shape.length, heads = shape.heads;
    const cuuint64_t size[] = {width, length, heads};
    const cuuint64_t bytes_apart[] = {width * sizeof(bf16), length * width * sizeof(bf16)};
    const cuuint32_t box[] = {64, side, 1}, every_element[] = {1, 1, 1};
    CUtensorMap map{};
    const CUresult status = encode(
        &map, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 3, const_cast<bf16*>(matrix), size, bytes_apart,
        box, every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status != CUDA_SUCCESS) {
        throw Stop(ExitCode::failed,
                   "the TMA cannot take this matrix: driver error " + std::to_string(status) + ".");
    }
    return map;
}
//! [tensor_map]

template <int Width, Softmax When>
void launch_hopper(const Problem& p, cudaStream_t stream) {
    const Maps maps{tensor_map(p.q, p), tensor_map(p.k, p), tensor_map(p.v, p)};
    constexpr int bytes = sizeof(Ring<Width>);
    allow_shared(attend_hopper<Width, When>, bytes);
    attend_hopper<Width, When><<<tasks_in(p, side), hopper_threads, bytes, stream>>>(p, maps);
}

enum class Needs { nothing, mma, wgmma };

struct Step {
    std::string name;
    Needs needs;
    // The width sets the size of arrays in registers, so each width has a kernel of its own.
    void (*for_64)(const Problem&, cudaStream_t);
    void (*for_128)(const Problem&, cudaStream_t);

    void launch(const Problem& p, cudaStream_t stream = nullptr) const {
        if ((p.width != 64 && p.width != 128) || p.heads < 1 || p.length < 1) {
            throw Stop(ExitCode::bad_usage,
                       "attention needs a head, a token, and a width of 64 or 128.");
        }
        for (const bf16* array : {p.q, p.k, p.v, static_cast<const bf16*>(p.out)}) {
            if (reinterpret_cast<size_t>(array) % 16 == 0) continue;
            throw Stop(ExitCode::bad_usage,
                       "attention's arrays must start at a multiple of 16 bytes.");
        }
        (p.width == 64 ? for_64 : for_128)(p, stream);
    }
};

// Steps 2 to 6, in order.
inline std::vector<Step> ladder() {
    return {
        {"fused", Needs::nothing, launch_fused<64>, launch_fused<128>},
        {"mma", Needs::mma, launch_mma<64, false>, launch_mma<128, false>},
        {"skipping", Needs::mma, launch_mma<64, true>, launch_mma<128, true>},
        {"wgmma", Needs::wgmma, launch_hopper<64, Softmax::between>,
         launch_hopper<128, Softmax::between>},
        {"overlapped", Needs::wgmma, launch_hopper<64, Softmax::overlapped>,
         launch_hopper<128, Softmax::overlapped>},
    };
}

// The runtime cannot tell code for sm_90a from code for sm_90, so the code says which it is.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__device__ bool has_hopper_code = true;
#else
__device__ bool has_hopper_code = false;
#endif

// Why such a step cannot run, or nothing if it can. A new GPU is not enough: code that was built
// for an older one runs there too, by way of its PTX, and its later kernels are still empty.
inline std::string obstacle_to(Needs needs, const measured::Device& gpu) {
    if (needs == Needs::nothing) return "";
    if (needs == Needs::mma ? gpu.major < 8 : gpu.compute_capability() != "9.0") {
        return std::string("it needs compute capability ") +
               (needs == Needs::mma ? "8.0 or later" : "9.0 exactly") + ", and this GPU has " +
               gpu.compute_capability();
    }
    const std::string rebuild = ". Rebuild with cmake -DCMAKE_CUDA_ARCHITECTURES=" +
                                std::to_string(gpu.major * 10 + gpu.minor) + ", or with nvcc ";
    if (needs == Needs::mma) {
        cudaFuncAttributes kernel{};
        CUDA_CHECK(cudaFuncGetAttributes(&kernel, attend_mma<64>));
        if (kernel.ptxVersion >= 80) return "";
        return "it was built for a compute capability below 8.0" + rebuild + "-arch=native";
    }
    bool built = false;
    CUDA_CHECK(cudaMemcpyFromSymbol(&built, has_hopper_code, sizeof built));
    if (built) return "";
    return "it was not built for sm_90a" + rebuild + "-gencode arch=compute_90a,code=sm_90a";
}

}  // namespace attention
