// An Ants bot. Each ant walks to the nearest food, rival hill or square that we have not seen.
//
// To make it better: send only one ant to each food, and stay out of fights that you would lose ("foes").
// What you write to stderr goes to your log.

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "json.h"

// A square is one number here: row * cols + col.
enum { MAX_SQUARES = 124 * 124, FAR = MAX_SQUARES };
static int rows, cols;

static bool water[MAX_SQUARES], taken[MAX_SQUARES];
static int distance[MAX_SQUARES];

// The bot lasts the whole match, so it can remember.
static bool seen[MAX_SQUARES];

// Reads [row, col].
static int read_square(Json place) { return json_int(json_at(place, 0)) * cols + json_int(json_at(place, 1)); }

// Marks the squares that are 1 in [value, run, value, run, ...], which covers the board row by row.
static void mark_squares(Json rle, bool *marks) {
    int at = 0;
    for (Json value = json_first(rle); value; value = json_next(json_next(value))) {
        int run = json_int(json_next(value));
        if (json_int(value) == 1) memset(marks + at, true, run);
        at += run;
    }
}

// The square to the north (0), east (1), south (2) or west (3). The board wraps at its edges.
static int neighbour(int square, int direction) {
    static const int down[] = {-1, 0, 1, 0}, right[] = {0, 1, 0, -1};
    int row = (square / cols + down[direction] + rows) % rows;
    int col = (square % cols + right[direction] + cols) % cols;
    return row * cols + col;
}

// Finds how many steps each square is from the nearest one at distance 0. This is a breadth-first search.
static void spread_distances(void) {
    static int queue[MAX_SQUARES];
    int length = 0;
    for (int square = 0; square < rows * cols; square++) {
        if (distance[square] == 0) queue[length++] = square;
    }
    for (int i = 0; i < length; i++) {
        for (int direction = 0; direction < 4; direction++) {
            int near = neighbour(queue[i], direction);
            if (distance[near] == FAR && !water[near]) {
                distance[near] = distance[queue[i]] + 1;
                queue[length++] = near;
            }
        }
    }
}

// Reads the view, and gives each goal the distance 0.
static void look(Json view) {
    rows = json_int(json_at(json_get(view, "size"), 0));
    cols = json_int(json_at(json_get(view, "size"), 1));
    if (!memchr(seen, false, rows * cols)) memset(seen, false, sizeof seen);  // Explore it all again.
    mark_squares(json_get(json_get(view, "vis"), "rle"), seen);
    mark_squares(json_get(json_get(view, "water"), "rle"), water);
    for (int square = 0; square < rows * cols; square++) {
        seen[square] |= water[square];
        distance[square] = seen[square] ? FAR : 0;
        taken[square] = false;
    }
    JSON_EACH(hill, json_get(view, "hills")) {
        if (json_int(json_at(hill, 2)) != 0) distance[read_square(hill)] = 0;
    }
    // Food is in the way, and two ants on one square both die.
    JSON_EACH(food, json_get(view, "food")) {
        distance[read_square(food)] = 0;
        taken[read_square(food)] = true;
    }
    JSON_EACH(ant, json_get(view, "mine")) taken[read_square(ant)] = true;
}

// Prints an order for each ant of "mine".
static void act(Json view) {
    look(view);
    spread_distances();
    const char *comma = "";
    printf("[");
    JSON_EACH(place, json_get(view, "mine")) {
        int ant = read_square(place), target = ant, best = FAR;
        char order = '-';
        for (int direction = 0; direction < 4; direction++) {
            int near = neighbour(ant, direction);
            if (!taken[near] && distance[near] < best) {
                order = "NESW"[direction];
                target = near;
                best = distance[near];
            }
        }
        taken[ant] = false;
        taken[target] = true;
        printf("%s\"%c\"", comma, order);
        comma = ",";
    }
    printf("]\n");
}

// Reads one view on each line, and writes one action on each line.
int main(void) {
    for (Json view; (view = json_read_line(stdin));) {
        act(view);
        fflush(stdout);
    }
}
