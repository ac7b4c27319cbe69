// What every project's program does: check the answers on fresh data, and only then time them.
//
// A project supplies a Trial: one input, with its buffers and the host's answer to it.
//   Trial::Answer      the type of the function that a student writes
//   reset()            poisons the output and the scratch memory
//   run(answer)        calls the answer, and does not wait
//   judge()            compares the output with the host's
//   work()             how many of the project's units of work one call does
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "common/bench.cuh"
#include "projects/dice.cuh"
#include "projects/png.cuh"

// The first three members of a Project: each answer's function called `name`.
#ifdef ANSWER
#define ANSWERS_CALLED(name) starter::name, model::name, ::name
#else
#define ANSWERS_CALLED(name) starter::name, model::name, nullptr
#endif

namespace projects {

using measured::Bench;
using measured::DeviceBuffer;
using measured::ExitCode;
using measured::Stop;

struct Verdict {
    std::string fault{};        // The first thing that is wrong, or empty.
    double tolerance_used = 0;  // The largest error, as a share of what is allowed.

    // `name()` says which value this is. It is called only if the value is wrong.
    template <typename Name>
    void compare(double actual, double expected, double allowed, const Name& name) {
        if (measured::matches(actual, expected, {0, allowed})) {
            if (allowed == 0) return;
            tolerance_used = std::max(tolerance_used, std::fabs(actual - expected) / allowed);
        } else if (fault.empty()) {
            using measured::number_text;
            fault = name() + " is " + number_text(actual, 9) + ", and should be " +
                    number_text(expected, 9);
            if (allowed > 0) fault += " to within " + number_text(allowed, 2);
            if (std::isnan(actual)) fault += " (an output that nothing wrote is NaN too)";
        }
    }

    template <typename T>
    void require_unchanged(const DeviceBuffer<T>& input, const std::vector<T>& original) {
        if (original.empty()) return;
        if (std::memcmp(input.to_host().data(), original.data(), input.bytes()) == 0) return;
        fault = "the input has changed. Write only to the output and the scratch memory";
    }
};

template <typename Trial>
struct Project {
    struct Case {
        std::string name;
        std::function<Trial(Dice&)> make;
    };
    struct Workload {
        std::string name;
        std::string about;
        int size;  // Unless --size gives another.
        std::function<Trial(Dice&, int)> make;
    };
    using Answer = typename Trial::Answer*;

    Answer starter = nullptr;
    Answer model = nullptr;  // The students' copy has none.
    Answer yours = nullptr;  // There is none without -DANSWER.
    std::function<Picture(Answer)> draw{};
    measured::Usage usage{};
    std::string rate{};                // The metric for billions of Trial::work() in a second.
    std::vector<Case> small_cases{};   // Small enough for the emulator.
    std::vector<Case> larger_cases{};  // Left out under --check, unless it has a --size.
    std::vector<Workload> workloads{};
};

struct CommandLine {
    measured::Options options;
    std::string picture;
    std::size_t seed = std::random_device{}() % Dice::largest_seed;
};

// The chapters' options, and two more.
inline CommandLine parse_command_line(int argc, char** argv, const measured::Usage& usage) {
    CommandLine parsed;
    std::vector<const char*> others = {argv[0]};
    for (int i = 1; i < argc; ++i) {
        const std::string argument = argv[i], flag = argument.substr(0, argument.find('='));
        if (flag != "--picture" && flag != "--seed") {
            others.push_back(argv[i]);
            continue;
        }
        if (flag == argument && (i + 1 == argc || argv[i + 1][0] == '-')) {
            throw Stop(ExitCode::bad_usage,
                       flag + " needs a value. See " + usage.name + " --help.");
        }
        const std::string value = flag == argument ? argv[++i] : argument.substr(flag.size() + 1);
        if (flag == "--seed") {
            parsed.seed = measured::parse_count(flag, value, 0, Dice::largest_seed);
        } else if (std::filesystem::path(value).extension() == ".png") {
            measured::require_writable(parsed.picture = value);
        } else {
            throw Stop(ExitCode::bad_usage, "--picture '" + value + "': end the name in .png.");
        }
    }
    try {
        parsed.options = measured::parse_options(others.size(), others.data(), usage);
    } catch (const Stop& stop) {
        if (!std::strstr(stop.what(), "--device K")) throw;  // It does not list the options.
        throw Stop(stop.code(), std::string(stop.what()) +
                                    "\n\nA project also takes:\n"
                                    "  --picture FILE.png  draw the picture, and do nothing else\n"
                                    "  --seed N            use the data of an earlier run");
    }
    if (!parsed.picture.empty() && !parsed.options.csv.empty()) {
        throw Stop(ExitCode::bad_usage,
                   "--picture times nothing, so it has no results for --csv. Leave one out.");
    }
    return parsed;
}

template <typename Trial>
class Checker {
public:
    Checker(const Project<Trial>& project, const CommandLine& command)
        : project_(project), bench_(command.options), seed_(command.seed) {
        // To check your answer, there is no need to run the others.
        const bool only_yours = project.yours && command.options.check;
        if (!only_yours) entries_.push_back({"starter", project.starter});
        if (!only_yours && project.model) entries_.push_back({"model", project.model});
        if (project.yours) entries_.push_back({"yours", project.yours});
        std::cout << "  the data of this run is that of --seed " << seed_ << "\n";
        if (!project.yours) std::cout << "  no answer of yours is built in: see -DANSWER\n";
    }

    void check_and_time() {
        const measured::Options& options = bench_.options;
        const bool only_small = options.check && !options.size;
        check_cases(project_.small_cases);
        if (!only_small) check_cases(project_.larger_cases);
        for (const auto& workload : project_.workloads) {
            if (only_small || !bench_.wants(workload.name)) continue;
            Dice dice(seed_);
            Trial trial = workload.make(dice, options.size.value_or(workload.size));
            check(trial, workload.name);
            if (!options.check) time(trial, workload);
        }
        if (!options.check) summarize();
        bench_.finish();
    }

private:
    struct Entry {
        std::string name;
        typename Trial::Answer* answer;
        double tolerance_used = 0;
        std::vector<double> times_ms{};  // One for each workload.
    };

    void check_cases(const std::vector<typename Project<Trial>::Case>& cases) {
        Dice dice(seed_);
        for (const auto& [name, make] : cases) {
            Trial trial = make(dice);
            check(trial, name);
        }
    }

    // Not Bench::check, which lets pass a launch that the emulator cannot run.
    void check(Trial& trial, const std::string& name) {
        for (Entry& entry : entries_) {
            const std::string label = entry.name + "_" + name;
            Verdict verdict;
            trial.reset();
            try {
                measured::run_labelled(label, [&] { trial.run(entry.answer); });
                verdict = trial.judge();
            } catch (const Stop& stop) {
                verdict.fault = stop.what();
            }
            if (!verdict.fault.empty()) {
                throw Stop(ExitCode::failed, label + " is wrong: " + verdict.fault +
                                                 ".\nFor the same data again, add --seed " +
                                                 std::to_string(seed_) + ".");
            }
            entry.tolerance_used = std::max(entry.tolerance_used, verdict.tolerance_used);
            bench_.checked(label);
        }
    }

    void time(Trial& trial, const typename Project<Trial>::Workload& workload) {
        std::vector<measured::Contender> contenders;
        contenders.reserve(entries_.size());
        for (const Entry& entry : entries_) {
            contenders.push_back({entry.name, [&] { trial.run(entry.answer); }});
        }
        measured::TimingPlan plan = bench_.plan();
        plan.cold_l2 = true;  // So that nobody gains from what the one before left in the cache.
        plan.budget_ms *= 3;  // The starter takes most of it.
        const measured::Times times = bench_.time(contenders, plan);
        bench_.begin(workload.name, workload.about);
        for (Entry& entry : entries_) {
            entry.times_ms.push_back(times.ms(entry.name));
            bench_.row(entry.name)
                .time(times.at(entry.name))
                .rate(project_.rate, trial.work() / 1e9)
                .add("speedup", times.ratio("starter", entry.name));
        }
    }

    // The geometric mean over the workloads, in which a short one counts as much as a long one.
    static double speedup(const Entry& slow, const Entry& fast) {
        double product = 1;
        for (std::size_t i = 0; i < slow.times_ms.size(); ++i) {
            product *= slow.times_ms[i] / fast.times_ms[i];
        }
        return std::pow(product, 1.0 / slow.times_ms.size());
    }

    void summarize() {
        for (const Entry& entry : entries_) {
            bench_.summary(entry.name + "_tolerance_used", entry.tolerance_used);
        }
        const Entry &starter = entries_.front(), &last = entries_.back();
        const std::string model_is_faster = "The model answer is much faster than the starter";
        if (project_.model) {
            bench_.claim(model_is_faster, "model_speedup", speedup(starter, entries_[1]),
                         measured::at_least(2));
        } else {
            bench_.claim(model_is_faster, "model_speedup", measured::at_least(2),
                         {"This copy has no model answer."});
        }
        if (!project_.yours) return;
        bench_.claim("Your answer is much faster than the starter", "yours_speedup",
                     speedup(starter, last), measured::at_least(2));
        if (project_.model) bench_.summary("yours_vs_model", speedup(entries_[1], last));
    }

    const Project<Trial>& project_;
    Bench bench_;
    std::size_t seed_;
    std::vector<Entry> entries_;
};

// All of a project's main().
template <typename Trial>
int run(Project<Trial> project, int argc, char** argv) try {
    for (const auto& workload : project.workloads) {
        project.usage.experiments.emplace_back(workload.name, workload.about);
    }
    const CommandLine command = parse_command_line(argc, argv, project.usage);
    if (command.picture.empty()) {
        Checker<Trial>(project, command).check_and_time();
        return 0;
    }
    measured::open_device(command.options.device, project.usage.name);
    const Picture picture = project.draw(project.yours ? project.yours : project.starter);
    measured::write_whole_file(command.picture, png_file(picture));
    std::cout << "Wrote " << command.picture << ", as drawn by "
              << (project.yours ? "your answer" : "the starter") << ". Nothing was checked.\n";
    return 0;
} catch (const std::exception& error) {
    return measured::explain(error);
}

}  // namespace projects
