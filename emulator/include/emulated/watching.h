// For the grader's harness, which wants to know all that one call of an answer does.
#pragma once

#include <cstddef>

#pragma GCC visibility push(default)
namespace emulator {

// From here on, copies, memsets and frees are logged, and launches are sampled if that is asked.
void begin_watching();
// Gives the bytes that have reached the host from the device meanwhile.
std::size_t end_watching();

}  // namespace emulator
#pragma GCC visibility pop
