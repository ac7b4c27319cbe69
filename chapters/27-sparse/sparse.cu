// Sparse matrices: how do you share out a product whose rows have from five entries to 200,000?
//
// Read in this order:
//   sparse_kernels.cuh    six steps, from a thread for each entry to equal shares for each warp
//   sparse_launches.cuh   what each step prepares, and its launches
//   sparse_matrices.cuh   two grids and a power law
//   sparse_cusparse.cuh   the same product by NVIDIA's library
//   sparse_solver.cuh     conjugate gradients, which is mostly products
//   sparse.cu             five experiments, and main (this file)
//   sparse_check.cuh      how the outputs are checked; skip it on a first reading
//
// What to expect: a thread for each row suits short rows, and a warp long ones. Neither suits a
// matrix that has both. Giving every warp the same number of entries suits them all, and then the
// speed depends on how scattered the columns are.
//
// From the top of the repository:
//   nvcc -std=c++17 -O3 -arch=native -I. chapters/*-sparse/sparse.cu -o sparse -lcusparse
//   ./sparse --only steps        one experiment; --list names them all
//   ./sparse --matrix web.mtx    your own matrix, from a Matrix Market file
//   scripts/emulate sparse       with no GPU: counts each step's sectors, and looks for races

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "common/bench.cuh"
#include "common/matrix_market.cuh"
#include "sparse_check.cuh"
#include "sparse_cusparse.cuh"
#include "sparse_launches.cuh"
#include "sparse_matrices.cuh"
#include "sparse_solver.cuh"

using namespace measured;
using namespace sparse;

namespace {

constexpr double usual_skew = 0.7;
constexpr double most_padding = 1.5;   // ELL is left out if it needs more slots for each entry.
constexpr int most_in_turn = 1 << 20;  // So is a kernel in which one thread would add up more.

// The matrices of a run, by name. Each is made when it is first wanted, since that takes a while.
class Problems {
public:
    // Each grid has about `size` entries, and the power law has 4/7 as many.
    explicit Problems(size_t size) : size_(size) {}
    explicit Problems(const HostMatrix& own) : names{"file"} { made_.try_emplace("file", own); }

    Problem& operator[](const std::string& name) {
        if (made_.count(name) == 0) made_.try_emplace(name, make(name));
        return made_.at(name);
    }

    const std::vector<std::string> names = {"grid7", "grid27", "power_law"};

private:
    HostMatrix make(const std::string& name) const {
        if (name == "power_law") return power_law_matrix(static_cast<int>(size_ / 28), usual_skew);
        const int points = name == "grid7" ? 7 : 27;
        const double side = std::cbrt(static_cast<double>(size_) / points);
        return grid_matrix(static_cast<int>(side + 1e-6), points);
    }

    size_t size_ = 0;
    std::map<std::string, Problem> made_;
};

// What a product in CSR has to move: the three arrays, x and y, once each. Every kernel is credited
// with this many gigabytes, however many it really moves.
double useful_gb(const Matrix& a) {
    return (8.0 * a.entries + 8.0 * a.rows + 4.0 * a.columns) / 1e9;
}

double ell_slots_per_entry(const Matrix& a) {
    return static_cast<double>(a.rows) * a.longest_row() / a.entries;
}

// With a thread for each row, a warp loops as often as its longest row needs. This is the share of
// its lanes' turns in which they have an entry to work on.
double busy_lanes(const Matrix& a) {
    double turns = 0;
    for (int first = 0; first < a.rows; first += lanes) {
        int longest = 0;
        for (int row = first; row < std::min(first + lanes, a.rows); ++row) {
            longest = std::max(longest, a.length(row));
        }
        turns += static_cast<double>(lanes) * longest;
    }
    return a.entries / turns;
}

// The start of experiment 1: the facts that predict each kernel's speed, and what a plan costs.
void describe(Bench& bench, Problems& problems) {
    bench.begin("matrices", "The matrices");
    for (const std::string& name : problems.names) {
        const Matrix& a = problems[name].a;
        const auto plan_ms = [&] {
            const auto start = std::chrono::steady_clock::now();
            const PlanArrays arrays = make_plan(a, usual_rounds * round_size);
            CUDA_CHECK(cudaDeviceSynchronize());
            const auto taken = std::chrono::steady_clock::now() - start;
            return std::chrono::duration<double, std::milli>(taken).count();
        };
        bench.row(name)
            .add("rows", a.rows)
            .add("entries", a.entries)
            .add("longest_row", a.longest_row())
            .add("busy_lanes", busy_lanes(a))
            .add("ell_slots_per_entry", ell_slots_per_entry(a))
            .add("plan_ms", bench.sample(1, plan_ms)[0]);
    }
}

// Steps 1 to 4, except for any that would take too much memory or too long on this matrix.
std::vector<Contender> plain_steps(Bench& bench, Problem& problem, bool other_formats) {
    const Matrix& a = problem.a;
    const float* x = problem.x.data();
    float* y = problem.y.data();
    const int longest = a.longest_row();
    const auto in_time = [&](const std::string& name, int team) {
        if (longest / team <= most_in_turn) return true;
        bench.note(name + " is left out: a row of " + std::to_string(longest) +
                   " entries might keep it running until a display's watchdog stops it.");
        return false;
    };

    std::vector<Contender> steps;
    if (other_formats) steps.push_back({"coo", coo_product(a, x, y)});
    if (in_time("thread_per_row", 1)) steps.push_back({"thread_per_row", thread_product(a, x, y)});
    if (other_formats && ell_slots_per_entry(a) > most_padding) {
        bench.note("ell is left out: it would pad every row to a length of " +
                   std::to_string(longest) + ".");
    } else if (other_formats && in_time("ell", 1)) {
        steps.push_back({"ell", ell_product(a, x, y)});
    }
    if (in_time("four_lanes", 4)) steps.push_back({"four_lanes", team_product<4>(a, x, y)});
    if (in_time("warp_per_row", 32)) steps.push_back({"warp_per_row", team_product<32>(a, x, y)});
    return steps;
}

// cuSPARSE has two algorithms for CSR. The peer is whichever is faster on the matrix at hand.
std::vector<Contender> library_products(const Matrix& a, const float* x, float* y) {
    return {{"cusparse_alg1", cusparse_product(a, x, y, CUSPARSE_SPMV_CSR_ALG1)},
            {"cusparse_alg2", cusparse_product(a, x, y, CUSPARSE_SPMV_CSR_ALG2)}};
}

double vs_cusparse(const Times& times, const std::string& name) {
    return std::min(times.ratio("cusparse_alg1", name), times.ratio("cusparse_alg2", name));
}

// Experiment 1: which way of sharing out the work suits which matrix?
//
// Every step runs on every matrix. A launch has a thread for each entry, or 1, 4 or 32 threads for
// each row, or a warp for each share of the entries.
// Predict: how many lanes have work, when a warp takes a row of 7? And how long does one thread
// need for a row of 200,000, if each entry takes it 100 ns?
Times improve_step_by_step(Bench& bench, const std::string& name, Problem& problem) {
    bench.begin(name, "y = A x, for the matrix '" + name + "'");
    const Matrix& a = problem.a;
    const float* x = problem.x.data();
    float* y = problem.y.data();

    std::vector<Contender> steps = plain_steps(bench, problem, true);
    steps.push_back({"equal_shares", shares_product<usual_rounds, false>(a, x, y)});
    steps.push_back({"streaming", shares_product<usual_rounds, true>(a, x, y)});
    bench.check(steps, problem.must_be_product(), name + "_*");
    const std::vector<Contender> library = library_products(a, x, y);
    bench.check(library, problem.must_be_product_by_library(), name + "_*");
    steps.insert(steps.end(), library.begin(), library.end());

    TimingPlan plan = bench.plan();
    plan.budget_ms /= 3;
    Times times = bench.time(steps, plan);
    for (const auto& [step, time] : times) {
        bench.row(step)
            .time(time)
            .rate("gb_per_s", useful_gb(a))
            .add("vs_cusparse", vs_cusparse(times, step));
    }
    bench.summary(name + "_vs_peer", vs_cusparse(times, "streaming"));
    return times;
}

// The end of experiment 1: what the three matrices show together.
void compare_matrices(Bench& bench, Problems& problems, const std::map<std::string, Times>& times) {
    const Times &grid7 = times.at("grid7"), &power_law = times.at("power_law");
    bench.claim("A warp is too many threads for a row of 7", "short_row_warp_slowdown",
                grid7.ratio("warp_per_row", "thread_per_row"), at_least(1.5));
    if (power_law.has("thread_per_row")) {
        bench.claim("On a power law, equal shares beat a thread for each row", "shares_speedup",
                    power_law.ratio("thread_per_row", "equal_shares"), at_least(1.2));
    }
    bench.summary("streaming_speedup", power_law.ratio("equal_shares", "streaming"));
    bench.summary("grid7_streaming_speedup", grid7.ratio("equal_shares", "streaming"));

    const auto ms_per_entry = [&](const std::string& name) {
        return times.at(name).ms("streaming") / problems[name].a.entries;
    };
    bench.claim("An entry costs more when the columns are scattered", "scatter_slowdown",
                ms_per_entry("power_law") / ms_per_entry("grid27"), at_least(1.2));

    double product = 1, worst = HUGE_VAL;
    for (const auto& [name, own] : times) {
        product *= vs_cusparse(own, "streaming");
        worst = std::min(worst, vs_cusparse(own, "streaming"));
    }
    bench.claim("The last kernel keeps up with cuSPARSE", "vs_peer", std::cbrt(product),
                at_least(0.9));
    bench.claim("It falls far behind on none of the three", "worst_vs_peer", worst, at_least(0.8));
}

// Experiment 2: what happens as the rows grow more unequal?
//
// The numbers of rows and of entries stay about the same, and so do the launches. Only the skew
// changes, which moves entries from the short rows to a few long ones.
// Predict: which kernels slow down, and in what order? Each is as slow as its busiest thread.
void sweep_skew(Bench& bench, int rows) {
    bench.begin("skew", "The same number of entries, in more and more unequal rows", "skew (%)");
    TimingPlan plan = bench.plan();
    plan.budget_ms /= 6;
    std::vector<Times> all;
    for (const int percent : {0, 20, 40, 60, 80}) {
        Problem problem(power_law_matrix(rows, percent / 100.0));
        std::vector<Contender> rivals = plain_steps(bench, problem, false);
        rivals.push_back(
            {"streaming", shares_product(problem.a, problem.x.data(), problem.y.data())});
        all.push_back(bench.check_and_time(rivals, problem.must_be_product(), "skew_*", plan));
        const int longest = problem.a.longest_row();
        for (const auto& [name, time] : all.back()) {
            bench.row(name, percent).add("longest_row", longest).time(time);
        }
    }
    const auto slowdown = [&](const std::string& name) {
        return all.back().ms(name) / all.front().ms(name);
    };
    if (all.back().has("thread_per_row")) {
        bench.claim("Long rows hold up a thread for each row", "skew_thread_slowdown",
                    slowdown("thread_per_row"), at_least(2));
    }
    bench.claim("Equal shares hardly notice the skew", "skew_shares_slowdown",
                slowdown("streaming"), at_most(1.3));
}

// Experiment 3: what does the gather cost, and when do streaming loads help?
//
// Every row has 16 entries in random columns. Only the number of columns changes, and with it the
// size of x: from one that fits in L1 to twice the size of L2. The launches stay the same.
// Predict: where does the time step up? And at which sizes can it matter what L2 throws out first?
void sweep_columns(Bench& bench, int rows) {
    bench.begin("gather", "The same rows, with a larger and larger x", "x (KiB)");
    const auto l2_bytes = static_cast<double>(bench.options.check ? 1 << 16 : bench.gpu.l2_bytes);
    std::vector<double> sizes = {bench.options.check ? 64.0 : 16384.0};
    for (const double part : {1 / 32.0, 0.25, 0.375, 0.5, 0.75, 1.0, 2.0}) {
        sizes.push_back(part * l2_bytes);
    }
    std::vector<Times> all;
    double best_speedup = 0, best_mib = 0;
    HostMatrix matrix = blank_matrix(std::vector<int>(rows, mean_length), 0);
    for (const double bytes : sizes) {
        scatter_entries(matrix, static_cast<int>(bytes / sizeof(float)));
        Problem problem(matrix);
        const float* x = problem.x.data();
        float* y = problem.y.data();
        // Each is timed on its own, so that it finds L2 as its own last run left it.
        Times times;
        for (const auto& [name, launch] :
             {Contender{"equal_shares", shares_product<usual_rounds, false>(problem.a, x, y)},
              Contender{"streaming", shares_product<usual_rounds, true>(problem.a, x, y)}}) {
            bench.check("gather_" + name, launch, problem.must_be_product());
            times.add(name, bench.time_alone(launch));
            bench.row(name, bytes / 1024).time(times.at(name));
        }
        const bool needs_l2 = !all.empty();  // The first x stays in L1.
        if (needs_l2 && times.ratio("equal_shares", "streaming") > best_speedup) {
            best_speedup = times.ratio("equal_shares", "streaming");
            best_mib = bytes / (1 << 20);
        }
        all.push_back(times);
    }
    const auto ms = [&](size_t point) { return all[point].ms("streaming"); };
    bench.summary("x_in_l1_ms", ms(0));
    bench.summary("x_in_l2_ms", ms(2));  // A quarter of L2.
    bench.summary("x_past_l2_ms", ms(all.size() - 1));
    bench.summary("x_in_l2_slowdown", ms(2) / ms(0));
    bench.claim("The same rows take longer when x fits in no cache", "x_past_l2_slowdown",
                ms(all.size() - 1) / ms(0), at_least(2));
    bench.summary("best_streaming_speedup", best_speedup);
    bench.summary("best_streaming_x_mib", best_mib);
}

// Experiment 4: how large should a warp's share be?
//
// A larger share puts more loads in flight, and leaves fewer carries. It also takes more registers,
// so fewer warps fit on an SM.
// Predict: each share leaves one carry, which costs an atomic. At what size does that stop showing?
void sweep_shares(Bench& bench, Problems& problems) {
    bench.begin("shares", "The last kernel, with other sizes of share", "entries in a share");
    for (const std::string& name : problems.names) {
        Problem& problem = problems[name];
        const float* x = problem.x.data();
        float* y = problem.y.data();
        const Times times = bench.check_and_time({{"128", shares_product<1>(problem.a, x, y)},
                                                  {"256", shares_product<2>(problem.a, x, y)},
                                                  {"512", shares_product<4>(problem.a, x, y)},
                                                  {"1024", shares_product<8>(problem.a, x, y)}},
                                                 problem.must_be_product(), "shares_*");
        for (const auto& [size, time] : times) {
            bench.row(name, std::stod(size)).time(time).rate("gb_per_s", useful_gb(problem.a));
        }
    }
}

// Experiment 5: how much of a faster product does a solver get to keep?
//
// Conjugate gradients solves A x = b on the 7-point grid. We made b as A x, so we know the answer.
// Each iteration is one product, and three kernels that only read and write vectors.
// Predict: for each row, the product moves 68 bytes and the other three 44. What is its share?
void solve(Bench& bench, Problem& problem) {
    bench.begin("solve", std::to_string(Solver::iterations) + " iterations of conjugate gradients");
    Solver solver(problem.a.rows, bench.gpu);
    std::vector<Contender> products = library_products(problem.a, solver.p.data(), solver.q.data());
    const Work ours = shares_product(problem.a, solver.p.data(), solver.q.data());
    products.insert(products.begin(), {"streaming", ours});

    std::vector<Contender> solvers;
    solvers.reserve(products.size() + 1);
    for (const Contender& product : products) {
        solvers.push_back(
            {product.name, [&] { solver.solve(product.launch, problem.expected.data()); }});
    }
    solver.q.zero();  // cuSPARSE may multiply what is there by 0, so it must not be NaN.
    bench.check(solvers, must_match(solver.x, problem.x, {0, 1e-3}), "solve_*");
    solvers.push_back({"products_alone", [&] {
                           for (int i = 0; i < Solver::iterations; ++i) ours();
                       }});
    const Times times = bench.time(solvers);
    for (const auto& [name, time] : times) bench.row(name).time(time);
    bench.summary("iterations", Solver::iterations);
    bench.summary("solver_speedup", vs_cusparse(times, "streaming"));
    bench.claim("The product is about three fifths of the solver's time", "product_share",
                times.ratio("products_alone", "streaming"), between(0.45, 0.75));
}

// A reader's own matrix. Each entry takes 8 bytes in CSR, 4 more in COO, and up to 12 in ELL.
HostMatrix read_own_matrix(const Bench& bench) {
    const std::string& path = bench.options.matrix;
    HostMatrix own = read_matrix_market(path, {bench.gpu.usable_bytes(), 40, 26});
    if (own.entries() > 0) return own;
    throw Stop(ExitCode::bad_usage, path + " has no entries, so there is no product to time.");
}

}  // namespace

int main(int argc, char** argv) try {
    Usage usage{"sparse", "How should a sparse matrix's product be shared out among threads?",
                "entries in a grid's matrix", 1000, most_in_a_matrix};
    usage.experiments = {
        {"steps", "Which way of sharing out the work suits which matrix?"},
        {"skew", "What happens as the rows grow more unequal?"},
        {"gather", "What does the gather cost, and when do streaming loads help?"},
        {"shares", "How large should a warp's share be?"},
        {"solve", "How much of a faster product does a solver get to keep?"},
    };
    usage.takes_matrix = true;
    Bench bench(parse_options(argc, argv, usage));
    const bool has_file = !bench.options.matrix.empty();
    // The usual size makes a 7-point grid of 256 cells along each edge. The bytes are for all three
    // matrices, their vectors, and one matrix in the other formats too.
    const size_t size = has_file ? 0 : bench.size(size_t{7} << 24, 10007, 42);
    Problems problems = has_file ? Problems(read_own_matrix(bench)) : Problems(size);

    if (bench.wants("steps")) {
        describe(bench, problems);
        std::map<std::string, Times> times;
        for (const std::string& name : problems.names) {
            times[name] = improve_step_by_step(bench, name, problems[name]);
        }
        if (!has_file) compare_matrices(bench, problems, times);
    }
    const int sweep_rows = static_cast<int>(size / 112);
    if (bench.wants("skew") && !has_file) sweep_skew(bench, sweep_rows);
    if (bench.wants("gather") && !has_file) sweep_columns(bench, sweep_rows);
    if (bench.wants("shares")) sweep_shares(bench, problems);
    if (bench.wants("solve") && !has_file) solve(bench, problems["grid7"]);
    if (has_file && (bench.wants("skew") || bench.wants("gather") || bench.wants("solve"))) {
        bench.note("skew, gather and solve make their own matrices. Leave out --matrix for them.");
    }
    bench.finish();
} catch (const std::exception& error) {
    return explain(error);
}
