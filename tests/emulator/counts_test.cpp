#include "emulator/analysis/counts.hpp"

#include <gtest/gtest.h>

#include "emulator/analysis/work.hpp"

using namespace emulator;
using measured::idle_lane;
using measured::warp_addresses;

namespace {

constexpr std::uint32_t site = 7;

Step pass(std::uintptr_t code, unsigned depth = 0) {
    return {place_of(depth, code)};
}

Step load(std::uintptr_t code, std::int64_t address, unsigned depth = 0) {
    return {place_of(depth, code), address, site, 4, Traffic::global_load};
}

Tally loads_in(Counts& counts) {
    return counts[{site, Traffic::global_load}];
}

TEST(Ideal, OfGlobalMemoryPacksTheDistinctBytes) {
    const Tally strided =
        cost_of_request(warp_addresses([](int i) { return 32 * i; }), 4, Traffic::global_load);
    EXPECT_EQ(strided.cost, 32u);
    EXPECT_EQ(strided.ideal, 4u);
    const auto nine_lanes = warp_addresses([](int i) { return i < 9 ? 64 * i : idle_lane; });
    EXPECT_EQ(cost_of_request(nine_lanes, 4, Traffic::global_store).ideal, 2u);
    const auto one_address = warp_addresses([](int) { return 64; });
    EXPECT_EQ(cost_of_request(one_address, 4, Traffic::global_load).ideal, 1u);
}

TEST(Atomics, CostOneOperationForEachLaneAndIdeallyOneForEachAddress) {
    const auto three_bins = warp_addresses([](int i) { return i < 20 ? i % 3 * 4 : idle_lane; });
    for (const Traffic traffic : {Traffic::global_atomic, Traffic::shared_atomic}) {
        EXPECT_EQ(cost_of_request(three_bins, 4, traffic).cost, 20u);
        EXPECT_EQ(cost_of_request(three_bins, 4, traffic).ideal, 3u);
    }
}

TEST(Ideal, OfSharedMemoryIsOneWavefrontForEachActiveGroup) {
    const Tally column =
        cost_of_request(warp_addresses([](int i) { return 128 * i; }), 16, Traffic::shared_load);
    EXPECT_EQ(column.cost, 32u);
    EXPECT_EQ(column.ideal, 4u);
    const auto nine_lanes = warp_addresses([](int i) { return i < 9 ? 16 * i : idle_lane; });
    EXPECT_EQ(cost_of_request(nine_lanes, 16, Traffic::shared_store).ideal, 2u);
}

void replay(WarpTrails& trails, std::uint32_t unfinished, Counts& counts) {
    BlockWork work;
    work.begin(1, false);
    trails.replay(unfinished, counts, work, 0);
}

TEST(Chain, AddsUpTheBusiestWarpOfEachStretchBetweenBarriers) {
    BlockWork work;
    work.begin(2, false);
    work.chain_of(0).global_requests = 5;
    work.chain_of(1).global_requests = 2;
    work.join_warps();
    work.chain_of(1).global_requests = 3;
    work.join_warps();
    EXPECT_EQ(work.most_requests_in_turn(), 8u);
}

TEST(Replay, KeepsApartLoadsOfDifferentRoundsOfALoop) {
    WarpTrails trails;
    for (const Step& step : {pass(10), load(20, 0), pass(30), pass(10), pass(30)}) {
        trails.of(0).add(step);
    }
    for (const Step& step : {pass(10), pass(30), pass(10), load(20, 4), pass(30)}) {
        trails.of(1).add(step);
    }
    Counts counts;
    replay(trails, 0, counts);
    EXPECT_EQ(loads_in(counts).requests, 2u);
}

TEST(Replay, ReunitesLanesAfterALoopAndAfterACall) {
    WarpTrails trails;
    for (const Step& step : {pass(10), load(40, 0)}) trails.of(0).add(step);
    for (const Step& step : {pass(10), pass(10), pass(90, 1), load(40, 4)}) trails.of(1).add(step);
    Counts counts;
    replay(trails, 0, counts);
    EXPECT_EQ(loads_in(counts).requests, 1u);
    EXPECT_EQ(loads_in(counts).cost, 1u);
}

TEST(Replay, WaitsForALaneThatHasNotFinished) {
    WarpTrails trails;
    Counts counts;
    trails.of(0).add(load(40, 0));
    trails.of(1).add(pass(10));
    replay(trails, 0b10, counts);
    EXPECT_EQ(loads_in(counts).requests, 0u);
    trails.of(1).add(load(40, 32));
    replay(trails, 0, counts);
    EXPECT_EQ(loads_in(counts).requests, 1u);
    EXPECT_EQ(loads_in(counts).cost, 2u);
}

}  // namespace
