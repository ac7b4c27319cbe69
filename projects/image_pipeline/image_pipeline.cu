// The image pipeline project: checks an answer, times it beside the starter, and draws its picture.
//
// image_pipeline.md is the brief, and has the commands that build this with your answer.

#include "projects/image_pipeline/picture.cuh"
#include "projects/image_pipeline/trial.cuh"

// The answers all use the same names, so each but yours gets a namespace.
namespace image_pipeline::checking::starter {
#include "projects/image_pipeline/starter.cuh"
}

namespace image_pipeline::checking::model {
#if __has_include("projects/image_pipeline/solution.cuh")
#include "projects/image_pipeline/solution.cuh"
#else
constexpr Trial::Answer* develop = nullptr;
#endif
}  // namespace image_pipeline::checking::model

image_pipeline::checking::Trial::Answer develop;  // Yours.

int main(int argc, char** argv) {
    using namespace image_pipeline::checking;
    Project<Trial> project{ANSWERS_CALLED(develop), draw};
    project.usage = {"image_pipeline", "How fast can a poor photograph be mended?",
                     "pixels across the photograph", 1, 8192};
    project.rate = "billion_pixels_per_s";

    const auto of = [](const std::string& name, Subject* subject, int width, int height) {
        return Project<Trial>::Case{
            name + "_" + std::to_string(width) + "x" + std::to_string(height),
            [=](Dice& dice) { return Trial(subject(dice, width, height)); }};
    };
    project.small_cases = {of("noise", noise, 1, 1), of("noise", noise, 2, 7),
                           of("noise", noise, 35, 37), of("noise", noise, 131, 5),
                           of("night", night, 32, 8)};
    project.larger_cases = {of("noise", noise, 1021, 767), of("day", day, 1024, 512),
                            of("noise", noise, 4099, 3), of("noise", noise, 3, 2051)};
    const auto four_by_three = [](Subject* subject) {
        return
            [=](Dice& dice, int width) { return Trial(subject(dice, width, (3 * width + 3) / 4)); };
    };
    project.workloads = {
        {"day", "A photograph with many levels of grey", 4032, four_by_three(day)},
        {"night", "One in which most pixels are alike", 4032, four_by_three(night)}};
    return run(project, argc, argv);
}

// Last, so that your macros and names cannot disturb the checker.
#ifdef ANSWER
#include ANSWER
#endif
