/// @file
/// The way to the driver, for the chapters that describe a matrix to Hopper's TMA.
#pragma once

#include <cuda.h>  // For its types alone.

#include <string>

#include "common/check.cuh"

namespace measured {

/// The driver's function that fills in a tensor map. Asking the runtime for it saves linking the
/// driver's library, without which a program would not even start on a machine with no GPU.
inline auto tensor_map_encoder() {
    const char* name = "cuTensorMapEncodeTiled";
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    CUDA_CHECK(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault));
#else
    CUDA_CHECK(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault));
#endif
    if (function == nullptr) {
        throw Stop(ExitCode::no_gpu, std::string("the driver has no ") + name + ". Update it.");
    }
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(function);
}

}  // namespace measured
