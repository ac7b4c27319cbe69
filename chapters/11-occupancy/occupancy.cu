// Occupancy: how many warps does an SM need to stay busy?
//
// Read in this order:
//   occupancy_limits.cuh    how many blocks fit on an SM, worked out by hand
//   occupancy_kernels.cuh   arithmetic and a copy, with a chosen amount in flight in each thread
//   occupancy.cu            four experiments, and main (this file)
//   occupancy_check.cuh     how the arithmetic is checked; skip it on a first reading
//
// What to expect: speed follows the work in flight, until the SM or the memory is at its limit.
// More warps supply that work, and so does more independent work in each thread. With enough loads
// in each thread, a copy on a mostly empty SM keeps up with cudaMemcpy.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-occupancy/occupancy.cu -o occupancy
//   ./occupancy --only copy      one experiment; --list names them all
//   scripts/emulate occupancy    with no GPU: checks each kernel and counts its sectors

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "occupancy_check.cuh"
#include "occupancy_kernels.cuh"
#include "occupancy_limits.cuh"

using namespace measured;
using namespace occupancy;

namespace {

// So near 1 that a chain never settles, and a step left out changes its result.
constexpr float factor = 1 - 0x1p-20f;

// Finds how many blocks share an SM in three ways, and says whether they agree.
template <int Chains>
bool count_blocks(Bench& bench, const std::string& name, int threads, int shared_bytes) {
    const Device& gpu = bench.gpu;
    // First, ask the runtime. It also knows how many registers the compiler gave each thread.
    const KernelResources uses = resources_of(count_resident<Chains>, gpu, threads, shared_bytes);

    // Second, work it out by hand.
    const Room room = room_for(gpu, threads, uses.registers, shared_bytes);

    // Third, launch more blocks than can ever fit, keep them busy, and let them count themselves.
    const int too_many = gpu.sm_count * (gpu.blocks_per_sm + 1);
    const unsigned blocks = bench.pick(too_many, too_many, 3);
    const int rounds = bench.pick(128, 128, 2);
    DeviceBuffer<Census> census(1);
    census.zero();
    DeviceBuffer<float> out(size_t{blocks} * threads);
    const Work launch = [&] {
        count_resident<Chains>
            <<<blocks, threads, shared_bytes>>>(census.data(), out.data(), factor, rounds);
    };
    bench.check(name, launch, runs_chains(out, Chains, factor, rounds));
    const double counted = static_cast<double>(census.to_host()[0].most) / gpu.sm_count;

    bench.row(name)
        .add("threads", threads)
        .add("registers", uses.registers)
        .add("shared_kib", shared_bytes / 1024.0)
        .add("by_hand", room.blocks())
        .add("by_runtime", uses.blocks_per_sm)
        .add("counted", counted)
        .add("occupancy", uses.occupancy);
    return room.blocks() == uses.blocks_per_sm && counted == uses.blocks_per_sm;
}

// Experiment 1: how many blocks fit on an SM?
//
// The first launch is an ordinary one. Each of the others changes one thing: the threads in a
// block, the registers of a thread, or the shared memory of a block.
// Predict: for each launch, which of the SM's four resources runs out first?
void find_the_limits(Bench& bench) {
    bench.begin("limits", "Blocks that are resident on one SM at once");
    const std::vector<bool> agreed = {
        count_blocks<1>(bench, "modest", 256, 0),
        count_blocks<1>(bench, "tiny_blocks", 32, 0),
        count_blocks<1>(bench, "large_blocks", 768, 0),
        count_blocks<80>(bench, "many_registers", 256, 0),  // A register for each of 80 chains.
        count_blocks<1>(bench, "much_shared", 256, 45 << 10),
    };
    const auto disagreements = static_cast<double>(std::count(agreed.begin(), agreed.end(), false));
    bench.claim("The arithmetic, the runtime and a count on the GPU agree on the resident blocks",
                "limit_disagreements", disagreements, at_most(0));
}

// A grid so small that all of it is resident from the start, with `warps` warps for each SM.
struct Shape {
    int threads, blocks_per_sm, blocks;
};

Shape shape_for(const Device& gpu, int warps) {
    // With one warp in each block, the slots for blocks would run out before the SM was full.
    const int warps_per_block = std::min(warps, 4);
    return {32 * warps_per_block, warps / warps_per_block, gpu.sm_count * warps / warps_per_block};
}

// A sweep has many points, so each gets fewer runs.
TimingPlan sweep_plan(const Bench& bench) {
    TimingPlan plan = bench.plan();
    plan.warmups = 1;
    plan.budget_ms /= 10;
    return plan;
}

// Gives the TFLOP/s at each number of warps.
template <int Chains>
std::map<int, double> sweep_arithmetic(Bench& bench) {
    const std::string name = name_at("chains", Chains);
    const int rounds = bench.pick(1024, 1024, 2);
    const std::vector<int> sweep = {4, 8, 12, 16, 24, 32, 48, 64};
    std::map<int, double> speeds;
    for (const int warps : bench.pick(sweep, sweep, {4, 16})) {
        if (32 * warps > bench.gpu.threads_per_sm) break;
        const Shape shape = shape_for(bench.gpu, warps);
        DeviceBuffer<float> out(static_cast<size_t>(shape.blocks) * shape.threads);
        const Work launch = [&] {
            multiply_add<Chains><<<shape.blocks, shape.threads>>>(out.data(), factor, rounds);
        };
        bench.check(name_at(name, warps), launch, runs_chains(out, Chains, factor, rounds));
        const Timing time = bench.time_alone(launch, sweep_plan(bench));

        // A multiply-add counts as two operations.
        const double tflop = 2e-12 * steps_per_round * rounds * static_cast<double>(out.size());
        bench.row(name, warps).time(time).rate("tflop_per_s", tflop);
        speeds[warps] = 1e3 * tflop / time.median_ms;
    }
    return speeds;
}

// Experiment 2: how many warps does it take to hide the latency of arithmetic?
//
// An SM has four schedulers, which start the warps' instructions, so the sweep begins at four
// warps. Every thread does the same number of multiply-adds, in 1, 2 or 4 chains. More warps do
// more work, so compare the rates.
// Predict: on an H100, each scheduler can start one warp's multiply-add in every cycle, and that
// takes four cycles. By Little's law, how many warps reach the peak with one chain? And with four?
void hide_arithmetic_latency(Bench& bench) {
    bench.begin("arithmetic", "Chains of multiply-adds", "warps per SM");
    const auto one = sweep_arithmetic<1>(bench);
    sweep_arithmetic<2>(bench);
    const auto four = sweep_arithmetic<4>(bench);
    bench.summary("rated_tflop_per_s", bench.gpu.peak_fp32_tflop_per_s(bench.gpu.max_clock_mhz));
    bench.claim("More warps hide the latency of arithmetic", "more_warps_speedup",
                one.at(16) / one.at(4), at_least(1.5));
    bench.claim("More chains in each thread hide it too", "more_chains_speedup",
                four.at(4) / one.at(4), at_least(1.5));
}

// Copies all of `in`, with `Loads` values of type T in flight in each thread.
template <typename T, int Loads>
Work copy_with(const DeviceBuffer<float>& in, DeviceBuffer<float>& out, unsigned blocks,
               unsigned threads, size_t shared_bytes = 0) {
    const auto* from = reinterpret_cast<const T*>(in.data());
    auto* to = reinterpret_cast<T*>(out.data());
    const size_t n = in.bytes() / sizeof(T);
    return [=] { copy_in_batches<T, Loads><<<blocks, threads, shared_bytes>>>(from, to, n); };
}

// Gives the GB/s at each number of warps.
template <typename T, int Loads>
std::map<int, double> sweep_copy(Bench& bench, const std::string& name,
                                 const DeviceBuffer<float>& in, DeviceBuffer<float>& out) {
    const Device& gpu = bench.gpu;
    const std::vector<int> sweep = {1, 2, 4, 8, 16, 32, 48, 64};
    std::map<int, double> speeds;
    for (const int warps : bench.pick(sweep, sweep, {1, 2, 4})) {
        if (32 * warps > gpu.threads_per_sm) break;
        const Shape shape = shape_for(gpu, warps);
        const KernelResources uses = resources_of(copy_in_batches<T, Loads>, gpu, shape.threads);
        if (uses.blocks_per_sm < shape.blocks_per_sm) {
            bench.note(name + " is left out from " + std::to_string(warps) +
                       " warps on: it has too many registers for them to be resident.");
            break;
        }
        const Work copy = copy_with<T, Loads>(in, out, shape.blocks, shape.threads);
        bench.check(name_at(name, warps), copy, must_match(out, in));
        const Timing time = bench.time_alone(copy, sweep_plan(bench));

        // Little's law, solved for the time that one batch of loads takes.
        const double in_flight_per_sm = 32.0 * warps * Loads * sizeof(T);
        const double read_per_ns = static_cast<double>(in.bytes()) / (1e6 * time.median_ms);
        const double trip_ns = gpu.sm_count * in_flight_per_sm / read_per_ns;
        bench.row(name, warps)
            .time(time)
            .bandwidth(2.0 * static_cast<double>(in.bytes()))
            .add("in_flight_kib", in_flight_per_sm / 1024)
            .add("trip_ns", trip_ns);
        speeds[warps] = 2 * read_per_ns;  // As many bytes are written as are read.
    }
    return speeds;
}

// Experiment 3: how much must be in flight to hide the latency of memory?
//
// Every launch copies the same array, so with fewer warps each thread goes round its loop more
// often. A thread has 4, 16 or 64 bytes in flight. Two of the kernels have 16, in different ways.
// Predict: which is faster, four warps with one float in flight in each thread, or one warp with
// four?
void hide_memory_latency(Bench& bench, size_t floats) {
    bench.begin("copy", "A copy of " + std::to_string(floats) + " floats", "warps per SM");
    const DeviceBuffer<float> in = random_buffer<float>(floats, 1);
    DeviceBuffer<float> out(floats);
    const auto one = sweep_copy<float, 1>(bench, "float_x1", in, out);
    const auto four = sweep_copy<float, 4>(bench, "float_x4", in, out);
    sweep_copy<float4, 1>(bench, "float4_x1", in, out);
    sweep_copy<float4, 4>(bench, "float4_x4", in, out);

    // Twice the warps double the speed only while a load's latency stays the same, and it grows as
    // the memory gets busy. So the claim needs two warps to leave the memory at least half idle.
    // cudaMemcpy is near the memory's limit, and must then be four times as fast as one warp.
    const Timing peer =
        bench.time_alone(device_copy(in.data(), out.data(), floats), sweep_plan(bench));
    const Row& limit =
        bench.row("cudaMemcpy").time(peer).bandwidth(2.0 * static_cast<double>(in.bytes()));
    const Premise few_in_flight =
        bench.premise("One warp on each SM already keeps this GPU's memory fairly busy",
                      "memcpy_over_one_warp", limit.gb_per_s / one.at(1), at_least(4));
    bench.claim("While few loads are in flight, twice the warps copy twice as fast",
                "doubled_warps_speedup", one.at(2) / one.at(1), between(1.7, 2.1), few_in_flight);
    // This one needs no premise. Both sides have the same bytes in flight, busy memory or not.
    bench.claim("One warp with four loads in flight does about as well as four warps with one",
                "loads_for_warps", four.at(1) / one.at(4), between(0.7, 1.3));
}

// Shared memory for a block to ask for and never use, so that the SM is at most a quarter full.
template <typename Kernel>
size_t ballast_for(Kernel kernel, const Device& gpu, int threads) {
    // A kernel must opt in before a block can have more than 48 KiB.
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(gpu.shared_per_block)));
    size_t bytes = 0;
    while (resources_of(kernel, gpu, threads, bytes).occupancy > 0.25) bytes += 1024;
    return bytes;
}

// Experiment 4: can a copy keep up with cudaMemcpy on a mostly empty SM?
//
// These are ordinary large grids, with one batch for each block. The narrow copy has one float in
// flight in each thread, and the wide one has four float4s. Each runs with and without ballast.
// Predict: work out the bytes in flight on an SM for each of the four, and rank them.
void race_cuda_memcpy(Bench& bench, size_t floats) {
    bench.begin("peer", "One batch for each block, against cudaMemcpy");
    const Device& gpu = bench.gpu;
    const DeviceBuffer<float> in = random_buffer<float>(floats, 1);
    DeviceBuffer<float> out(floats);

    constexpr int threads = 256;
    constexpr int loads = 4;
    const auto narrow = copy_in_batches<float, 1>;
    const auto wide = copy_in_batches<float4, loads>;
    const unsigned narrow_blocks = blocks_for(floats, threads);
    const unsigned wide_blocks = blocks_for(floats / 4, size_t{threads} * loads);
    const size_t narrow_ballast = ballast_for(narrow, gpu, threads);
    const size_t wide_ballast = ballast_for(wide, gpu, threads);
    const Times times = bench.check_and_time(
        {{"narrow_full", copy_with<float, 1>(in, out, narrow_blocks, threads)},
         {"narrow_quarter", copy_with<float, 1>(in, out, narrow_blocks, threads, narrow_ballast)},
         {"wide_full", copy_with<float4, loads>(in, out, wide_blocks, threads)},
         {"wide_quarter", copy_with<float4, loads>(in, out, wide_blocks, threads, wide_ballast)},
         {"cudaMemcpy", device_copy(in.data(), out.data(), floats)}},
        must_match(out, in));

    const std::map<std::string, double> occupancies = {
        {"narrow_full", resources_of(narrow, gpu, threads).occupancy},
        {"narrow_quarter", resources_of(narrow, gpu, threads, narrow_ballast).occupancy},
        {"wide_full", resources_of(wide, gpu, threads).occupancy},
        {"wide_quarter", resources_of(wide, gpu, threads, wide_ballast).occupancy},
    };
    for (const auto& [name, time] : times) {
        Row& row = bench.row(name).time(time).bandwidth(2.0 * static_cast<double>(in.bytes()));
        if (occupancies.count(name) != 0) row.add("occupancy", occupancies.at(name));
    }
    bench.summary("low_occupancy", occupancies.at("wide_quarter"));
    bench.claim("At an occupancy of 25% or less, a copy keeps up with cudaMemcpy", "vs_peer",
                times.ratio("cudaMemcpy", "wide_quarter"), at_least(0.9));
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"occupancy", "How many warps does an SM need to stay busy?",
                "groups of four floats to copy"};
    usage.experiments = {
        {"limits", "How many blocks fit on an SM?"},
        {"arithmetic", "How many warps does it take to hide the latency of arithmetic?"},
        {"copy", "How much must be in flight to hide the latency of memory?"},
        {"peer", "Can a copy keep up with cudaMemcpy on a mostly empty SM?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    // Whole float4s. The size for --check ends part of the way through a batch.
    const size_t floats = 4 * bench.size(1 << 26, 2502, 2 * sizeof(float4));

    if (bench.wants("limits")) find_the_limits(bench);
    if (bench.wants("arithmetic")) hide_arithmetic_latency(bench);
    if (bench.wants("copy")) hide_memory_latency(bench, floats);
    if (bench.wants("peer")) race_cuda_memcpy(bench, floats);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
