// A Light Cycles bot. It turns toward the most room, and rides straight on if it can.
//
// To make it better: keep off the squares that a rival may take next (view["foes"]), and try to cut rivals off.
// What you write to std::cerr goes to your log.

#include <iostream>
#include <string>
#include <vector>

#include "json.hpp"

struct Step {
    std::string order;
    int down, right;
};
const Step STEPS[] = {{"N", -1, 0}, {"E", 0, 1}, {"S", 1, 0}, {"W", 0, -1}};

struct Arena {
    int rows, cols;
    std::vector<bool> blocked;  // by row * cols + col

    explicit Arena(const Json &view) : rows(view["size"][0].integer()), cols(view["size"][1].integer()) {
        // [value, run, value, run, ...] covers the arena row by row.
        const Json &rle = view["blocked"]["rle"];
        for (int i = 0; i < rle.length(); i += 2) {
            blocked.insert(blocked.end(), rle[i + 1].integer(), rle[i].integer() == 1);
        }
    }

    // Blocks the free squares that can be reached by riding to one, and counts them. This is a flood fill.
    int fill(int row, int col) {
        if (row < 0 || row >= rows || col < 0 || col >= cols || blocked[row * cols + col]) return 0;
        blocked[row * cols + col] = true;
        int count = 1;
        for (const Step &step : STEPS) count += fill(row + step.down, col + step.right);
        return count;
    }
};

// Returns a list with one order, as JSON.
std::string act(const Json &view) {
    int row = view["mine"][0][0].integer(), col = view["mine"][0][1].integer();
    std::string order = "-";
    int best = 0;
    for (const Step &step : STEPS) {
        int worth = 2 * Arena(view).fill(row + step.down, col + step.right);
        if (step.order == view["heading"].string()) worth += 1;  // This only breaks a tie.
        if (worth > best) {
            order = step.order;
            best = worth;
        }
    }
    return "[\"" + order + "\"]";
}

// Reads one view on each line, and writes one action on each line.
int main() {
    for (std::string line; std::getline(std::cin, line);) std::cout << act(Json(line)) << std::endl;
}
