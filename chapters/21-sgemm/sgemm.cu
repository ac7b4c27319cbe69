// Matrix multiplication: how close to cuBLAS can plain CUDA C++ come?
//
// Read in this order:
//   sgemm_matrix.cuh    a matrix, and loads and stores that are safe past its edges
//   sgemm_kernels.cuh   the ten steps, from the obvious kernel to a fast one
//   sgemm_tiles.cuh     the parts that steps 4 to 10 are made of; read it beside them
//   sgemm_steps.cuh     each step's tile and block, and its launch
//   sgemm_stream_k.cuh  a kernel whose blocks share tiles, for sizes that would leave SMs idle
//   sgemm_any_size.cuh  the rule that chooses between it and step 10
//   sgemm.cu            four experiments, and main (this file)
//   sgemm_sizes.cuh     how large a product this GPU can take; skip it on a first reading
//
// What to expect: every step does the same multiply-adds, and only feeds them better. Coalescing
// and sums in registers each gain several times. The other steps gain less, and the last comes near
// cuBLAS. It falls far behind when its tiles leave SMs idle, and sharing tiles cures that.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-sgemm/sgemm.cu -o sgemm -lcublas
//   ./sgemm --only ladder    one experiment; --list names them all
//   scripts/emulate sgemm    with no GPU: counts each step's sectors and wavefronts

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "common/bench.cuh"
#include "common/cublas.cuh"
#include "common/product_bench.cuh"
#include "common/sweep_score.hpp"
#include "sgemm_any_size.cuh"
#include "sgemm_sizes.cuh"
#include "sgemm_steps.cuh"

using namespace measured;
using namespace sgemm;

namespace {

constexpr const char* last_step = "early_fetch";

//! [peer]
// cuBLAS stores matrices column after column, so it sees each of ours as its transpose.
// The transpose of A B is the transpose of B times that of A: just pass B first.
void multiply_with(const Cublas& cublas, Input a, Input b, Output c) {
    const float alpha = 1, beta = 0;
    check_cublas(
        cublasSgemm(cublas.handle(), CUBLAS_OP_N, CUBLAS_OP_N, c.columns, c.rows, a.columns, &alpha,
                    b.data, b.columns, a.data, a.columns, &beta, c.data, c.columns),
        "cublasSgemm");
}
//! [peer]

// Every experiment is made of races. In one, some of our steps and cuBLAS multiply the same random
// matrices, and so does `any_size` if it is given. Each is checked against sums in double
// precision, and then they are timed in turn.
Times race(Bench& bench, const Cublas& cublas, const std::string& name,
           const std::vector<Step>& steps, RandomProduct<float>& product,
           AnySize* any_size = nullptr) {
    const auto [m, n, k] = product.shape;
    const Input a{product.a.data(), m, k}, b{product.b.data(), k, n};
    const Output c{product.c.data(), m, n};
    if (!all_aligned(a, b, c)) {
        bench.note("In '" + name + "', rows are not aligned to 16 bytes, so the " +
                   "kernels take their general path, one float at a time.");
    }
    std::vector<Contender> contenders;
    contenders.reserve(steps.size() + 2);
    for (const Step& step : steps) contenders.push_back({step.name, [&] { step.launch(a, b, c); }});
    if (any_size != nullptr) {
        contenders.push_back({"any_size", [&] { any_size->multiply(a, b, c); }});
    }
    contenders.push_back({"cublas", [&] { multiply_with(cublas, a, b, c); }});

    TimingPlan plan = bench.plan();
    plan.warmups = 1;
    plan.budget_ms /= 4;  // There are many races, and long kernels vary little.
    return bench.check_and_time(contenders, product.must_be_right(), name + "_*", plan);
}

// Experiment 1: what does each step of the ladder gain?
//
// Every launch has a block for each tile of C. In steps 1 to 3 a tile is 32 by 32, and a thread
// computes one element. From step 4 a tile is 128 by 128, and a thread computes a patch of it.
// Predict: step 3 makes 32 times fewer loads from global memory than step 2. Count the loads from
// shared memory that take their place. How much faster can it be?
void climb_the_ladder(Bench& bench, const Cublas& cublas, int n) {
    bench.begin("ladder", "Square matrices with a side of " + std::to_string(n));
    const std::vector<Step> steps = steps_that_end_soon(bench, n);
    RandomProduct<float> product({n, n, n});
    const Times times = race(bench, cublas, "ladder", steps, product);

    const double tflop = tflop_in(product.shape);
    for (const auto& [name, time] : times) {
        bench.row(name)
            .time(time)
            .rate("tflop_per_s", tflop)
            .add("vs_cublas", times.ratio("cublas", name));
    }
    bench.summary("side", n);
    // Each step's speedup is over the step before it.
    for (size_t i = 1; i < steps.size(); ++i) {
        bench.summary(steps[i].name + "_speedup", times.ratio(steps[i - 1].name, steps[i].name));
    }
    bench.summary("total_speedup", times.ratio(steps[0].name, last_step));
    const double peak = bench.gpu.peak_fp32_tflop_per_s(bench.gpu.max_clock_mhz);
    bench.summary("fp32_peak_tflop_per_s", peak);
    bench.summary("fraction_of_peak", 1e3 * tflop / times.ms(last_step) / peak);
    bench.summary("tolerance_used", product.tolerance_used);

    // The early steps and cuBLAS can fill the GPU with small tiles. Large ones cannot be expected
    // to keep up, if they leave more than a quarter of it idle.
    const Premise fills_the_gpu =
        bench.premise("At this size, the tiles leave too many SMs idle", "useful_share",
                      useful_share(bench.gpu, n, n), at_least(0.75));
    if (times.has("naive")) {
        bench.claim("Coalescing pays several times", "coalesced_speedup", at_least(2));
    }
    if (times.has("shared_tiles")) {
        bench.claim("Sums in registers beat a sum for each thread", "register_tiles_speedup",
                    at_least(1.5), fills_the_gpu);
    }
    bench.claim("Vector loads do no harm", "vector_loads_speedup", at_least(0.97));
    bench.claim("Double buffering does no harm", "double_buffered_speedup", at_least(0.97));
    bench.claim("The last step comes near cuBLAS", "vs_peer", times.ratio("cublas", last_step),
                at_least(0.75), fills_the_gpu);
}

// Experiment 2: why is a slightly larger product sometimes much slower?
//
// The side grows by one tile at a time, so the tiles fill the last round more and more, and then
// spill into a new one. Step 10 runs beside the rule, which shares tiles where many SMs would idle.
// Predict: at which sides does the number of tiles just pass a multiple of your GPU's SMs?
void count_the_waves(Bench& bench, const Cublas& cublas) {
    bench.begin("waves", "Sides that grow by one tile at a time", "side");
    AnySize any_size(bench.gpu);
    const int first = bench.pick(1024, 1024, 132), last = bench.pick(3072, 1536, 132);
    std::vector<double> over_share;
    for (int n = first; n <= last; n += LargePatch::rows) {
        RandomProduct<float> product({n, n, n});
        const Times times =
            race(bench, cublas, name_at("waves", n), {step_named(last_step)}, product, &any_size);
        const double share = useful_share(bench.gpu, n, n);
        for (const auto& [name, time] : times) {
            bench.row(name, n)
                .add("useful_share", share)
                .time(time)
                .rate("tflop_per_s", tflop_in(product.shape));
        }
        over_share.push_back(tflop_in(product.shape) / times.ms(last_step) / share);
    }
    const auto [least, most] = std::minmax_element(over_share.begin(), over_share.end());
    bench.claim("Step 10's speed follows the share of the SMs that its tiles fill",
                "speed_over_share_range", *most / *least, at_most(1.5));
}

// Experiment 3: is the best tile the same at every size?
//
// The last kernel runs twice, with tiles of 128 by 128 and of 64 by 64. The small tiles use each
// value half as often, but they make four times as many blocks. The rule runs too.
// Predict: count the tiles at a side of 1024, and the SMs of your GPU. Which tile wins there?
void sweep_sizes(Bench& bench, const Cublas& cublas) {
    bench.begin("sizes", "Square matrices of other sizes", "side");
    const std::vector<int> usual = {512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192};
    const int largest = std::min(largest_side(bench.gpu), bench.options.quick ? 1024 : 8192);
    AnySize any_size(bench.gpu);
    std::vector<double> vs_peer;
    for (const int n : bench.pick(usual, usual, {36})) {
        std::vector<Step> steps = {step_named(last_step), small_tiles()};
        if (n > largest || !ends_soon(bench.gpu, steps[0], n)) {
            bench.note("Sides of " + std::to_string(n) +
                       " and more are left out, to save time or memory.");
            break;
        }
        // Two earlier steps run beside them, for as long as they are quick enough.
        if (n <= 2048) steps.push_back(step_named("shared_tiles"));
        if (n <= 4096) steps.push_back(step_named("register_tiles"));
        RandomProduct<float> product({n, n, n});
        const Times times = race(bench, cublas, name_at("side", n), steps, product, &any_size);
        vs_peer.push_back(times.ratio("cublas", "any_size"));
        for (const auto& [name, time] : times) {
            bench.row(name, n)
                .time(time)
                .rate("tflop_per_s", tflop_in(product.shape))
                .add("vs_cublas", times.ratio("cublas", name));
        }
    }
    summarize_sweep(bench, vs_peer);
    bench.claim("Over all sizes, the rule comes near cuBLAS", "vs_peer_mean", at_least(0.75));
    bench.claim("At no size is it far behind", "vs_peer_worst", at_least(0.6));
}

// Experiment 4: which shapes suit the last kernel, and which do not?
//
// The grid follows from m and n alone, and each block walks the whole of k.
// Predict: one of these five is far worse for us than for cuBLAS. Which, and why?
void try_other_shapes(Bench& bench, const Cublas& cublas) {
    bench.begin("shapes", "The last step, small tiles and cuBLAS on other shapes");
    const int n = bench.pick(largest_side(bench.gpu) < 8192 ? 1024 : 4096, 1024, 16);
    const int narrow = bench.pick(256, 256, 4);
    const std::vector<std::pair<std::string, ProductShape>> shapes = {
        {"tall", {2 * n, n / 2, n}},        // The work of a square, in another shape.
        {"odd", {n - 1, n - 1, n - 1}},     // Rows that are not aligned for a float4.
        {"over", {n + 4, n + 4, n + 4}},    // Just over a round size.
        {"shallow", {n, n, 64}},            // A large C, of short sums.
        {"deep", {narrow, narrow, 4 * n}},  // A small C, of long sums.
    };
    AnySize any_size(bench.gpu);
    for (const auto& [name, shape] : shapes) {
        RandomProduct<float> product(shape);
        const Times times =
            race(bench, cublas, name, {step_named(last_step), small_tiles()}, product, &any_size);
        const double tflop = tflop_in(shape);
        bench.row(name)
            .add("m", shape.m)
            .add("n", shape.n)
            .add("k", shape.k)
            .time(times.at(last_step))
            .add("tflop_per_s", 1e3 * tflop / times.ms(last_step))
            .add("small_tflop_per_s", 1e3 * tflop / times.ms("small_tiles"))
            .add("any_tflop_per_s", 1e3 * tflop / times.ms("any_size"))
            .add("cublas_tflop_per_s", 1e3 * tflop / times.ms("cublas"));
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"sgemm", "How close to cuBLAS can a matrix product in plain CUDA C++ come?",
                "rows and columns of the ladder's matrices", 1, 8192};
    usage.experiments = {
        {"ladder", "What does each step of the ladder gain?"},
        {"waves", "Why is a slightly larger product sometimes much slower?"},
        {"sizes", "Is the best tile the same at every size?"},
        {"shapes", "Which shapes suit the last kernel, and which do not?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    const Cublas cublas;
    const int n = ladder_side(bench);

    if (bench.wants("ladder")) climb_the_ladder(bench, cublas, n);
    if (bench.wants("waves")) count_the_waves(bench, cublas);
    if (bench.wants("sizes")) sweep_sizes(bench, cublas);
    if (bench.wants("shapes")) try_other_shapes(bench, cublas);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
