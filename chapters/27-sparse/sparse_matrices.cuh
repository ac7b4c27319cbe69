// The chapter's matrices. Their values are small whole numbers, so that no sum is ever rounded.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <numeric>
#include <utility>
#include <vector>

#include "common/matrix_market.cuh"
#include "common/random.cuh"

namespace sparse {

using measured::HostMatrix;
using measured::random_at;

// Calls visit(i) for each i below `count`, on several of the host's cores.
template <typename Visit>
void in_parallel(int count, const Visit& visit) {
    const std::int64_t parts = std::min(count / 50000 + 1, 16);
    std::vector<std::future<void>> running(parts);
    for (int part = 0; part < parts; ++part) {
        const auto first = static_cast<int>(count * std::int64_t{part} / parts);
        const auto end = static_cast<int>(count * std::int64_t{part + 1} / parts);
        running[part] = std::async(parts > 1 ? std::launch::async : std::launch::deferred, [=] {
            for (int i = first; i < end; ++i) visit(i);
        });
    }
    for (std::future<void>& part : running) part.get();
}

// A matrix with room for rows of these lengths.
inline HostMatrix blank_matrix(const std::vector<int>& lengths, int columns) {
    HostMatrix a;
    a.rows = static_cast<int>(lengths.size());
    a.columns = columns;
    a.row_start.resize(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), a.row_start.begin() + 1);
    // Touching so much new memory takes longer than filling it in, so a core takes each array.
    const auto policy = a.entries() > 1000000 ? std::launch::async : std::launch::deferred;
    std::future<void> values = std::async(policy, [&a] { a.value.resize(a.entries()); });
    a.column.resize(a.entries());
    values.get();
    return a;
}

// From -4 to 4. It is never 0, which would hide an entry that a kernel left out.
inline float small_number(std::uint64_t bits) {
    const int number = static_cast<int>(bits % 8) - 4;
    return static_cast<float>(number + (number >= 0 ? 1 : 0));
}

// One step in time of heat flowing through a cube of cells, `side` along each edge. Each cell has a
// row. With 7 points, a cell touches the 6 that share a face with it, and with 27 all 26 around it.
// The matrix is symmetric, and each diagonal entry outweighs the rest of its row by 1.
inline HostMatrix grid_matrix(int side, int points) {
    std::vector<std::array<int, 3>> steps;
    for (int i = 0; i < 27; ++i) {
        const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
        if (points == 27 || std::abs(dx) + std::abs(dy) + std::abs(dz) <= 1) {
            steps.push_back({dx, dy, dz});
        }
    }
    const auto inside = [side](int i) { return i >= 0 && i < side; };
    const auto each_column = [&](int row, const auto& visit) {
        const int x = row % side, y = row / side % side, z = row / side / side;
        for (const auto& [dx, dy, dz] : steps) {
            if (!inside(x + dx) || !inside(y + dy) || !inside(z + dz)) continue;
            visit(row + (dz * side + dy) * side + dx);
        }
    };
    const int cells = side * side * side;
    std::vector<int> lengths(cells);
    in_parallel(cells, [&](int row) { each_column(row, [&](int) { ++lengths[row]; }); });
    HostMatrix a = blank_matrix(lengths, cells);
    in_parallel(cells, [&](int row) {
        int k = a.row_start[row], diagonal = 0;
        float outflow = 0;
        each_column(row, [&](int column) {
            if (column == row) diagonal = k;
            // 1 or 2, and the same in both directions.
            const auto conductance =
                static_cast<float>(1 + random_at<unsigned>(1, row + column) % 2);
            if (column != row) outflow += conductance;
            a.column[k] = column;
            a.value[k++] = -conductance;
        });
        a.value[diagonal] = 1 + outflow;
    });
    return a;
}

// Fills in the rows of `a`, none of which is longer than `columns`. A row cuts the columns into as
// many stretches as it has entries, and takes one at random from each.
inline void scatter_entries(HostMatrix& a, int columns) {
    a.columns = columns;
    in_parallel(a.rows, [&](int row) {
        const int first = a.row_start[row], length = a.row_start[row + 1] - first;
        const int stretch = columns / std::max(length, 1);
        for (int j = 0; j < length; ++j) {
            const auto bits = random_at<std::uint64_t>(2, first + j);
            a.column[first + j] = j * stretch + static_cast<int>((bits >> 32) * stretch >> 32);
            a.value[first + j] = small_number(bits);
        }
    });
}

inline HostMatrix scattered_matrix(const std::vector<int>& lengths, int columns) {
    HostMatrix a = blank_matrix(lengths, columns);
    scatter_entries(a, columns);
    return a;
}

constexpr int mean_length = 16;

// Like links between web pages: the length of the n-th longest row goes as 1 / n^skew. With a skew
// of 0, all the rows are alike. They come in a random order.
inline HostMatrix power_law_matrix(int rows, double skew) {
    std::vector<double> weights(rows);
    in_parallel(rows, [&](int n) { weights[n] = std::pow(n + 1, -skew); });
    const double mean_weight = std::accumulate(weights.begin(), weights.end(), 0.0) / rows;
    std::vector<int> lengths(rows);
    for (int n = 0; n < rows; ++n) {
        const double length = std::round(mean_length * weights[n] / mean_weight);
        lengths[n] = static_cast<int>(std::min<double>(length, rows));
        std::swap(lengths[n], lengths[random_at<unsigned>(3, n) % (n + 1)]);
    }
    return scattered_matrix(lengths, rows);
}

}  // namespace sparse
