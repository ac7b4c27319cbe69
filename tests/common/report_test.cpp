#include "common/report.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <filesystem>
#include <sstream>
#include <string>

#include "common/sweep_score.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/stop.hpp"

using namespace measured;

namespace {

// Round numbers, and no real card: a peak of 1000 GB/s and 10 MB of L2.
Device invented_gpu() {
    Device gpu;
    gpu.name = "Test GPU";
    gpu.major = 7;
    gpu.minor = 5;
    gpu.sm_count = 10;
    gpu.l2_bytes = 10'000'000;
    gpu.memory_clock_mhz = 5000;
    gpu.memory_bus_bits = 800;
    return gpu;
}

constexpr Timing steady{2, 1.99, 2.01, 9};

class ReportTest : public ScratchTest {
protected:
    Report start(const BuildFacts& build = {}) {
        Options options;
        options.program = "demo";
        options.csv = path("demo.csv");
        return {options, invented_gpu(), printed, build};
    }

    std::ostringstream printed;
};

TEST(Timing, AnOutlierMovesNeitherMedianNorSpread) {
    const Timing timing = summarize({5, 1, 1000, 3, 2, 4, 6, 7, 8, 9, 10});
    EXPECT_DOUBLE_EQ(timing.median_ms, 6);
    EXPECT_DOUBLE_EQ(timing.low_ms, 2);
    EXPECT_DOUBLE_EQ(timing.high_ms, 10);
    EXPECT_DOUBLE_EQ(summarize({1, 2}).median_ms, 1.5);
    EXPECT_TRUE(says(stop_from([] { summarize({}); }), "no samples"));
}

TEST_F(ReportTest, AClaimIsLeftOutWithItsReasonOnlyIfItsPremiseIsFalse) {
    Report report = start();
    const auto busy = report.premise("The memory is busy", "room", 1.03, at_least(1.25));
    const auto idle = report.premise("The memory is busy", "more_room", 4, at_least(1.25));
    report.claim("More warps help", "gain", 1.01, at_least(1.1), busy);
    report.claim("Wide loads help", "wide_gain", 1.02, at_least(1.1), idle);
    report.finish();

    const std::string reason = "The memory is busy (room = 1.03, and the claim needs >= 1.25).";
    EXPECT_TRUE(says(printed.str(), "left out       More warps help. " + reason));
    const std::string file = read("demo.csv");
    EXPECT_TRUE(says(file, "# left_out: gain: " + reason + "\n"));
    EXPECT_TRUE(says(file, "summary,,,gain,1.01\n"));
    EXPECT_FALSE(says(file, "claim,More warps help"));
    EXPECT_TRUE(says(file, "claim,Wide loads help,>= 1.1,wide_gain,0\n"));
}

TEST_F(ReportTest, ASweepsMeanIsGeometricAndAnEmptyOneHasNone) {
    Report report = start();
    summarize_sweep(report, {});
    summarize_sweep(report, {4, 0.5, 4});
    report.finish();
    EXPECT_TRUE(says(read("demo.csv"), "summary,,,vs_peer_mean,2\nsummary,,,vs_peer_worst,0.5\n"));
}

TEST_F(ReportTest, AnIntegratedGpuHasNoPeakToPassOrToClaim) {
    Device gpu = invented_gpu();
    gpu.integrated = true;
    Report report(Options{}, gpu, printed);
    report.begin("copy", "A copy");
    const double gb_per_s = report.row("copy").time(steady).bandwidth(1e10).gb_per_s;
    report.claim("It nears the peak", "share", gb_per_s / gpu.peak_gb_per_s(), at_least(0.8),
                 report.peak_is_known());
    report.finish();
    EXPECT_TRUE(says(printed.str(), "memory peak unknown"));
    EXPECT_TRUE(says(printed.str(), "left out       It nears the peak. The memory's peak is"));
}

TEST_F(ReportTest, AFileOfSomeExperimentsSaysWhich) {
    Options options;
    options.csv = path("demo.csv");
    options.only = {"rows", "both"};
    Report(options, invented_gpu(), printed).finish();
    EXPECT_TRUE(says(read("demo.csv"), "# only: rows,both\n"));
}

TEST(Device, PeaksFollowFromItsFacts) {
    Device gpu = invented_gpu();
    EXPECT_DOUBLE_EQ(gpu.peak_gb_per_s(), 1000);
    EXPECT_DOUBLE_EQ(gpu.peak_fp32_tflop_per_s(1000), 1.28);
    EXPECT_EQ(gpu.fp64_lanes_per_sm(), 2);
    EXPECT_EQ(gpu.usable_bytes(), 0u);
    gpu.major = 9;
    gpu.minor = 0;
    EXPECT_DOUBLE_EQ(gpu.peak_fp32_tflop_per_s(1000), 2.56);
    EXPECT_EQ(gpu.fp64_lanes_per_sm(), 64);
}

TEST(Numbers, WholeOnesAreNeverRounded) {
    EXPECT_EQ(number_text(2147483649.0), "2147483649");
    EXPECT_EQ(number_text(0.123456789), "0.123457");
    EXPECT_EQ(number_text(32437.4, 4), "32437");
}

TEST_F(ReportTest, WritesEveryKindOfRow) {
    Report report = start();
    report.begin("copy", "A copy", "stride");
    report.row("scalar", 8).time(steady).bandwidth(1e9);
    report.summary("speedup", 1.25);
    report.claim("Faster, \"by far\"", "speedup", at_least(2));
    report.claim("No slower", "speedup", between(1, 1.25));
    report.finish();
    const std::string file = read("demo.csv");
    EXPECT_EQ(file.rfind("# schema: 1\n# chapter: demo\n# gpu: Test GPU\n", 0), 0u);
    EXPECT_TRUE(says(file, "\n# claims: 2\n"));
    for (const char* line :
         {"\nexperiment,variant,x,metric,value\n", "\ndevice,,,peak_gb_per_s,1000\n",
          "\ncopy,scalar,8,median_ms,2\n", "\ncopy,scalar,8,gb_per_s,500\n",
          "\nsummary,,,speedup,1.25\n", "\nclaim,\"Faster, \"\"by far\"\"\",>= 2,speedup,0\n",
          "\nclaim,No slower,1 to 1.25,speedup,1\n"}) {
        EXPECT_TRUE(says(file, line));
    }
    EXPECT_TRUE(says(printed.str(),
                     "  variant  stride  median ms  spread  GB/s\n"
                     "  scalar        8          2      1%   500\n"));
    EXPECT_TRUE(says(printed.str(), "DOES NOT HOLD  Faster"));
    EXPECT_EQ(file_count(), 1);
}

TEST_F(ReportTest, RefusesWhatCannotBeAMeasurement) {
    Report report = start();
    EXPECT_TRUE(says(stop_from([&] { report.summary("ratio", std::nan("")); }), "not a finite"));
    EXPECT_TRUE(says(stop_from([&] { report.claim("?", "absent", at_most(1)); }), "'absent'"));
    report.summary("once", 1);
    EXPECT_TRUE(says(stop_from([&] { report.summary("once", 2); }), "twice"));
}

TEST_F(ReportTest, NamesABandwidthAboveThePeakAsACacheEffect) {
    Report report = start();
    report.begin("small", "Fits in L2");
    report.row("copy").time(steady).bandwidth(4e9, 8e6);
    report.finish();
    EXPECT_TRUE(says(printed.str(), "cache effect"));
    EXPECT_TRUE(says(read("demo.csv"), "cache effect"));
}

TEST_F(ReportTest, RefusesABandwidthThatNoCacheExplainsAndKeepsTheEarlierFile) {
    write_whole_file(path("demo.csv"), "earlier");
    Report report = start();
    report.begin("large", "Far larger than L2");
    report.row("copy").time(steady).bandwidth(4e9);
    EXPECT_TRUE(says(stop_from([&] { report.finish(); }), "measuring error"));
    EXPECT_EQ(read("demo.csv"), "earlier");
}

TEST_F(ReportTest, FlagsNoiseAndADebugBuildInBothPlaces) {
    BuildFacts debug;
    debug.debug = true;
    Report report = start(debug);
    report.begin("busy", "A busy GPU");
    report.row("copy").time({2, 1, 3, 9});
    report.finish();
    for (const std::string& text : {printed.str(), read("demo.csv")}) {
        EXPECT_TRUE(says(text, "debug build"));
        EXPECT_TRUE(says(text, "1 of 1 times are noisy"));
    }
}

using WholeFile = ScratchTest;

TEST_F(WholeFile, AWriteThatFailsHalfwayChangesNothing) {
    write_whole_file(path("a.csv"), "earlier");
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{100, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const Stop stop = stop_from([&] { write_whole_file(path("a.csv"), std::string(9999, 'x')); });
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_TRUE(says(stop, "earlier file is unchanged"));
    EXPECT_EQ(read("a.csv"), "earlier");
    EXPECT_EQ(file_count(), 1);
}

TEST_F(WholeFile, WritesThroughALink) {
    write_whole_file(path("real.csv"), "earlier");
    std::filesystem::create_symlink(path("real.csv"), path("link.csv"));
    write_whole_file(path("link.csv"), "later");
    EXPECT_EQ(read("real.csv"), "later");
}

TEST_F(WholeFile, TakesABareNameInTheCurrentFolder) {
    const auto before = std::filesystem::current_path();
    std::filesystem::current_path(folder);
    require_writable("bare.csv");
    write_whole_file("bare.csv", "text");
    std::filesystem::current_path(before);
    EXPECT_EQ(read("bare.csv"), "text");
}

}  // namespace
