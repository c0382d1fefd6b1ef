// A Reversi bot. It takes corners, keeps away from the squares beside them, and else turns the most discs.
//
// To make it better: look at what your rival could answer, and leave it few moves.
// What you write to stderr goes to your log.

#include <stdio.h>
#include <string.h>

#include "json.h"

enum { EMPTY, MINE, THEIRS };
static int board[8][8];

// Puts a disc on each [row, col] of a list.
static void put(Json squares, int disc) {
    JSON_EACH(square, squares) board[json_int(json_at(square, 0))][json_int(json_at(square, 1))] = disc;
}

static int disc_at(int row, int col) { return row >= 0 && row < 8 && col >= 0 && col < 8 ? board[row][col] : EMPTY; }

// How many discs a move turns.
static int turned(int row, int col) {
    int count = 0;
    for (int down = -1; down <= 1; down++) {
        for (int right = -1; right <= 1; right++) {
            int steps = 1;
            while (disc_at(row + steps * down, col + steps * right) == THEIRS) steps++;
            if (disc_at(row + steps * down, col + steps * right) == MINE) count += steps - 1;
        }
    }
    return count;
}

// A corner can never be turned. A disc beside one lets the rival take it.
static int place_worth(int row, int col) {
    if ((row == 0 || row == 7) && (col == 0 || col == 7)) return 100;
    if ((row <= 1 || row >= 6) && (col <= 1 || col >= 6)) return -100;
    return 0;
}

// Prints one of "legal".
static void act(Json view) {
    memset(board, EMPTY, sizeof board);
    put(json_get(view, "mine"), MINE);
    put(json_get(view, "theirs"), THEIRS);

    int best = -1000, best_row = 0, best_col = 0;
    JSON_EACH(move, json_get(view, "legal")) {
        int row = json_int(json_get(move, "row")), col = json_int(json_get(move, "col"));
        int worth = place_worth(row, col) + turned(row, col);
        if (worth > best) {
            best = worth;
            best_row = row;
            best_col = col;
        }
    }
    printf("{\"row\":%d,\"col\":%d}\n", best_row, best_col);
}

// Reads one view on each line, and writes one action on each line.
int main(void) {
    for (Json view; (view = json_read_line(stdin));) {
        act(view);
        fflush(stdout);
    }
}
