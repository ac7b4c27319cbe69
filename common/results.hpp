/// @file
/// What a run found, and the results file that holds it.
#pragma once

#include <cmath>
#include <deque>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "common/row.hpp"

namespace measured {

/// The version of the results file's format.
inline constexpr int results_schema = 1;

/// A number as text: a whole one in full, any other to `digits` significant digits.
inline std::string number_text(double value, int digits = 6) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(value == std::floor(value) || std::fabs(value) >= std::pow(10, digits) ? 15
                                                                                          : digits);
    text << (std::fabs(value) >= std::pow(10, digits) ? std::round(value) : value);
    return text.str();
}

/// One table of a chapter.
struct Experiment {
    std::string name;      ///< Its name in the results file.
    std::string x_label;   ///< What the sweep varies, or empty.
    std::deque<Row> rows;  ///< A deque, so that adding a row moves none of the others.
};

/// The range in which a claim's value must lie. Make one with at_least(), at_most() or between().
struct Bound {
    double low;   ///< The least value that holds.
    double high;  ///< The greatest value that holds.

    /// Whether `value` is in the range.
    bool contains(double value) const { return value >= low && value <= high; }

    /// Such as ">= 1.3", "<= 1.1" or "0.8 to 1".
    std::string text() const {
        if (std::isinf(high)) return ">= " + number_text(low);
        if (std::isinf(low)) return "<= " + number_text(high);
        return number_text(low) + " to " + number_text(high);
    }
};

/// The bound `value >= low`.
inline Bound at_least(double low) {
    return {low, std::numeric_limits<double>::infinity()};
}
/// The bound `value <= high`.
inline Bound at_most(double high) {
    return {-std::numeric_limits<double>::infinity(), high};
}
/// The bound `low <= value <= high`.
inline Bound between(double low, double high) {
    return {low, high};
}

/// A sentence that the lesson asserts, checked on this GPU.
struct Claim {
    std::string sentence;  ///< What is asserted.
    std::string summary;   ///< The name of the summary value that decides it.
    Bound bound;           ///< Where that value must lie.
    double value;          ///< Where it does lie.
};

/// Everything that goes into a results file.
struct Results {
    std::vector<std::pair<std::string, std::string>> facts;  ///< The `# key: value` lines.
    std::deque<Experiment> experiments;                      ///< The tables.
    NamedValues summaries;                                   ///< The numbers that the text quotes.
    std::vector<Claim> claims;                               ///< The claims.
};

/// One line of CSV. A field that holds a comma, a quote or a line break is quoted.
inline std::string csv_line(const std::vector<std::string>& fields) {
    std::string line;
    for (const std::string& field : fields) {
        const bool quoted = field.find_first_of(",\"\r\n") != std::string::npos;
        if (quoted) line += '"';
        for (const char letter : field) line.append(letter == '"' ? 2 : 1, letter);
        line += quoted ? "\"," : ",";
    }
    line.back() = '\n';
    return line;
}

/// The text of the results file.
inline std::string results_text(const Results& results) {
    std::string text = "# schema: " + std::to_string(results_schema) + "\n";
    for (const auto& [key, value] : results.facts) {
        text += "# " + key + ": ";
        for (const char letter : value) text += letter == '\n' || letter == '\r' ? ' ' : letter;
        text += '\n';
    }
    text += "# claims: " + std::to_string(results.claims.size()) + "\n";
    text += "experiment,variant,x,metric,value\n";
    for (const Experiment& experiment : results.experiments) {
        for (const Row& row : experiment.rows) {
            for (const auto& [metric, value] : row.metrics) {
                text += csv_line({experiment.name, row.variant, row.x, metric, number_text(value)});
            }
        }
    }
    for (const auto& [name, value] : results.summaries) {
        text += csv_line({"summary", "", "", name, number_text(value)});
    }
    for (const Claim& claim : results.claims) {
        text += csv_line({"claim", claim.sentence, claim.bound.text(), claim.summary,
                          claim.bound.contains(claim.value) ? "1" : "0"});
    }
    return text;
}

}  // namespace measured
