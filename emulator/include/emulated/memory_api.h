// The runtime calls that allocate, copy and fill memory.
#pragma once

#include <cstddef>

#include "runtime_api.h"

#pragma GCC visibility push(default)

// clang-format off
enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice, cudaMemcpyDefault,
};
enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1, cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation,
    cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy,
};
enum cudaMemLocationType { cudaMemLocationTypeDevice = 1, cudaMemLocationTypeHost };
enum cudaMemoryType {
    cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged
};
inline constexpr int
    cudaCpuDeviceId = -1, cudaMemAttachGlobal = 1, cudaMemAttachHost = 2, cudaMemAttachSingle = 4,
    cudaHostAllocDefault = 0, cudaHostAllocPortable = 1, cudaHostAllocMapped = 2,
    cudaHostAllocWriteCombined = 4, cudaHostRegisterDefault = 0, cudaHostRegisterPortable = 1,
    cudaHostRegisterMapped = 2;
struct cudaMemLocation { cudaMemLocationType type; int id; };
struct cudaPointerAttributes { cudaMemoryType type; };

EMULATED_NO_WORK(cudaMemPrefetchAsync(const void*, size_t, int, cudaStream_t = nullptr))
EMULATED_NO_WORK(cudaMemPrefetchAsync(const void*, size_t, cudaMemLocation, unsigned,
                                      cudaStream_t = nullptr))
EMULATED_NO_WORK(cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, int))
EMULATED_NO_WORK(cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, cudaMemLocation))
EMULATED_NO_WORK(cudaStreamAttachMemAsync(cudaStream_t, void*, size_t = 0, unsigned = 0))
// clang-format on

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cudaError_t cudaMalloc(void** memory, size_t bytes);
cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream);
cudaError_t cudaMallocPitch(void** memory, size_t* pitch, size_t width, size_t height);
cudaError_t cudaMallocManaged(void** memory, size_t bytes, unsigned flags = cudaMemAttachGlobal);
cudaError_t cudaMallocHost(void** memory, size_t bytes, unsigned flags = 0);
cudaError_t cudaHostRegister(void* memory, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* memory);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory);
cudaError_t cudaFree(void* memory);
cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream);
cudaError_t cudaFreeHost(void* memory);

namespace emulator {

// Rows of `width` bytes. A plain copy or memset has one.
struct Transfer {
    void* to;
    size_t to_pitch;
    const void* from;
    size_t from_pitch, width, height;
    bool is_async = false;
    cudaStream_t stream = nullptr;
};
cudaError_t emulated_copy(const Transfer& rows, cudaMemcpyKind kind);
cudaError_t fill(const Transfer& rows, int value);
cudaError_t find_symbol(const volatile void* symbol, void** address, size_t* bytes);

}  // namespace emulator

template <typename T>
cudaError_t cudaMalloc(T** memory, size_t bytes) {
    return cudaMalloc((void**)memory, bytes);
}
template <typename T>
cudaError_t cudaMallocAsync(T** memory, size_t bytes, cudaStream_t stream) {
    return cudaMallocAsync((void**)memory, bytes, stream);
}
template <typename T>
cudaError_t cudaMallocPitch(T** memory, size_t* pitch, size_t width, size_t height) {
    return cudaMallocPitch((void**)memory, pitch, width, height);
}
template <typename T>
cudaError_t cudaMallocManaged(T** memory, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void**)memory, bytes, flags);
}
template <typename T>
cudaError_t cudaMallocHost(T** memory, size_t bytes, unsigned flags = 0) {
    return cudaMallocHost((void**)memory, bytes, flags);
}
template <typename T>
cudaError_t cudaHostAlloc(T** memory, size_t bytes, unsigned flags) {
    return cudaMallocHost(memory, bytes, flags);
}
template <typename T>
cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned) {
    return emulator::answer(on_device, static_cast<T*>(on_host));
}

inline cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return emulator::emulated_copy({to, to_pitch, from, from_pitch, width, height}, kind);
}
inline cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream = nullptr) {
    return emulator::emulated_copy({to, to_pitch, from, from_pitch, width, height, true, stream},
                                   kind);
}
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream = nullptr) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}
inline cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return emulator::fill({to, pitch, nullptr, 0, width, height}, value);
}
inline cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream = nullptr) {
    return emulator::fill({to, pitch, nullptr, 0, width, height, true, stream}, value);
}
inline cudaError_t cudaMemset(void* to, int value, size_t bytes) {
    return cudaMemset2D(to, bytes, value, bytes, 1);
}
inline cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes,
                                   cudaStream_t stream = nullptr) {
    return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

template <typename T>
cudaError_t cudaGetSymbolAddress(void** address, const T& symbol) {
    size_t bytes = 0;
    return emulator::find_symbol(&symbol, address, &bytes);
}
template <typename T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
    void* address = nullptr;
    return emulator::find_symbol(&symbol, &address, bytes);
}
template <typename T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    void* to = nullptr;
    if (const cudaError_t error = cudaGetSymbolAddress(&to, symbol)) return error;
    return cudaMemcpy(static_cast<char*>(to) + offset, from, bytes, kind);
}
template <typename T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    void* from = nullptr;
    if (const cudaError_t error = cudaGetSymbolAddress(&from, symbol)) return error;
    return cudaMemcpy(to, static_cast<char*>(from) + offset, bytes, kind);
}
template <typename T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
    void* to = nullptr;
    if (const cudaError_t error = cudaGetSymbolAddress(&to, symbol)) return error;
    return cudaMemcpyAsync(static_cast<char*>(to) + offset, from, bytes, kind, stream);
}
template <typename T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = nullptr) {
    void* from = nullptr;
    if (const cudaError_t error = cudaGetSymbolAddress(&from, symbol)) return error;
    return cudaMemcpyAsync(to, static_cast<char*>(from) + offset, bytes, kind, stream);
}

#pragma GCC visibility pop
