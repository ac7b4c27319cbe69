// Tensor cores: how fast is a matrix product in 16 bits, and what does the lost precision cost?
//
// Read in this order:
//   tensor_cores_kernels.cuh   the matrices, the tiles, and the copies that fill them
//   tensor_cores_layouts.cuh   where each number lies in a tile, and which lane holds it
//   tensor_cores_wmma.cuh      steps 1 to 4, with CUDA's own interface to the tensor cores
//   common/mma_ptx.cuh         the instructions beneath that interface
//   tensor_cores_ptx.cuh       which brings them into this chapter
//   tensor_cores_mma.cuh       steps 5 to 9, with those instructions
//   tensor_cores_choice.cuh    the rule that chooses a size of tile
//   tensor_cores_steps.cuh     what each step needs of the GPU, its launch, and the entry point
//   tensor_cores.cu            five experiments, and main (this file)
//   tensor_cores_check.cuh     how each product is checked; skip it on a first reading
//
// What to expect: all nine steps do the same products, and differ only in how they feed the tensor
// cores. Tiles, and ridding them of bank conflicts, gain the most. Steps 4 and 5 can lose speed on
// the way. The last step is far faster than any product in FP32, but rounding the inputs to 16 bits
// leaves only about three digits in fp16, and two in bf16. A small product has too few wide tiles
// for all the SMs, so there a smaller tile is faster.
//
// From step 4 on, it needs a GPU of compute capability 8.0 or later.
//
// From the top of the repository:
// clang-format off
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-tensor_cores/tensor_cores.cu -o tensor_cores -lcublas
// clang-format on
//   ./tensor_cores --only precision    one experiment; --list names them all
//   scripts/emulate tensor_cores       with no GPU: counts the wavefronts of steps 1 to 4

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "common/cublas_product.cuh"
#include "common/product_bench.cuh"
#include "common/sweep_score.hpp"
#include "tensor_cores_check.cuh"
#include "tensor_cores_steps.cuh"

using namespace measured;
using namespace tensor_cores;

namespace {

// The steps that this GPU can run. Below compute capability 8.0, there is none in bf16.
struct Ladder {
    std::vector<Step<fp16>> in_fp16;
    std::vector<Step<bf16>> in_bf16;
};

// The second half of experiment 1: how fast can mma.sync go when nothing has to be fetched?
//
// C has two rows of tiles, and a column of them for each SM, so that every SM gets two blocks.
// Gives the speed in TFLOP/s.
double find_the_limit(Bench& bench) {
    bench.begin("limit", "mma.sync with its operands already in registers");
    const int tile = block_side;
    Factors<bf16> factors(
        {2 * tile, bench.pick(bench.gpu.sm_count, bench.gpu.sm_count, 1) * tile, 16});
    const DeviceBuffer<float> expected = plain_product(factors);
    DeviceBuffer<float> c(expected.size());
    const Step<bf16> step{"mma_only", mma_only};
    const Work launch = [&] { multiply(step, factors, c.data()); };
    // Each repeat may lose the last bit of a sum of 16 terms, none of them above 1.
    bench.check(step.name, launch, must_match(c, expected, {0, repeats * 16 * 0x1p-23}));

    const Timing time = bench.time_alone(launch);
    const double tflop = repeats * tflop_in(factors.shape);
    const double limit = 1e3 * tflop / time.median_ms;
    bench.row(step.name).time(time).rate("tflop_per_s", tflop);
    bench.summary("mma_limit_tflop_per_s", limit);
    return limit;
}

// The share of the SMs' time that goes to elements of a C of side n. The tiles are dealt out in
// rounds, and in the last round some SMs may get none.
double useful_share(const Device& gpu, const Step<bf16>& step, int n) {
    const auto rounds = static_cast<double>(rounds_of(step, n, n, gpu.sm_count));
    return 1.0 * n / step.height * n / step.width / (rounds * gpu.sm_count);
}

// Experiment 1: what does each step of the ladder gain, and where is the limit?
//
// Every launch has a block for each tile of C. In step 1 a tile is 32 by 32, which is one square
// for each of four warps. From step 2 a warp takes 64 by 64, so that it uses each square 4 times.
// Predict: step 2 reads 8 rows of a tile at once, and they lie 128 or 256 bytes apart. How many
// wavefronts does that take? How much can step 3 gain by padding the rows?
void climb_the_ladder(Bench& bench, const Cublas& cublas, const Ladder& ladder) {
    const ProductShape shape = ladder_shape(bench);
    const int side = shape.m;
    bench.begin("ladder", "The ladder, on a product of " + shape_name(shape));
    const bool has_bf16 = !ladder.in_bf16.empty();
    Factors<float> in_fp32(shape);
    Factors<fp16> in_fp16(shape);
    Factors<bf16> in_bf16(shape);
    DeviceBuffer<float> c(elements_of_c(shape));

    // Each type has its own inputs and its own peer. All of them are then timed in turn.
    std::vector<Contender> all;
    const auto enter = [&](const std::vector<Contender>& more) {
        all.insert(all.end(), more.begin(), more.end());
    };
    enter(checked(bench, {}, cublas, "cublas_fp32", in_fp32, c));
    enter(checked(bench, ladder.in_fp16, cublas, "cublas_fp16", in_fp16, c));
    if (has_bf16) enter(checked(bench, ladder.in_bf16, cublas, "cublas_bf16", in_bf16, c));
    if (in_fp16.need_padding(Reads::whole_squares)) {
        bench.note(
            std::string("The side is no multiple of ") +
            (in_fp16.need_padding(Reads::chunks) ? "8, so every step" : "16, so wmma_direct") +
            " takes the general path: its time includes padding A and B.");
    }
    const Times times = bench.time(all);

    const std::string best = has_bf16 ? ladder.in_bf16.back().name : ladder.in_fp16.back().name;
    const std::string peer = all.back().name;
    for (const auto& [name, time] : times) {
        bench.row(name)
            .time(time)
            .rate("tflop_per_s", tflop_in(shape))
            .add("of_peer", times.ratio(peer, name));
    }
    bench.summary("side", side);
    bench.summary("vs_peer", times.ratio(peer, best));

    // NVIDIA's own kernels show what this GPU's tensor cores are worth. A GTX 16 card has none.
    const Premise has_fast_cores =
        bench.premise("Even cuBLAS gains little from 16 bits on this GPU", "cublas_16_bit_speedup",
                      times.ratio("cublas_fp32", peer), at_least(2));
    bench.claim("Tensor cores beat the best product in FP32", "vs_fp32",
                times.ratio("cublas_fp32", best), at_least(1.5), has_fast_cores);

    // Slow tensor cores are easy to feed. Once a step has nearly the speed of cuBLAS, feeding them
    // better cannot gain much. So the step must take at least `room` times as long as cuBLAS.
    const auto has_room = [&](const std::string& step, const std::string& its_peer, double room) {
        return bench.premise(step + " is already near the speed of cuBLAS", step + "_over_cublas",
                             times.ratio(step, its_peer), at_least(room));
    };
    bench.claim("Tiles in shared memory beat loading squares from global memory", "tiling_speedup",
                times.ratio("wmma_direct", "wmma_tiled"), at_least(1.2),
                has_room("wmma_direct", "cublas_fp16", 1.5));
    bench.claim("Padding the tiles' rows speeds up WMMA", "padding_speedup",
                times.ratio("wmma_tiled", "wmma_padded"), at_least(1.1),
                has_room("wmma_tiled", "cublas_fp16", 1.3));
    if (!has_bf16) return;

    bench.summary("bf16_speedup", times.ratio("wmma_padded", "wmma_bf16"));
    bench.claim("A swizzle speeds up ldmatrix", "swizzle_speedup",
                times.ratio("mma_sync", "swizzled"), at_least(1.1),
                has_room("mma_sync", "cublas_bf16", 1.3));
    bench.summary("stage_depth", stage_depth_for(bench.gpu.shared_per_sm));
    bench.claim("Copying ahead beats copying and then computing", "pipeline_speedup",
                times.ratio("swizzled", "pipelined"), at_least(1.05),
                has_room("swizzled", "cublas_bf16", 1.2));
    bench.summary("interleaving_speedup", times.ratio("pipelined", "interleaved"));
    if (times.has("wide_tiles")) {
        bench.summary("widening_speedup", times.ratio("interleaved", "wide_tiles"));
    }

    // cuBLAS may have a faster instruction than mma.sync, and tiles that suit the SMs better.
    // `ceiling` is the speed that our tiles would have if they never waited for data. A real kernel
    // does wait, so the premise asks more of the ceiling than the claim asks of the last step.
    const double ceiling =
        find_the_limit(bench) * useful_share(bench.gpu, ladder.in_bf16.back(), side);
    const double peer_speed = 1e3 * tflop_in(shape) / times.ms(peer);
    const Premise is_in_reach =
        bench.premise("Here, mma.sync with these tiles is far behind cuBLAS even with no loads",
                      "ceiling_vs_peer", ceiling / peer_speed, at_least(0.75));
    bench.claim("The last step has at least 0.6 of cuBLAS's speed", "vs_peer", at_least(0.6),
                is_in_reach);
}

// What the entry point takes for a product, under one name whichever step that is.
template <typename In>
Step<In> chosen_for(ProductShape shape, const Device& gpu) {
    Step<In> step = step_for<In>(shape, gpu);
    step.name = "chosen";
    return step;
}

// Experiment 2: is the widest tile the best at every size?
//
// A tile of 128 by 256 copies a quarter less for each product than one of 128 by 128, but makes
// half as many blocks. Beside the `fixed` steps runs the one that step_for chooses for each size.
// Predict: count both kinds of tile at a side of 1024, and the SMs of your GPU. Which wins there?
template <typename In>
void sweep_sizes(Bench& bench, const Cublas& cublas, const std::vector<Step<In>>& fixed) {
    bench.begin("sizes", "Square products of each size", "side");
    const std::vector<int> usual = {512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192};
    const int largest = std::min(largest_side(bench.gpu), bench.options.quick ? 2048 : 8192);
    std::vector<double> vs_peer;
    double peer_best = 0;  // In TFLOP/s.
    for (const int side : bench.pick(usual, usual, {72})) {
        if (side > largest) {
            bench.note("The sweep stops below a side of " + std::to_string(side) + ".");
            break;
        }
        Factors<In> factors({side, side, side});
        DeviceBuffer<float> c(elements_of_c(factors.shape));
        std::vector<Step<In>> steps = fixed;
        steps.push_back(chosen_for<In>(factors.shape, bench.gpu));
        const Times times =
            bench.time(checked(bench, steps, cublas, "cublas", factors, c, "sizes_*"));
        for (const auto& [name, time] : times) {
            Row& row = bench.row(name, side)
                           .time(time)
                           .rate("tflop_per_s", tflop_in(factors.shape))
                           .add("of_peer", times.ratio("cublas", name));
            if (name != "chosen") continue;
            row.add("tile_rows", steps.back().height).add("tile_columns", steps.back().width);
        }
        vs_peer.push_back(times.ratio("cublas", "chosen"));
        peer_best = std::max(peer_best, 1e3 * tflop_in(factors.shape) / times.ms("cublas"));
    }
    if (vs_peer.empty()) return;
    summarize_sweep(bench, vs_peer);

    // With no tensor cores, an SM does at most 256 operations in a cycle. An H100's does up to
    // 4096, and a peer that does more has left mma.sync far behind.
    const Premise is_comparable = bench.premise(
        "cuBLAS's speed shows no tensor cores, or far faster ones than mma.sync can drive",
        "cublas_flop_per_sm_cycle", 1e6 * peer_best / bench.gpu.sm_count / bench.gpu.max_clock_mhz,
        between(256, 4096));
    // The bounds leave room for a T4, which has only step 3.
    bench.claim("Over all the sizes, the chosen tiles have 0.4 of cuBLAS's speed or more",
                "vs_peer_mean", at_least(0.4), is_comparable);
    bench.claim("At no size do they have less than a quarter of it", "vs_peer_worst",
                at_least(0.25), is_comparable);
}

// Experiment 3: which shapes suit the chosen tiles, and which do not?
//
// The grid follows from m and n alone, and each block walks the whole of k.
// Predict: one of these five is far worse for us than for cuBLAS. Which, and why?
template <typename In>
void try_awkward_shapes(Bench& bench, const Cublas& cublas) {
    bench.begin("shapes", "Other shapes, as M x N x K, each with its chosen tile");
    const int n = bench.pick(4096, 1024, 64);
    const std::vector<ProductShape> shapes = {
        {n - 24, n - 24, n - 24},  // Aligned rows, but no whole number of tiles.
        {n + 1, n + 1, n + 1},     // Rows that are not aligned for a chunk.
        {2 * n, n / 4, n},         // A tall C.
        {n, n, n / 16},            // A large C, of short sums.
        {n / 16, n / 16, 4 * n},   // A small C, of long sums.
    };
    for (const ProductShape shape : shapes) {
        Factors<In> factors(shape);
        DeviceBuffer<float> c(elements_of_c(shape));
        const Step<In> best = chosen_for<In>(shape, bench.gpu);
        const Times times =
            bench.time(checked(bench, {best}, cublas, "cublas", factors, c, "shapes_*"));
        bench.row(shape_name(shape))
            .time(times.at(best.name))
            .rate("tflop_per_s", tflop_in(shape))
            .add("cublas_tflop_per_s", 1e3 * tflop_in(shape) / times.ms("cublas"))
            .add("of_peer", times.ratio("cublas", best.name));
        if (factors.need_padding(best.reads)) {
            bench.note(shape_name(shape) +
                       " takes the general path, since its rows are no multiple of 16 bytes. Its "
                       "time includes padding A and B.");
        }
    }
}

template <typename T>
DeviceBuffer<T> rounded(const std::vector<float>& values) {
    return DeviceBuffer<T>(std::vector<T>(values.begin(), values.end()));
}

// A product of FP32 matrices, and its exact value. A's numbers lie between -scale and scale.
class Trial {
public:
    Trial(int terms, float scale)
        : shape_{64, 64, terms},
          a_(random_matrix<float>(shape_.m, terms, 1).to_host()),
          b_(random_matrix<float>(terms, shape_.n, 2).to_host()) {
        for (float& value : a_) value *= scale;
    }

    // Rounds the inputs to In, multiplies them, and compares with the product of the originals.
    template <typename In, typename Sum>
    double error_of(const Step<In, Sum>& step) const {
        Factors<In> factors(shape_, rounded<In>(a_), rounded<In>(b_));
        DeviceBuffer<Sum> c(elements_of_c(shape_));
        multiply(step, factors, c.data());
        return error_in(c);
    }

    // The same in FP32, where only the sums are rounded.
    double error_of(const Cublas& cublas) const {
        const DeviceBuffer<float> a(a_), b(b_);
        DeviceBuffer<float> c(elements_of_c(shape_));
        cublas_product(cublas, a.data(), b.data(), c.data(), shape_);
        return error_in(c);
    }

private:
    template <typename Sum>
    double error_in(const DeviceBuffer<Sum>& c) const {
        CUDA_CHECK_KERNEL();
        return ProductCheck(rounded<float>(a_), rounded<float>(b_), shape_)
            .compare(c)
            .relative_error;
    }

    ProductShape shape_;
    std::vector<float> a_, b_;
};

// Experiment 4: how much error do the short numbers bring?
//
// No time is taken, so step 1 and a C of 64 by 64 will do. Only the length of the sums changes.
// Predict: fp16 has 11 significant bits, and bf16 has 8. How large is the error of each? Does it
// grow with the number of terms? What if the sums are kept in fp16 too?
void measure_precision(Bench& bench, const Cublas& cublas) {
    bench.begin("precision", "The error of a product, relative to its elements", "terms");
    const auto with_fp16 = direct_step<fp16>("fp16");
    const auto with_fp16_sums = direct_step<fp16, fp16>("fp16_sums");
    const auto with_bf16 = direct_step<bf16>("bf16");
    const bool has_bf16 = can_run(bench, with_bf16);
    check_roughly(bench, with_fp16);
    check_roughly(bench, with_fp16_sums);
    if (has_bf16) check_roughly(bench, with_bf16);
    const bool has_cublas =
        !bench.options.check;  // --check may be on the emulator, which has none.

    std::map<std::string, double> errors;
    const std::vector<int> usual = {16, 64, 256, 1024, 4096, 16384};
    for (const int terms : bench.pick(usual, usual, {19})) {
        const Trial trial(terms, 1);
        if (has_cublas) errors["fp32"] = trial.error_of(cublas);
        errors["fp16"] = trial.error_of(with_fp16);
        errors["fp16_sums"] = trial.error_of(with_fp16_sums);
        if (has_bf16) errors["bf16"] = trial.error_of(with_bf16);
        for (const auto& [name, error] : errors) bench.row(name, terms).add("error", error);
    }
    // `errors` now holds those of the longest sums.
    bench.claim("Rounding the inputs to fp16 costs far more than summing in FP32 does",
                "fp16_over_fp32_error", errors["fp16"] / errors["fp32"], at_least(30));
    bench.claim("Long sums in fp16 lose much more again", "fp16_sums_over_fp16_error",
                errors["fp16_sums"] / errors["fp16"], at_least(5));
    if (has_bf16) {
        bench.claim("Three bits fewer give bf16 about 8 times the error of fp16",
                    "bf16_over_fp16_error", errors["bf16"] / errors["fp16"], between(6, 10));
    }
}

// Experiment 5: if fp16 is the more precise, why use bf16?
//
// The launches are those of experiment 4. A is scaled by a power of 2, which changes its exponents
// and none of its digits.
// Predict: fp16 has 5 bits of exponent, and bf16 has 8. At which scales does fp16 fail, and how?
void measure_range(Bench& bench) {
    bench.begin("range", "The error with 256 terms, when A is scaled by a power of 2", "power");
    const auto with_fp16 = direct_step<fp16>("fp16");
    const auto with_bf16 = direct_step<bf16>("bf16");
    const bool has_bf16 = obstacle_to(with_bf16, bench.gpu).empty();
    check_roughly(bench, with_fp16);
    if (has_bf16) check_roughly(bench, with_bf16);

    for (int power = bench.pick(-28, -28, 24); power <= 24; power += 4) {
        const Trial trial(256, std::ldexp(1.0f, power));
        const double error = trial.error_of(with_fp16);
        Row& row = bench.row("fp16", power).add("overflowed", std::isinf(error) ? 1 : 0);
        if (!std::isinf(error)) row.add("error", error);
        if (has_bf16) bench.row("bf16", power).add("error", trial.error_of(with_bf16));
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"tensor_cores", "How fast is a matrix product in 16 bits, and at what cost?",
                "rows and columns of each matrix in the ladder", 1, 8192};
    usage.experiments = {
        {"ladder", "What does each step of the ladder gain, and where is the limit?"},
        {"sizes", "Is the widest tile the best at every size?"},
        {"shapes", "Which shapes suit the chosen tiles, and which do not?"},
        {"precision", "How much error do the short numbers bring?"},
        {"range", "If fp16 is the more precise, why use bf16?"},
    };
    Bench bench(parse_options(argc, argv, usage));
    const Cublas cublas;
    const Ladder ladder{runnable(bench, fp16_steps()),
                        runnable(bench, bf16_steps(stage_depth_for(bench.gpu.shared_per_sm)))};

    if (bench.wants("ladder")) climb_the_ladder(bench, cublas, ladder);
    if (ladder.in_bf16.empty()) {
        if (bench.wants("sizes")) sweep_sizes<fp16>(bench, cublas, {});
        if (bench.wants("shapes")) try_awkward_shapes<fp16>(bench, cublas);
    } else {
        const auto three = named(ladder.in_bf16, {"wmma_bf16", "interleaved", "wide_tiles"});
        if (bench.wants("sizes")) sweep_sizes(bench, cublas, three);
        if (bench.wants("shapes")) try_awkward_shapes<bf16>(bench, cublas);
    }
    if (bench.wants("precision")) measure_precision(bench, cublas);
    if (bench.wants("range")) measure_range(bench);
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
