// The images that the pipeline is checked and timed on. They are made up, and not read from files.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "projects/dice.cuh"
#include "projects/image_pipeline/problem.cuh"

namespace image_pipeline::checking {

using projects::Dice;

struct Photograph {
    int width, height, pitch;
    std::vector<Level> levels;

    Level& at(int x, int y) { return levels[y * pitch + x]; }
};
using Subject = Photograph(Dice& dice, int width, int height);

// The padding is random too, here and in the others.
inline Photograph noise(Dice& dice, int width, int height) {
    const int pitch = (width + 127) / 128 * 128;
    Photograph photograph{width, height, pitch, std::vector<Level>(pitch * height)};
    for (Level& level : photograph.levels) level = dice.below(256);
    return photograph;
}

// How far down each column a range of mountains begins, as a share of the height.
inline std::vector<float> skyline(Dice& dice, int width, float middle) {
    std::vector<float> line(width, middle);
    for (int octave = 0; octave < 7; ++octave) {
        const float waves = dice.between(2.5f, 4) * (1 << octave), phase = dice.between(0, 6);
        for (int x = 0; x < width; ++x) {
            line[x] +=
                (std::fabs(std::sin(phase + waves * x / width)) - 0.6f) * 0.13f / (1 << octave);
        }
    }
    return line;
}

// Mountains in haze, too dark, and with one pixel in 25 stuck at black or white.
inline Photograph landscape(Dice& dice, int width, int height, float contrast, float grain) {
    constexpr int ranges = 5;
    std::vector<std::vector<float>> lines(ranges);
    for (int k = 0; k < ranges; ++k) lines[k] = skyline(dice, width, 0.36f + 0.13f * k);
    Photograph photograph = noise(dice, width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            const float down = static_cast<float>(y) / height,
                        across = (x - 0.72f * width) / height;
            const float from_sun = std::sqrt(across * across + (down - 0.17f) * (down - 0.17f));
            float light = from_sun < 0.06f ? 1.2f : 0.7f + 0.05f / (from_sun + 0.1f);
            for (int k = 0; k < ranges; ++k) {
                if (down > lines[k][x]) light = 0.56f - 0.14f * k + 0.7f * (down - lines[k][x]);
            }
            Level& level = photograph.at(x, y);  // Its random byte decides what is wrong with it.
            const float jitter = grain * (level % 16 / 15.0f - 0.5f);
            level = level < 10 ? level % 2 * 255 : static_cast<int>(20 + contrast * light + jitter);
        }
    }
    return photograph;
}

inline Photograph day(Dice& dice, int width, int height) {
    return landscape(dice, width, height, 60, 2);
}

inline Photograph night(Dice& dice, int width, int height) {
    return landscape(dice, width, height, 1.1f, 0);
}

}  // namespace image_pipeline::checking
