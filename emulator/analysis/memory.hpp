// Every piece of memory that a kernel may touch, apart from its own local variables.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "emulator/analysis/history.hpp"
#include "emulator/analysis/waits.hpp"
#include "emulator/base/byte_sets.hpp"
#include "emulator/base/pages.hpp"
#include "emulator/base/site.hpp"
#include "emulator/include/emulated/translated.h"

namespace emulator {

// Held by whichever host thread is inside the emulator.
inline std::recursive_mutex emulator_mutex;

// What the checks keep about a region, for as long as it is not freed.
struct Shadow {
    explicit Shadow(std::size_t bytes = 0);

    History history;
    Time last_changed = 0;   // By a kernel.
    ByteCollector familiar;  // The answers of is_familiar(), which fit the cache better.
    Time familiar_since = 0;
    ByteMap written;
    ByteMap news;  // What the device has written, and the host has not yet read.
    bool is_all_written = false;
    Time written_since = 0;                        // Shared memory starts afresh in each block.
    std::array<ByteCollector, use_kinds> touched;  // By the launch that is running.
    bool is_touched = false;
    PendingWork pending;
};

struct Region : Shadow {
    Address start = 0;
    std::size_t bytes = 0;
    Space space = Space::global;
    const char* name = nullptr;  // A variable has one, and an allocation does not.
    std::size_t margin = margin_bytes;
    bool freed = false;
    Pages pages;

    bool holds(Address address, std::size_t count) const {
        return address - start <= bytes && count <= bytes - (address - start) && !freed;
    }
    bool is_near(Address address, std::size_t count = 1) const {
        return address + margin >= start && address + count <= start + bytes + margin;
    }
    bool is_device_only() const { return space != Space::managed && space != Space::pinned; }

    // Such as "the shared variable tile (128 bytes)".
    std::string description() const;
};

Region& add_region(Address start, std::size_t bytes, Space space, const char* name);
Region& allocate(std::size_t bytes, Space space);  // Throws std::bad_alloc.
void register_host_memory(Address start, std::size_t bytes);
void release(Region& region);

// The region whose margins hold `address`, or null.
Region* region_around(Address address);
const std::vector<Region*>& shared_regions();

struct Span {
    Address start = UINTPTR_MAX, end = 0;
    bool holds(Address address) const { return address >= start && address < end; }
};
// Of the allocations, the variables and the registered memory.
inline std::array<Span, 3> region_spans;

// Quick, for every access that the host makes. It may be true of other memory too.
inline bool may_be_in_region(Address address) {
    return region_spans[0].holds(address) || region_spans[1].holds(address) ||
           region_spans[2].holds(address);
}

}  // namespace emulator
