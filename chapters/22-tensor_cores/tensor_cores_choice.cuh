// Which size of tile suits a product. This is plain arithmetic, so its tests need no GPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace tensor_cores {

//! [choose]
// The rounds that a C of m by n needs, if each SM takes one tile at a time.
template <typename Tile>
std::size_t rounds_of(const Tile& tile, std::size_t m, std::size_t n, int sm_count) {
    const std::size_t down = (m + tile.height - 1) / tile.height;
    const std::size_t across = (n + tile.width - 1) / tile.width;
    return (down * across + sm_count - 1) / sm_count;
}

// A round takes time for the tile's area, which it multiplies, and for its sides, which it copies.
// To count both, add a margin to each side. Then take the tile whose rounds cost least in all.
template <typename Tile>
Tile choose_tile(const std::vector<Tile>& tiles, int m, int n, int sm_count) {
    constexpr unsigned margin = 32;
    const auto cost = [&](const Tile& tile) {
        return rounds_of(tile, m, n, sm_count) * (tile.height + margin) * (tile.width + margin);
    };
    return *std::min_element(tiles.begin(), tiles.end(),
                             [&](const Tile& a, const Tile& b) { return cost(a) < cost(b); });
}
//! [choose]

}  // namespace tensor_cores
