// The host's side of each search: the loop over the levels, and the memory that it works in.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>

#include "common/buffer.cuh"
#include "common/cooperative.cuh"
#include "common/device.cuh"
#include "common/grid.cuh"
#include "graph_search_kernels.cuh"

namespace graph_search {

using measured::blocks_for;
using measured::DeviceBuffer;

//! [rule]
// A push looks at every edge of the frontier. A pull looks at every vertex, and at some of the
// edges that are left. We guess that it gets through those `gain` times as fast.
constexpr double usual_gain = 8;

inline bool pull_is_cheaper(double frontier_edges, double edges_left, double vertices,
                            double gain) {
    return gain * frontier_edges > edges_left + vertices;
}
//! [rule]

// Waits for the GPU, and fetches one value.
template <typename T>
T read_back(const T* on_device) {
    T value{};
    CUDA_CHECK(cudaMemcpy(&value, on_device, sizeof(T), cudaMemcpyDeviceToHost));
    return value;
}

// Holds a graph on the device, and searches it in the default stream. Each search writes an
// element of `levels` for each vertex. `graph` must outlive the Searcher.
class Searcher {
public:
    // The offsets, the queue, its edge numbers, the levels, and a byte to cover the bitmap.
    static constexpr std::size_t bytes_per_vertex = 4 * sizeof(unsigned) + 1;

    explicit Searcher(const HostGraph& graph)
        : host_(graph),
          offsets_(graph.offsets),
          neighbours_(graph.neighbours),
          queue_(graph.vertices()),
          edges_before_(graph.vertices()),
          bitmap_(blocks_for(graph.vertices(), lanes)) {}

    Graph graph() const { return {host_.vertices(), offsets_.data(), neighbours_.data()}; }
    const DeviceBuffer<unsigned>& queue() const { return queue_; }

    void by_vertex(unsigned source, unsigned* levels) {
        start(source, levels);
        unsigned* deepest = &counters_.data()->deepest;
        const unsigned blocks = blocks_for(host_.vertices(), threads);
        //! [by_vertex_loop]
        for (unsigned level = 0;; ++level) {
            visit_by_vertex<<<blocks, threads>>>(graph(), levels, level, deepest);
            if (read_back(deepest) == level) break;  // It found nothing new.
        }
        //! [by_vertex_loop]
    }

    void frontier(unsigned source, unsigned* levels) { by_queue(visit_frontier, source, levels); }

    void private_queues(unsigned source, unsigned* levels) {
        by_queue(visit_privately, source, levels);
    }

    // With no gain, a pull never seems cheaper.
    void balanced(unsigned source, unsigned* levels) { either_direction(source, levels, 0); }

    // Gives the number of levels at which it pulled.
    unsigned either_direction(unsigned source, unsigned* levels, double gain = usual_gain) {
        start(source, levels);
        const EdgeQueue queue = {queue_.data(), edges_before_.data(), &counters_.data()->tally};
        const unsigned n = host_.vertices(), all_edges = host_.offsets.back();
        unsigned* bitmap = bitmap_.data();
        unsigned pulls = 0;
        //! [direction_loop]
        Tally from = Tally::of(0, 0), to = Tally::of(1, host_.degree(source));
        for (unsigned level = 0; to.edges() > from.edges(); ++level) {
            const unsigned edges = to.edges() - from.edges();
            if (pull_is_cheaper(edges, all_edges - to.edges(), n, gain)) {
                mark_frontier<<<blocks_for(n, threads), threads>>>(levels, n, level, bitmap);
                const unsigned blocks = blocks_for(n, vertex_tile);
                pull_from_frontier<<<blocks, threads>>>(graph(), levels, level, bitmap, queue);
                ++pulls;
            } else {
                const unsigned blocks = blocks_for(edges, edge_tile);
                visit_edges<<<blocks, threads>>>(graph(), levels, level, from, to, queue);
            }
            from = to;
            to = read_back(queue.size);
        }
        //! [direction_loop]
        return pulls;
    }

    // All the blocks must fit on the GPU at once, or the launch is refused. One for each SM does.
    void one_launch(unsigned source, unsigned* levels, unsigned blocks) {
        start(source, levels);
        unsigned* counts = counters_.data()->counts;
        measured::launch_cooperative(search_in_one_launch, blocks, threads, graph(), levels,
                                     queue_.data(), counts);
    }

    // No search at all: only what the host does for `count` levels.
    void empty_levels(unsigned count) const {
        for (unsigned level = 0; level < count; ++level) {
            measured::empty_kernel<<<1, threads>>>();
            read_back(&counters_.data()->size);
        }
    }

private:
    void start(unsigned source, unsigned* levels) {
        if (source >= host_.vertices()) {
            throw measured::Stop(measured::ExitCode::bad_usage,
                                 "there is no vertex " + std::to_string(source) +
                                     ". Choose a source below " + std::to_string(host_.vertices()) +
                                     ".");
        }
        start_search<<<blocks_for(host_.vertices(), threads), threads>>>(
            graph(), source, levels, queue_.data(), edges_before_.data(), counters_.data());
    }

    template <typename Kernel>
    void by_queue(Kernel visit, unsigned source, unsigned* levels) {
        start(source, levels);
        const Queue queue = {queue_.data(), &counters_.data()->size};
        //! [frontier_loop]
        // The queue only grows. Each frontier is the stretch that the last launch added to it.
        for (unsigned level = 0, from = 0, to = 1; to > from; ++level) {
            visit<<<blocks_for(to - from, threads), threads>>>(
                graph(), levels, level, queue.vertices + from, to - from, queue);
            from = to;
            to = read_back(queue.size);
        }
        //! [frontier_loop]
    }

    const HostGraph& host_;
    DeviceBuffer<unsigned> offsets_, neighbours_, queue_, edges_before_, bitmap_;
    DeviceBuffer<Counters> counters_ = DeviceBuffer<Counters>(1);
};

}  // namespace graph_search
