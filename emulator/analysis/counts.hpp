// Counts: putting the lanes of a warp back in step, and costing each request that they make.
//
// The emulator runs one lane at a time, and each leaves a trail of the code that it passed through.
// The trails are then replayed together. Unoptimized code lies in the order of its source, so
// always moving the lanes that are furthest behind reunites a warp after each branch and each loop.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "common/access_cost.hpp"
#include "emulator/base/log.hpp"

namespace emulator {

enum class Traffic : std::uint8_t {
    none,
    global_load,
    global_store,
    shared_load,
    shared_store,
    global_atomic,
    shared_atomic,
};

// In sectors for global memory, in wavefronts for shared memory, and in lanes for atomics.
struct Tally {
    std::uint64_t requests = 0;
    std::uint64_t cost = 0;
    std::uint64_t ideal = 0;
};

using Counts = std::map<std::pair<std::uint32_t, Traffic>, Tally>;  // By site.

struct Step {
    std::uint64_t place = 0;  // From place_of().
    std::int64_t address = 0;
    std::uint32_t site = 0;
    std::uint8_t width = 0;
    Traffic traffic = Traffic::none;
};

// Lower is further behind. A lane inside a call is behind the lanes that have left it.
inline std::uint64_t place_of(unsigned call_depth, std::uintptr_t code) {
    return std::uint64_t{~call_depth} << 32 | static_cast<std::uint32_t>(code);
}

Tally cost_of_request(const measured::WarpAddresses& addresses, int width, Traffic traffic);

std::vector<Json> counts_as_json(const Counts& counts);

// One lane's steps.
class Trail {
public:
    void add(const Step& step) {
        if (end_ == limit_) grow();
        *end_++ = step;
    }
    const Step* begin() const { return steps_.data(); }
    const Step* end() const { return end_; }
    void drop_before(const Step* first);

private:
    void grow();

    std::vector<Step> steps_;
    Step *end_ = nullptr, *limit_ = nullptr;
};

using Heads = std::array<const Step*, measured::warp_size>;

class BlockWork;

class WarpTrails {
public:
    Trail& of(unsigned lane) { return trails_[lane]; }

    // Replays as far as it can without guessing the next step of a lane in the mask `unfinished`.
    void replay(std::uint32_t unfinished, Counts& counts, BlockWork& work, unsigned warp);

private:
    std::size_t steps_in_common(const Heads& heads, std::uint32_t lanes) const;

    std::array<Trail, measured::warp_size> trails_;
};

}  // namespace emulator
