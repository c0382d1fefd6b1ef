// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// What you write to std::cerr goes to your log.

#include <algorithm>
#include <iostream>
#include <string>

#include "json.hpp"

// The last four directions are the first four, backwards.
const int DOWN[] = {0, 1, 1, 1, 0, -1, -1, -1}, RIGHT[] = {1, 0, 1, -1, -1, 0, -1, 1};

enum { EMPTY, MINE, THEIRS, WALL };
int board[8][8];

// Fills each [row, col] of a list.
void put(const Json &squares, int what) {
    for (const Json &square : squares) board[square[0].integer()][square[1].integer()] = what;
}

int at(int row, int col) { return row >= 0 && row < 8 && col >= 0 && col < 8 ? board[row][col] : WALL; }

// A disc on a corner can never be turned, since each line through it meets a wall. Holes make corners too.
bool is_corner(int row, int col) {
    for (int i = 0; i < 4; i++) {
        if (at(row + DOWN[i], col + RIGHT[i]) != WALL && at(row - DOWN[i], col - RIGHT[i]) != WALL) return false;
    }
    return true;
}

// What we think of a move. A disc beside an empty corner lets the rival take it.
int worth(int row, int col) {
    int turned = 0;
    bool opens_corner = false;
    for (int i = 0; i < 8; i++) {
        int down = DOWN[i], right = RIGHT[i], steps = 1;
        if (at(row + down, col + right) == EMPTY && is_corner(row + down, col + right)) opens_corner = true;
        while (at(row + steps * down, col + steps * right) == THEIRS) steps++;
        if (at(row + steps * down, col + steps * right) == MINE) turned += steps - 1;
    }
    if (is_corner(row, col)) return turned + 100;
    return opens_corner ? turned - 100 : turned;
}

// Returns one of view["legal"], as JSON.
std::string act(const Json &view) {
    for (auto &row : board) std::fill_n(row, 8, EMPTY);
    put(view["mine"], MINE);
    put(view["theirs"], THEIRS);
    put(view["holes"], WALL);

    std::string choice;
    int best = -1000;
    for (const Json &move : view["legal"]) {
        int value = worth(move["row"].integer(), move["col"].integer());
        if (value > best) {
            choice = move.text();
            best = value;
        }
    }
    return choice;
}

// Reads one view on each line, and writes one action on each line.
int main() {
    for (std::string line; std::getline(std::cin, line);) std::cout << act(Json(line)) << std::endl;
}
