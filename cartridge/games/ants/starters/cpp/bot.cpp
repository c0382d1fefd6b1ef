// An Ants bot. Each ant walks to the nearest food, rival hill or square that we have not seen.
//
// To make it better: send only one ant to each food, and stay out of fights that you would lose (view["foes"]).
// What you write to std::cerr goes to your log.

#include <algorithm>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "json.hpp"

// A square is one number here: row * cols + col.
int rows, cols;
const int FAR = 1 << 20;

// The bot lasts the whole match, so it can remember.
std::vector<bool> seen;

// Reads [row, col].
int read_square(const Json &place) { return place[0].integer() * cols + place[1].integer(); }

// Reads [value, run, value, run, ...], which covers the board row by row.
std::vector<bool> read_grid(const Json &rle) {
    std::vector<bool> grid;
    for (int i = 0; i < rle.length(); i += 2) grid.insert(grid.end(), rle[i + 1].integer(), rle[i].integer() == 1);
    return grid;
}

// The square to the north (0), east (1), south (2) or west (3). The board wraps at its edges.
int neighbour(int square, int direction) {
    const int down[] = {-1, 0, 1, 0}, right[] = {0, 1, 0, -1};
    int row = (square / cols + down[direction] + rows) % rows;
    int col = (square % cols + right[direction] + cols) % cols;
    return row * cols + col;
}

// How many steps each square is from the nearest goal. This is a breadth-first search.
std::vector<int> distances(std::vector<int> queue, const std::vector<bool> &water) {
    std::vector<int> distance(rows * cols, FAR);
    for (int goal : queue) distance[goal] = 0;
    for (size_t i = 0; i < queue.size(); i++) {
        for (int direction = 0; direction < 4; direction++) {
            int near = neighbour(queue[i], direction);
            if (distance[near] == FAR && !water[near]) {
                distance[near] = distance[queue[i]] + 1;
                queue.push_back(near);
            }
        }
    }
    return distance;
}

// The squares that are worth walking to.
std::vector<int> goals(const Json &view, const std::vector<bool> &water) {
    std::vector<int> squares;
    for (const Json &food : view["food"]) squares.push_back(read_square(food));
    for (const Json &hill : view["hills"]) {
        if (hill[2].integer() != 0) squares.push_back(read_square(hill));
    }
    if (std::count(seen.begin(), seen.end(), false) == 0) seen.assign(rows * cols, false);  // Explore it all again.
    std::vector<bool> visible = read_grid(view["vis"]["rle"]);
    for (int square = 0; square < rows * cols; square++) {
        if (visible[square] || water[square]) seen[square] = true;
        if (!seen[square]) squares.push_back(square);
    }
    return squares;
}

// Returns an order for each ant of view["mine"], as JSON.
std::string act(const Json &view) {
    rows = view["size"][0].integer();
    cols = view["size"][1].integer();
    std::vector<bool> water = read_grid(view["water"]["rle"]);
    std::vector<int> distance = distances(goals(view, water), water);

    std::set<int> taken;  // Food is in the way, and two ants on one square both die.
    for (const Json &food : view["food"]) taken.insert(read_square(food));
    for (const Json &ant : view["mine"]) taken.insert(read_square(ant));

    std::string orders;
    for (const Json &place : view["mine"]) {
        int ant = read_square(place), target = ant, best = FAR;
        char order = '-';
        for (int direction = 0; direction < 4; direction++) {
            int near = neighbour(ant, direction);
            if (!taken.count(near) && distance[near] < best) {
                order = "NESW"[direction];
                target = near;
                best = distance[near];
            }
        }
        taken.erase(ant);
        taken.insert(target);
        if (!orders.empty()) orders += ',';
        orders += {'"', order, '"'};
    }
    return "[" + orders + "]";
}

// Reads one view on each line, and writes one action on each line.
int main() {
    for (std::string line; std::getline(std::cin, line);) std::cout << act(Json(line)) << std::endl;
}
