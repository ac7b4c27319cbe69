// The renderer project: checks an answer, times it beside the starter, and draws its picture.
//
// renderer.md is the brief, and has the commands that build this with your answer.

#include "projects/renderer/picture.cuh"
#include "projects/renderer/scenes.cuh"
#include "projects/renderer/trial.cuh"

// The answers all use the same names, so each but yours gets a namespace.
namespace renderer::checking::starter {
#include "projects/renderer/starter.cuh"
}

namespace renderer::checking::model {
#if __has_include("projects/renderer/solution.cuh")
#include "projects/renderer/solution.cuh"
#else
constexpr Trial::Answer* render = nullptr;
#endif
}  // namespace renderer::checking::model

renderer::checking::Trial::Answer render;  // Yours.

int main(int argc, char** argv) {
    using namespace renderer::checking;
    Project<Trial> project{ANSWERS_CALLED(render), draw};
    project.usage = {"renderer", "How fast can splats be painted in order?", "splats", 1, 200000};
    project.rate = "billion_pixels_per_s";

    const auto of = [](const std::string& name, Scene* scene, int width, int height, int count) {
        const std::string size = std::to_string(width) + "x" + std::to_string(height);
        return Project<Trial>::Case{
            name + "_" + std::to_string(count) + "_on_" + size,
            [=](Dice& dice) { return Trial(scene(dice, width, height, count), width, height); }};
    };
    project.small_cases = {of("jumble", jumble, 1, 1, 1), of("jumble", jumble, 5, 3, 0),
                           of("jumble", jumble, 53, 35, 45), of("pile", pile, 17, 3, 1100)};
    project.larger_cases = {of("jumble", jumble, 333, 211, 5003),
                            of("jumble", jumble, 512, 256, 1024),
                            of("jumble", jumble, 2051, 7, 777), of("pile", pile, 67, 35, 10007)};
    const auto in_full_hd = [](Scene* scene) {
        return [=](Dice& dice, int count) {
            return Trial(scene(dice, 1920, 1080, count), 1920, 1080);
        };
    };
    project.workloads = {{"confetti", "Small splats, spread evenly", 50000, in_full_hd(confetti)},
                         {"tree", "Splats of all sizes, in heaps", 50000, in_full_hd(tree)}};
    return run(project, argc, argv);
}

// Last, so that your macros and names cannot disturb the checker.
#ifdef ANSWER
#include ANSWER
#endif
