/// @file
/// A launch whose blocks are all resident at once, so that they may wait for each other.
#pragma once

#include <cuda_runtime.h>

#include "common/check.cuh"

namespace measured {

/// Takes the place of `kernel<<<grid, block>>>(arguments...)`. Throws if the grid is too large.
//! [launch]
template <typename... Parameters>
void launch_cooperative(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                        Parameters... arguments) {
    // The runtime takes the address of each argument, and cannot check its type. This template can:
    // it does not compile unless the arguments have exactly the types of the kernel's parameters.
    void* addresses[] = {static_cast<void*>(&arguments)...};
    const void* function = reinterpret_cast<const void*>(kernel);
    CUDA_CHECK(cudaLaunchCooperativeKernel(function, grid, block, addresses));
}
//! [launch]

}  // namespace measured
