// A Light Cycles bot. It turns toward the most room, and rides straight on if it can.
//
// To make it better: keep off the squares that a rival may take next ("foes"), and try to cut rivals off.
// What you write to stderr goes to your log.

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "json.h"

// North, east, south and west.
static const int DOWN[] = {-1, 0, 1, 0}, RIGHT[] = {0, 1, 0, -1};

static int rows, cols;
static bool blocked[32 * 32];  // by row * cols + col

// Reads [value, run, value, run, ...], which covers the arena row by row.
static void read_blocked(Json rle) {
    int at = 0;
    for (Json value = json_first(rle); value; value = json_next(json_next(value))) {
        int run = json_int(json_next(value));
        memset(blocked + at, json_int(value), run);
        at += run;
    }
}

// Blocks the free squares that can be reached by riding to one, and counts them. This is a flood fill.
static int fill(int row, int col) {
    if (row < 0 || row >= rows || col < 0 || col >= cols || blocked[row * cols + col]) return 0;
    blocked[row * cols + col] = true;
    int count = 1;
    for (int i = 0; i < 4; i++) count += fill(row + DOWN[i], col + RIGHT[i]);
    return count;
}

// Prints a list with one order.
static void act(Json view) {
    rows = json_int(json_at(json_get(view, "size"), 0));
    cols = json_int(json_at(json_get(view, "size"), 1));
    Json place = json_first(json_get(view, "mine"));
    int row = json_int(json_at(place, 0)), col = json_int(json_at(place, 1));

    const char *directions[] = {"N", "E", "S", "W"}, *order = "-";
    int best = 0;
    for (int i = 0; i < 4; i++) {
        read_blocked(json_get(json_get(view, "blocked"), "rle"));
        int worth = 2 * fill(row + DOWN[i], col + RIGHT[i]);
        if (json_is(json_get(view, "heading"), directions[i])) worth += 1;  // This only breaks a tie.
        if (worth > best) {
            order = directions[i];
            best = worth;
        }
    }
    printf("[\"%s\"]\n", order);
}

// Reads one view on each line, and writes one action on each line.
int main(void) {
    for (Json view; (view = json_read_line(stdin));) {
        act(view);
        fflush(stdout);
    }
}
