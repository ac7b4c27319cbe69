// Matrix multiplication on Hopper: what does it take to keep up with cuBLAS?
//
// Read in this order:
//   hopper_gemm_ptx.cuh        Hopper's instructions, each behind a name; look them up as you go
//   common/hopper_ptx.cuh      more of them, which the attention chapter uses too
//   hopper_gemm_tiles.cuh      how a stage is filled and multiplied, and how the results leave
//   hopper_gemm_schedule.cuh   which block takes which tile, and which stage comes next
//   hopper_gemm_ring.cuh       the ring of stages, between one producer and its consumers
//   hopper_gemm_ladder.cuh     the eight steps, from the first wgmma to a kernel as fast as cuBLAS
//   hopper_gemm_single.cuh     a kernel for small products, with a single tile for each block
//   hopper_gemm_choice.cuh     the rule that chooses a size of tile
//   hopper_gemm_launch.cuh     the tensor maps, each step's launch, and the entry point
//   hopper_gemm.cu             five experiments, and main (this file)
//   hopper_gemm_padding.cuh    the copy for matrices whose rows the TMA cannot take
//   hopper_gemm_sizes.cuh      how large a product this GPU can take; skip it on a first reading
//
// What to expect: every step does the same arithmetic with the same instruction. Each after the
// first removes one reason for the tensor cores to wait. The last is level with cuBLAS where its
// tiles divide evenly among the SMs, and mostly behind it elsewhere. Choosing the size of the tile
// for each product closes most of that gap.
//
// This program needs a GPU of compute capability 9.0: an H100, H200 or GH200.
//
// From the top of the repository:
// clang-format off
//   nvcc -std=c++17 -O3 -gencode arch=compute_90a,code=sm_90a -I. chapters/*-hopper_gemm/hopper_gemm.cu -o hopper_gemm -lcublas
// clang-format on
//   ./hopper_gemm --only ladder    one experiment; --list names them all

#include <cstddef>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "common/cublas_product.cuh"
#include "common/product_bench.cuh"
#include "common/sweep_score.hpp"
#include "hopper_gemm_launch.cuh"
#include "hopper_gemm_sizes.cuh"

using namespace hopper_gemm;
using namespace measured;

namespace {

// An SM's four tensor cores finish 2048 multiply-adds of bf16 in a cycle.
constexpr double flop_per_sm_cycle = 4096;

using Problem = RandomProduct<bf16>;

bool is_aligned(const Problem& p) {
    return suits_tma(p.a.data(), p.b.data(), p.c.data(), p.shape);
}

__global__ void spin(long long cycles) {
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
}

// Every experiment is made of races. In one, some of our steps and cuBLAS multiply the same random
// matrices. Each is checked against sums in double precision, and then they are timed in turn.
Times race(Bench& bench, const Cublas& cublas, const std::string& name,
           const std::vector<Step>& steps, Problem& p, TimingPlan plan) {
    const bf16* a = p.a.data();
    const bf16* b = p.b.data();
    bf16* c = p.c.data();
    std::vector<Contender> contenders;
    contenders.reserve(steps.size() + 1);
    for (const Step& step : steps)
        contenders.push_back({step.name, prepare(step, a, b, c, p.shape)});
    contenders.push_back({"cublas", [&] { cublas_product(cublas, a, b, c, p.shape); }});

    // A small product is over before the host has queued the next, and the wait would count
    // against cuBLAS, whose calls take longer. So keep the GPU busy while the host gets ahead.
    if (tflop_in(p.shape) < 0.03) plan.before_each = [] { spin<<<1, 1>>>(60000); };
    return bench.check_and_time(contenders, p.must_be_right(), name + "_*", plan);
}

// The plan for an experiment of many races.
TimingPlan short_plan(const Bench& bench) {
    TimingPlan plan = bench.plan();
    plan.budget_ms /= 10;
    return plan;
}

void add_speed(Row& row, const Times& times, const std::string& name, ProductShape shape) {
    row.time(times.at(name))
        .rate("tflop_per_s", tflop_in(shape))
        .add("vs_cublas", times.ratio("cublas", name));
}

// How well the last kernel's tiles divide among this GPU's clusters, with one block on each SM.
double useful_share_on(const Device& gpu, ProductShape shape) {
    const Step last = ladder().back();
    return useful_share(schedule_of(last, shape), gpu.sm_count / last.blocks);
}

// Experiment 1: what does each step of the ladder gain?
//
// Steps 1 to 4 launch a block for each tile of C. From step 5 there is one block for each SM, and
// it takes tile after tile. Two warpgroups multiply, and from step 3 a third holds the producer.
// Predict: an SM's tensor cores do 2048 multiply-adds in a cycle. With a tile of 128 by 128, how
// many bytes must reach the SM in each cycle to keep them busy? And with 128 by 256?
void climb_the_ladder(Bench& bench, const Cublas& cublas, Problem& p) {
    bench.begin("ladder", "The ladder, at " + shape_name(p.shape));
    if (!is_aligned(p)) {
        bench.note(
            "The TMA needs rows that are a multiple of 16 bytes. These are not, so every "
            "step takes the general path, and its time includes the padded copies.");
    }
    const std::vector<Step> steps = ladder();
    const Times times = race(bench, cublas, "step", steps, p, bench.plan());
    for (const auto& [name, time] : times) add_speed(bench.row(name), times, name, p.shape);

    // Each step's gain is over the step before it.
    for (std::size_t i = 1; i < steps.size(); ++i) {
        bench.summary(steps[i].name + "_gain", times.ratio(steps[i - 1].name, steps[i].name));
    }
    bench.claim("The TMA feeds the tensor cores better than the threads do", "tma_gain",
                at_least(1.1));
    bench.claim("The same wgmma runs much faster once it never has to wait", "ladder_gain",
                times.ratio("wgmma", "overlapped"), at_least(1.5));
}

// Experiment 2: is the last kernel as fast as cuBLAS, even in a long run?
//
// Only those two are launched, since slower kernels in between would let the GPU rest.
// Predict: in a long run, the card lowers its clock to hold its power down. What happens to the
// two speeds, and what to their ratio?
void duel(Bench& bench, const Cublas& cublas, Problem& p) {
    const auto run = [&](const std::string& table, const std::string& title,
                         const TimingPlan& plan) {
        bench.begin(table, title);
        const Times times = race(bench, cublas, table, {ladder().back()}, p, plan);
        for (const auto& [name, time] : times) add_speed(bench.row(name), times, name, p.shape);
        return times.ratio("cublas", "overlapped");
    };
    TimingPlan plan = bench.plan();
    const double vs_peer = run("duel", "The last kernel and cuBLAS, in turn", plan);
    plan.runs *= 50;
    plan.budget_ms *= 2;
    const double sustained = run("sustained", "The same, for 50 times as long", plan);

    // This kernel has one size of tile, and cuBLAS has many. So it can match cuBLAS only where
    // hardly an SM is idle. At a side of 4096 that is true of 132 SMs, and not of the 114 of an
    // H100 PCIe.
    const Premise fills_the_gpu =
        bench.premise("At this size, the tiles do not divide evenly among this GPU's SMs",
                      "useful_share", useful_share_on(bench.gpu, p.shape), at_least(0.95));
    bench.claim("The last kernel is at least as fast as cuBLAS", "vs_peer", vs_peer, at_least(1),
                fills_the_gpu);
    bench.summary("sustained_vs_peer", sustained);
}

// Experiment 3: bands and clusters both save traffic, so do we need both?
//
// The kernel of step 7 runs four ways: with its tiles row by row or in bands, and with its blocks
// alone or in clusters of two.
// Predict: 4992 and 5000 are nearly the same size, but only the rows of 4992 all start on cache
// lines. At which side do clusters help more?
void vary_traffic(Bench& bench, const Cublas& cublas) {
    bench.begin("traffic", "The order of the tiles, with and without clusters", "side");
    std::vector<Step> steps;
    for (const std::string name : {"tma_store", "cluster"}) {
        for (const bool banded : {false, true}) {
            Step step = step_named(name);
            step.band_rows = banded ? band_rows : 0;
            step.name = banded ? "bands" : "rows";
            if (step.blocks > 1) step.name += "_in_clusters";
            steps.push_back(step);
        }
    }
    for (const int side :
         bench.pick<std::vector<int>>({4096, 4992, 5000, 8192}, {4992, 5000}, {264})) {
        if (!fits(bench, {side, side, side})) continue;
        Problem p({side, side, side});
        const Times times = race(bench, cublas, name_at("at", side), steps, p, short_plan(bench));
        for (const auto& [name, time] : times) {
            add_speed(bench.row(name, side), times, name, p.shape);
        }
    }
}

// What the entry point takes for a product, under one name whichever kernel that is.
Step chosen_for(ProductShape shape, const Device& gpu) {
    Step step = step_for(shape, gpu);
    step.name = "chosen";
    return step;
}

// Experiment 4: which sizes suit the last kernel, and what does choosing the tile gain?
//
// It runs as it is, where a cluster of two SMs takes 256 by 256 of C at a time. Beside it runs the
// kernel that step_for chooses for each size.
// Predict: count the rounds of tiles on your GPU at 3072 and at 3584. Which has more TFLOP/s?
void sweep_sizes(Bench& bench, const Cublas& cublas) {
    bench.begin("sizes", "Square products", "side");
    const std::vector<int> usual = {512,  768,  1024, 1536, 2048, 2304, 2560,
                                    3072, 3584, 4096, 5000, 6144, 7000, 8192};
    std::vector<double> vs_peer;
    for (const int side : bench.pick(usual, {512, 1024, 2048, 4096}, {136})) {
        if (!fits(bench, {side, side, side})) continue;
        Problem p({side, side, side});
        const Step chosen = chosen_for(p.shape, bench.gpu);
        const Times times = race(bench, cublas, name_at("side", side), {ladder().back(), chosen}, p,
                                 short_plan(bench));
        for (const auto& [name, time] : times) {
            Row& row = bench.row(name, side);
            add_speed(row, times, name, p.shape);
            if (name == "overlapped") row.add("useful_share", useful_share_on(bench.gpu, p.shape));
            if (name != "chosen") continue;
            row.add("tile_rows", chosen.rows).add("tile_columns", chosen.columns);
        }
        vs_peer.push_back(times.ratio("cublas", "chosen"));
    }
    if (vs_peer.empty()) return;
    summarize_sweep(bench, vs_peer);

    // The bounds leave room for a Hopper with another number of SMs, which our tiles may suit less.
    bench.claim("Over all the sizes, the chosen tiles have 0.9 of cuBLAS's speed or more",
                "vs_peer_mean", at_least(0.9));
    bench.claim("At no size do they have less than 0.75 of it", "vs_peer_worst", at_least(0.75));
}

// Experiment 5: what do rectangles and odd sides cost?
//
// The TMA takes care of the edges, but a row must be a multiple of 8 values long. Other products go
// by way of padded copies, which are timed with them.
// Predict: the last shape has only 128 rows. How many SMs would step 8 keep at useful work?
void try_shapes(Bench& bench, const Cublas& cublas) {
    bench.begin("shapes", "Rectangles and awkward sizes, m x n x k");
    const std::vector<ProductShape> usual = {{1001, 1003, 1005}, {4000, 3000, 2008},
                                             {4095, 4095, 4095}, {8192, 8192, 512},
                                             {2048, 2048, 8192}, {128, 8192, 8192}};
    const std::vector<ProductShape> quick = {usual[0], usual[1]};
    const std::vector<ProductShape> small = {{33, 131, 67}, {65, 264, 56}};
    for (const ProductShape shape : bench.pick(usual, quick, small)) {
        if (!fits(bench, shape)) continue;
        Problem p(shape);
        const std::string name = shape_name(shape);
        const Times times =
            race(bench, cublas, name, {chosen_for(shape, bench.gpu)}, p, short_plan(bench));
        Row& row = bench.row(name);
        add_speed(row, times, "chosen", shape);
        row.add("cublas_tflop_per_s", 1e3 * tflop_in(shape) / times.ms("cublas"));
        if (!is_aligned(p)) {
            bench.note(name +
                       " has rows that are no multiple of 16 bytes, which the TMA cannot take. It "
                       "took the general path.");
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"hopper_gemm", "What does it take to keep up with cuBLAS on Hopper?",
                "rows and columns of the ladder's matrices", 1, 32768};
    usage.experiments = {
        {"ladder", "What does each step of the ladder gain?"},
        {"duel", "Is the last kernel as fast as cuBLAS, even in a long run?"},
        {"traffic", "Bands and clusters both save traffic, so do we need both?"},
        {"sizes", "Which sizes suit the last kernel, and what does choosing the tile gain?"},
        {"shapes", "What do rectangles and odd sides cost?"},
    };
    usage.runs_on_emulator = false;
    const Options options = parse_options(argc, argv, usage);
    require_hopper_at(options.device);
    Bench bench(options);
    const int side = ladder_side(bench);

    //! [peer]
    const Cublas cublas;
    // Otherwise cuBLAS may add partial sums in bf16, which is not the same job.
    check_cublas(
        cublasSetMathMode(cublas.handle(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "cublasSetMathMode");
    //! [peer]

    bench.summary("side", side);
    bench.summary("peak_tflop_per_s",
                  flop_per_sm_cycle * bench.gpu.sm_count * bench.gpu.max_clock_mhz / 1e6);
    if (bench.wants("ladder") || bench.wants("duel")) {
        Problem square({side, side, side});
        if (bench.wants("ladder")) climb_the_ladder(bench, cublas, square);
        if (bench.wants("duel")) duel(bench, cublas, square);
    }
    if (bench.wants("traffic")) vary_traffic(bench, cublas);
    if (bench.wants("sizes")) sweep_sizes(bench, cublas);
    if (bench.wants("shapes")) try_shapes(bench, cublas);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
