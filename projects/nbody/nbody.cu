// The N-body project: checks an answer, times it beside the starter, and draws its picture.
//
// nbody.md is the brief, and has the commands that build this with your answer.

#include "projects/nbody/picture.cuh"
#include "projects/nbody/trial.cuh"

// The answers all use the same names, so each but yours gets a namespace.
namespace nbody::checking::starter {
#include "projects/nbody/starter.cuh"
}

namespace nbody::checking::model {
#if __has_include("projects/nbody/solution.cuh")
#include "projects/nbody/solution.cuh"
#else
constexpr Trial::Answer* take_step = nullptr;
#endif
}  // namespace nbody::checking::model

nbody::checking::Trial::Answer take_step;  // Yours.

int main(int argc, char** argv) {
    using namespace nbody::checking;
    Project<Trial> project{ANSWERS_CALLED(take_step), draw};
    project.usage = {"nbody", "How fast can every body pull on every other?", "bodies", 1, 200000};
    project.rate = "billion_pulls_per_s";

    const auto of = [](int count) -> Project<Trial>::Case {
        return {std::to_string(count) + "_bodies", [=](Dice& dice) { return Trial(dice, count); }};
    };
    project.small_cases = {of(1), of(2), of(33), of(291)};
    project.larger_cases = {of(1023), of(2048), of(4099)};
    const auto make = [](Dice& dice, int count) { return Trial(dice, count); };
    project.workloads = {{"few", "One step of a few thousand bodies", 6000, make},
                         {"many", "One step of tens of thousands of bodies", 50000, make}};
    return run(project, argc, argv);
}

// Last, so that your macros and names cannot disturb the checker.
#ifdef ANSWER
#include ANSWER
#endif
