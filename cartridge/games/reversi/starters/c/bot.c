// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// What you write to stderr goes to your log.

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "json.h"

// The last four directions are the first four, backwards.
static const int DOWN[] = {0, 1, 1, 1, 0, -1, -1, -1}, RIGHT[] = {1, 0, 1, -1, -1, 0, -1, 1};

enum { EMPTY, MINE, THEIRS, WALL };
static int board[8][8];

// Fills each [row, col] of a list.
static void put(Json squares, int what) {
    JSON_EACH(square, squares) board[json_int(json_at(square, 0))][json_int(json_at(square, 1))] = what;
}

static int at(int row, int col) { return row >= 0 && row < 8 && col >= 0 && col < 8 ? board[row][col] : WALL; }

// A disc on a corner can never be turned, since each line through it meets a wall. Holes make corners too.
static bool is_corner(int row, int col) {
    for (int i = 0; i < 4; i++) {
        if (at(row + DOWN[i], col + RIGHT[i]) != WALL && at(row - DOWN[i], col - RIGHT[i]) != WALL) return false;
    }
    return true;
}

// What we think of a move. A disc beside an empty corner lets the rival take it.
static int worth(int row, int col) {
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

// Prints one of "legal".
static void act(Json view) {
    memset(board, EMPTY, sizeof board);
    put(json_get(view, "mine"), MINE);
    put(json_get(view, "theirs"), THEIRS);
    put(json_get(view, "holes"), WALL);

    Json choice = NULL;
    int best = -1000;
    JSON_EACH(move, json_get(view, "legal")) {
        int value = worth(json_int(json_get(move, "row")), json_int(json_get(move, "col")));
        if (value > best) {
            choice = move;
            best = value;
        }
    }
    json_print(choice);
    printf("\n");
}

// Reads one view on each line, and writes one action on each line.
int main(void) {
    for (Json view; (view = json_read_line(stdin));) {
        act(view);
        fflush(stdout);
    }
}
