#include <algorithm>
#include <cstdio>
#include <fstream>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "graph_search_check.cuh"
#include "graph_search_inputs.cuh"
#include "graph_search_launches.cuh"
#include "tests/support/gpu_test.cuh"

using namespace measured;
using namespace graph_search;

namespace {

using GraphSearch = GpuTest;
using Edges = std::vector<std::pair<unsigned, unsigned>>;
using Numbers = std::vector<unsigned>;
constexpr double always_pull = 1e12;

// All share one Searcher, so that a counter left over from the search before would show.
void expect_searches(const HostGraph& graph, unsigned source) {
    const Reference reference = reference_from(graph, source);
    Searcher searcher(graph);
    DeviceBuffer<unsigned> levels(graph.vertices());
    unsigned* out = levels.data();
    const DeviceBuffer<unsigned> right_levels(reference.levels);
    const OutputCheck right = must_have_levels(levels, right_levels);
    const auto expect = [&](const char* name, const std::function<void()>& search) {
        right.prepare();
        search();
        CUDA_CHECK_KERNEL();
        EXPECT_EQ(right.mismatch(), "") << name << ", " << graph.vertices() << " vertices";
    };
    expect("by_vertex", [&] { searcher.by_vertex(source, out); });
    expect("frontier", [&] { searcher.frontier(source, out); });
    expect("private_queues", [&] { searcher.private_queues(source, out); });
    expect("balanced", [&] { searcher.balanced(source, out); });
    expect("direction", [&] { searcher.either_direction(source, out); });
    expect("pulls", [&] { searcher.either_direction(source, out, always_pull); });
    expect("one_launch", [&] { searcher.one_launch(source, out, 2); });
}

// The graph of the lesson's first diagram.
HostGraph small_graph() {
    return graph_of(8, {{0, 1}, {0, 2}, {1, 3}, {1, 4}, {2, 4}, {2, 5}, {4, 6}, {5, 6}});
}

TEST(GraphSearchOnCpu, FindsTheLevelsOfASmallGraph) {
    const Reference reference = reference_from(small_graph(), 0);
    EXPECT_EQ(reference.levels, (Numbers{0, 1, 1, 2, 2, 2, 3, unreached}));
    EXPECT_EQ(reference.frontier_vertices, (std::vector<double>{1, 2, 3, 1}));
    EXPECT_EQ(reference.frontier_edges, (std::vector<double>{2, 6, 6, 2}));
    EXPECT_EQ(reference.edges, 8);
}

TEST(GraphSearchOnCpu, GivesTheSearchAsItStoodAtOneLevel) {
    const Reference reference = reference_from(small_graph(), 6);
    EXPECT_EQ(reference.levels_up_to(1),
              (Numbers{unreached, unreached, unreached, unreached, 1, 1, 0, unreached}));
    const Reference crossed = reference_from(graph_of(5, {{0, 1}, {0, 2}, {1, 4}, {2, 3}}), 0);
    EXPECT_EQ(crossed.frontier_as_found(2), (Numbers{4, 3}));
    EXPECT_EQ(crossed.frontier_sorted(2), (Numbers{3, 4}));
}

TEST_F(GraphSearch, AReferenceFromTheGpuIsTheCpus) {
    const HostGraph graph = small_graph();
    Searcher searcher(graph);
    const Reference ours = reference_from_gpu(graph, searcher);
    const Reference cpus = reference_from(graph, ours.source);
    EXPECT_EQ(ours.levels, cpus.levels);
    EXPECT_EQ(ours.frontier_edges, cpus.frontier_edges);
    Numbers second = ours.frontier_as_found(2);
    std::sort(second.begin(), second.end());
    EXPECT_EQ(second, cpus.frontier_sorted(2));
}

TEST_F(GraphSearch, SparseGraphsWithEmptyRowsAndUnreachableVertices) {
    for (const unsigned n : {1u, 2u, 33u, 257u, vertex_tile + 1}) {
        Edges edges = {{0, n - 1}};
        for (unsigned i = 0; i < 3 * n / 2; ++i) {
            edges.emplace_back(random_at<unsigned>(1, i) % n, random_at<unsigned>(2, i) % n);
        }
        expect_searches(graph_of(n, edges), n - 1);
    }
}

TEST_F(GraphSearch, ASourceWithNoEdgesReachesOnlyItself) {
    expect_searches(small_graph(), 7);
}

// From a leaf, the hub fills one tile exactly, or spills over it and over a block's queue.
TEST_F(GraphSearch, OneHugeRow) {
    for (const unsigned leaves : {edge_tile, std::max(edge_tile, block_queue_capacity) + 2}) {
        expect_searches(make_star(leaves), leaves);
    }
}

TEST_F(GraphSearch, APathHasALevelForEachVertex) {
    Edges edges;
    for (unsigned v = 1; v < 11; ++v) edges.emplace_back(v - 1, v);
    expect_searches(graph_of(11, edges), 0);
}

TEST_F(GraphSearch, PushesThenPullsThenPushesAgain) {
    Edges edges;  // A path, with a clique in its middle.
    for (unsigned v = 1; v < 40; ++v) edges.emplace_back(v - 1, v);
    for (unsigned v = 3; v < 37; ++v) {
        for (unsigned other = 3; other < v; ++other) edges.emplace_back(other, v);
    }
    const HostGraph graph = graph_of(40, edges);
    DeviceBuffer<unsigned> levels(40);
    EXPECT_EQ(Searcher(graph).either_direction(0, levels.data(), 2), 1u);
    EXPECT_EQ(levels.to_host(), reference_from(graph, 0).levels);
}

TEST_F(GraphSearch, TheChecksPassRightLevelsAndNoOthers) {
    const HostGraph graph = small_graph();
    const Searcher searcher(graph);
    const Reference reference = reference_from(graph, 0);
    const DeviceBuffer<unsigned> right(reference.levels);
    for (unsigned v = 0; v < graph.vertices(); ++v) {
        for (const unsigned level : {0u, 1u, 2u, 3u, unreached}) {
            Numbers changed = reference.levels;
            changed[v] = level;
            DeviceBuffer<unsigned> levels(changed);
            const bool is_right = level == reference.levels[v];
            EXPECT_EQ(must_fit_together(levels, searcher.graph(), 0).mismatch().empty(), is_right);
            EXPECT_EQ(must_have_levels(levels, right).mismatch().empty(), is_right);
        }
    }
}

TEST_F(GraphSearch, APullIsCountedUpToItsFirstParent) {
    const HostGraph graph = small_graph();
    const Searcher searcher(graph);
    const DeviceBuffer<unsigned> levels(reference_from(graph, 0).levels);
    Numbers counts;
    for (const unsigned level : {0u, 1u, 2u, 3u}) {
        counts.push_back(pulled_edges(searcher.graph(), levels, level));
    }
    EXPECT_EQ(counts, (Numbers{10, 5, 1, 0}));
}

TEST_F(GraphSearch, ASourceOutsideTheGraphIsRefused) {
    const HostGraph graph = small_graph();
    DeviceBuffer<unsigned> levels(8);
    EXPECT_THROW(Searcher(graph).frontier(8, levels.data()), Stop);
}

Edges sorted_edges(const HostGraph& graph, bool reversed) {
    Edges edges;
    for (unsigned v = 0; v < graph.vertices(); ++v) {
        for (unsigned e = graph.offsets[v]; e < graph.offsets[v + 1]; ++e) {
            edges.emplace_back(v, graph.neighbours[e]);
            if (reversed) std::swap(edges.back().first, edges.back().second);
        }
    }
    std::sort(edges.begin(), edges.end());
    return edges;
}

TEST_F(GraphSearch, EveryRecipeListsEachEdgeFromBothEnds) {
    for (const HostGraph& graph :
         {make_graph(Kronecker{6}), make_graph(Uniform{33}), make_graph(Roads{7})}) {
        EXPECT_FALSE(graph.neighbours.empty());
        EXPECT_EQ(sorted_edges(graph, false), sorted_edges(graph, true));
    }
}

TEST_F(GraphSearch, AKroneckerGraphHasAHub) {
    const HostGraph graph = make_graph(Kronecker{7});
    ASSERT_EQ(graph.neighbours.size(), 2 * edge_factor * 128);
    // Each of 4,096 ends is the hub with a chance of 0.76^7.
    EXPECT_NEAR(graph.largest_degree(), 600, 90);
}

TEST_F(GraphSearch, StreetsJoinOnlyNeighbouringCrossings) {
    for (const auto& [from, to] : sorted_edges(make_graph(Roads{7}), false)) {
        if (from > to) continue;
        EXPECT_TRUE(to == from + 7 || (to == from + 1 && to % 7 != 0)) << from << " to " << to;
    }
}

HostGraph read_text(const std::string& name, const std::string& text) {
    const std::string path = testing::TempDir() + "graph_search_" + name + ".mtx";
    std::ofstream(path, std::ios::binary) << text;
    struct Remove {
        const std::string& path;
        ~Remove() { std::remove(path.c_str()); }
    } const remove{path};
    return read_graph(path, 1 << 20, Searcher::bytes_per_vertex);
}

TEST(GraphSearchFile, LosesDirectionsLoopsAndRepeats) {
    const HostGraph graph = read_text("good",
                                      "%%MatrixMarket matrix coordinate pattern general\r\n"
                                      "4 4 5\r\n1 2\r\n2 1\r\n4 2\r\n4 2\r\n3 3\r\n");
    EXPECT_EQ(graph.offsets, (Numbers{0, 1, 3, 3, 4}));
    EXPECT_EQ(graph.neighbours, (Numbers{1, 0, 3, 1}));
}

TEST(GraphSearchFile, AnEntryIsAnEdgeWhateverItsValue) {
    const HostGraph graph = read_text(
        "values", "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0\n2 3 1e300\n");
    EXPECT_EQ(graph.neighbours, (Numbers{1, 0, 2, 1}));
}

TEST(GraphSearchFile, MustBeSquareAndFitAndHaveAnEdge) {
    const std::string header = "%%MatrixMarket matrix coordinate pattern general\n";
    const std::pair<const char*, const char*> refusals[] = {{"2 3 1\n1 2\n", "square"},
                                                            {"999999 999999 1\n1 2\n", "too large"},
                                                            {"2 2 1\n1 1\n", "no edge"}};
    for (const auto& [rest, cause] : refusals) {
        try {
            read_text("bad", header + rest);
            ADD_FAILURE() << "it read " << rest;
        } catch (const Stop& stop) {
            EXPECT_NE(std::string(stop.what()).find(cause), std::string::npos) << stop.what();
        }
    }
}

}  // namespace
