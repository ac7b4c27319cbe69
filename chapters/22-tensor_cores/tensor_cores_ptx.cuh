// Brings in the PTX instructions. They are in common/, since the attention chapter uses them too.
#pragma once

#include "common/mma_ptx.cuh"

namespace tensor_cores {
using namespace measured::ptx;
}
