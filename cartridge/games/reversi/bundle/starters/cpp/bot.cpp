// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// What you write to std::cerr goes to your log.

#include <algorithm>
#include <iostream>
#include <set>
#include <string>
#include <utility>

#include "json.hpp"

using Squares = std::set<std::pair<int, int>>;

// Reads a list of [row, col].
Squares read_squares(const Json &list) {
    Squares squares;
    for (const Json &square : list) squares.insert({square[0].integer(), square[1].integer()});
    return squares;
}

// How many discs a move turns.
int turned(int row, int col, const Squares &mine, const Squares &theirs) {
    int count = 0;
    for (int down : {-1, 0, 1}) {
        for (int right : {-1, 0, 1}) {
            int steps = 1;
            while (theirs.count({row + steps * down, col + steps * right})) steps++;
            if (mine.count({row + steps * down, col + steps * right})) count += steps - 1;
        }
    }
    return count;
}

// A corner can never be turned. A disc beside one lets the rival take it.
int place_worth(int row, int col) {
    int from_corner = std::max(std::min(row, 7 - row), std::min(col, 7 - col));
    if (from_corner == 0) return 100;
    return from_corner == 1 ? -100 : 0;
}

// Returns one of view["legal"], as JSON.
std::string act(const Json &view) {
    Squares mine = read_squares(view["mine"]), theirs = read_squares(view["theirs"]);
    std::string choice;
    int best = -1000;
    for (const Json &move : view["legal"]) {
        int row = move["row"].integer(), col = move["col"].integer();
        int worth = place_worth(row, col) + turned(row, col, mine, theirs);
        if (worth > best) {
            choice = move.text();
            best = worth;
        }
    }
    return choice;
}

// Reads one view on each line, and writes one action on each line.
int main() {
    for (std::string line; std::getline(std::cin, line);) std::cout << act(Json(line)) << std::endl;
}
