// Answers for the checker's tests. The environment's VARIANT chooses one. Those called good_ must
// pass, and those called wrong_ must fail with the words that stand beside them.
#include <cstdlib>
#include <cstring>

#include "projects/image_pipeline/problem.cuh"

using image_pipeline::Level;

struct Variant {
    bool in_floats, fills_padding, clamps, rounds_twice, rows_median, wraps, counts_padding;
    bool exclusive, skips_white;
};

// Written afresh, so that a mistake in mirror() would show too.
__device__ int reflected(int i, int size, const Variant& v) {
    if (v.clamps) return min(max(i, 0), size - 1);
    const int place = (i + 4 * size) % (2 * size);
    return min(place, 2 * size - 1 - place);
}

// The median is the one that has at most four below it, and at most four above it.
__global__ void median_variant(const Level* in, Level* clean, int width, int pitch, Variant v) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, height = gridDim.y;
    if (x >= width) return;
    int nine[9];
    for (int k = 0; k < 9; ++k) {
        const int row = v.rows_median ? y : reflected(y + k / 3 - 1, height, v);
        nine[k] = in[row * pitch + reflected(x + k % 3 - 1, width, v)];
    }
    for (const int candidate : nine) {
        int below = 0, above = 0;
        for (const int other : nine) {
            below += other < candidate;
            above += other > candidate;
        }
        if (below <= 4 && above <= 4) clean[y * pitch + x] = candidate;
    }
}

__global__ void sharpen_variant(const Level* clean, Level* sharp, int* counts, int width, int pitch,
                                Variant v) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, height = gridDim.y;
    if (x >= width && v.counts_padding) atomicAdd(&counts[sharp[y * pitch + x]], 1);
    if (x >= width) return;
    const int weights[5] = {1, 4, 6, 4, 1};
    int sum = 0;
    float mean = 0;
    for (int i = 4; i >= 0; --i) {
        int down = 0;
        for (int j = 0; j < 5; ++j) {
            down += weights[j] *
                    clean[reflected(y + j - 2, height, v) * pitch + reflected(x + i - 2, width, v)];
        }
        sum += weights[i] * (v.rounds_twice ? (down + 8) / 16 * 16 : down);
        mean = fmaf(weights[i] / 256.0f, down, mean);
    }
    const int soft = v.in_floats ? static_cast<int>(mean + 0.5f) : (sum + 128) >> 8;
    const int level = 3 * clean[y * pitch + x] - 2 * soft;
    sharp[y * pitch + x] = v.wraps ? level : min(max(level, 0), 255);
    atomicAdd(&counts[sharp[y * pitch + x]], 1);
}

__global__ void equalize_variant(const Level* sharp, const int* counts, Level* out, int width,
                                 int pitch, Variant v) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * pitch + x;
    if (x >= width && !v.fills_padding) return;
    long long no_brighter = 0;
    for (int level = 0; level <= sharp[i] - v.exclusive; ++level) no_brighter += counts[level];
    const Level level = 255 * no_brighter / (width * gridDim.y);
    if (level != 255 || !v.skips_white) out[i] = level;
}

void develop(const Level* in, Level* out, int width, int height, int pitch, void* scratch) {
    const auto is = [](const char* name) { return std::strcmp(std::getenv("VARIANT"), name) == 0; };
    Variant v{};
    v.in_floats = is("good_blur_in_floats");
    v.fills_padding = is("good_writes_the_padding");
    v.clamps = is("wrong_edges_are_clamped");                // pixel (
    v.rounds_twice = is("wrong_rounds_between_the_passes");  // pixel (
    v.rows_median = is("wrong_median_of_one_row");           // pixel (
    v.wraps = is("wrong_no_clamp");                          // pixel (
    v.counts_padding = is("wrong_counts_the_padding");       // pixel (
    v.exclusive = is("wrong_exclusive_scan");                // yours_noise_1x1
    v.skips_white = is("wrong_white_not_written");           // nothing seems to have written
    auto* counts = static_cast<int*>(scratch);
    Level *clean = reinterpret_cast<Level*>(counts + 256), *sharp = clean + pitch * height;
    if (!is("wrong_counts_not_cleared")) {  // pixel (
        cudaMemset(counts, 0, 256 * sizeof(int));
    }
    const dim3 grid(pitch / 128, height);
    median_variant<<<grid, 128>>>(in, clean, width, pitch, v);
    sharpen_variant<<<grid, 128>>>(clean, sharp, counts, width, pitch, v);
    equalize_variant<<<grid, 128>>>(sharp, counts, out, width, pitch, v);
}
