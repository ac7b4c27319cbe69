// What a model is: a few sizes, and a long array of numbers, its weights.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstddef>
#include <vector>

namespace language_model {

//! [shape]
struct Shape {
    unsigned layers;
    unsigned width;       // The length of the vector that passes from layer to layer.
    unsigned hidden;      // The length of the wider vector inside each layer.
    unsigned heads;       // Attention is done this many times side by side.
    unsigned kv_heads;    // Several heads may share one set of keys and values.
    unsigned head_size;   // The length of one query, key or value.
    unsigned vocabulary;  // How many different tokens there are.
    unsigned tied;        // 1 if the table of tokens also serves as the last matrix.
    float epsilon;        // Keeps the normalization from dividing by zero.

    __host__ __device__ unsigned query_size() const { return heads * head_size; }
    __host__ __device__ unsigned key_size() const { return kv_heads * head_size; }
};

constexpr Shape llama_3_2_1b{16, 2048, 8192, 32, 8, 64, 128256, 1, 1e-5f};
//! [shape]

// A thread works on eight neighbours at a time: in 16 bits, they are one load of 16 bytes.
struct Eight {
    float at[8];
};

__device__ inline Eight load_eight(const float* from) {
    const float4 a = reinterpret_cast<const float4*>(from)[0];
    const float4 b = reinterpret_cast<const float4*>(from)[1];
    return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
}

// A bf16 is the upper half of a float, so widening one takes a shift or a mask.
__device__ inline Eight from_bf16(uint4 bits) {
    const unsigned words[4] = {bits.x, bits.y, bits.z, bits.w};
    Eight wide;
    for (int i = 0; i < 4; ++i) {
        wide.at[2 * i] = __uint_as_float(words[i] << 16);
        wide.at[2 * i + 1] = __uint_as_float(words[i] & 0xFFFF0000u);
    }
    return wide;
}

__device__ inline float dot(const Eight& a, const Eight& b) {
    float sum = 0;
    for (int i = 0; i < 8; ++i) sum += a.at[i] * b.at[i];
    return sum;
}

// A matrix in bf16, row after row. `columns` is a multiple of 32.
struct Bf16Matrix {
    static constexpr unsigned rows_per_block = 4;
    const __nv_bfloat16* weights;
    unsigned rows, columns;

    size_t bytes() const { return sizeof(__nv_bfloat16) * rows * columns; }

    __device__ float at(size_t row, unsigned column) const {
        return __bfloat162float(weights[row * columns + column]);
    }

    //! [add_products]
    // Eight weights from each of a block's rows.
    struct Piece {
        uint4 bits[rows_per_block];

        __device__ void add_products(const Eight& x, float* sums) const {
            for (unsigned r = 0; r < rows_per_block; ++r) sums[r] += dot(from_bf16(bits[r]), x);
        }
    };

    __device__ Piece load(unsigned first_row, unsigned column) const {
        Piece piece{};
        if (column >= columns) return piece;
        for (unsigned r = 0; r < rows_per_block; ++r) {
            const size_t row = min(first_row + r, rows - 1);  // The last block may hang over.
            piece.bits[r] =
                __ldcs(reinterpret_cast<const uint4*>(weights + row * columns + column));
        }
        return piece;
    }
    //! [add_products]
};

template <typename Matrix>
struct Layer {
    const float* attention_gains;  // For the first normalization.
    Matrix qkv;                    // Makes the queries, then the keys, then the values.
    Matrix out;                    // Takes attention's result back to the width.
    const float* feed_gains;       // For the second normalization.
    Matrix gate_up;                // Row 2i makes gate i, and row 2i + 1 the number that it gates.
    Matrix down;                   // Takes the hidden vector back to the width.
};

// Pointers to weights, which something else owns.
template <typename Matrix>
struct Model {
    Shape shape;
    const float* frequencies;  // How far each pair of a query or key turns for each position.
    Bf16Matrix table;          // A row for each token.
    std::vector<Layer<Matrix>> layers;
    const float* last_gains;
    Matrix last;  // Gives each token its score.

    // What one token reads of the matrices. The gains and one row of the table hardly count.
    size_t matrix_bytes() const {
        size_t bytes = last.bytes();
        for (const Layer<Matrix>& layer : layers) {
            bytes += layer.qkv.bytes() + layer.out.bytes();
            bytes += layer.gate_up.bytes() + layer.down.bytes();
        }
        return bytes;
    }
};

// The size of the array that model_at() divides up.
inline size_t weight_bytes(const Shape& shape) {
    const size_t layer_rows =
        2 * (size_t{shape.query_size()} + shape.key_size()) + size_t{3} * shape.hidden;
    const size_t rows = shape.layers * layer_rows + size_t{shape.vocabulary} * (shape.tied ? 1 : 2);
    const size_t floats = shape.head_size / 2 + (size_t{2} * shape.layers + 1) * shape.width;
    return sizeof(__nv_bfloat16) * rows * shape.width + sizeof(float) * floats;
}

// Finds each part in one array of device memory. A model's file holds them in the same order.
inline Model<Bf16Matrix> model_at(const char* next, const Shape& shape) {
    const auto floats = [&](size_t count) {
        const auto* start = reinterpret_cast<const float*>(next);
        next += sizeof(float) * count;
        return start;
    };
    const auto matrix = [&](unsigned rows, unsigned columns) {
        const Bf16Matrix found{reinterpret_cast<const __nv_bfloat16*>(next), rows, columns};
        next += found.bytes();
        return found;
    };
    Model<Bf16Matrix> model{};
    model.shape = shape;
    model.frequencies = floats(shape.head_size / 2);
    model.table = matrix(shape.vocabulary, shape.width);
    model.layers.resize(shape.layers);
    for (Layer<Bf16Matrix>& layer : model.layers) {
        layer.attention_gains = floats(shape.width);
        layer.qkv = matrix(shape.query_size() + 2 * shape.key_size(), shape.width);
        layer.out = matrix(shape.width, shape.query_size());
        layer.feed_gains = floats(shape.width);
        layer.gate_up = matrix(2 * shape.hidden, shape.width);
        layer.down = matrix(shape.width, shape.hidden);
    }
    model.last_gains = floats(shape.width);
    model.last = shape.tied ? model.table : matrix(shape.vocabulary, shape.width);
    return model;
}

}  // namespace language_model
