// The work of ../work.py. It lies here since Go allows no C file in a package without cgo.

#include <stdio.h>
#include <string.h>

#define SIDE 128

static const int STEPS[4][2] = {{-1, 0}, {0, 1}, {1, 0}, {0, -1}};
static int distance[SIDE][SIDE], queue[SIDE * SIDE][2];

static long long loop(int steps) {
    long long total = 0;
    for (int i = 0; i < steps; i++) total = (total * 3 + i) % 1000003;
    return total;
}

static long long search(void) {
    long long sum = 0;
    int last = 0;
    memset(distance, -1, sizeof distance);
    queue[0][0] = 0, queue[0][1] = 1, distance[0][1] = 0;
    for (int next = 0; next <= last; next++) {
        int row = queue[next][0], col = queue[next][1];
        sum += distance[row][col];
        for (int i = 0; i < 4; i++) {
            int r = (row + STEPS[i][0] + SIDE) % SIDE, c = (col + STEPS[i][1] + SIDE) % SIDE;
            if (distance[r][c] < 0 && (r * 7 + c * 3) % 11) {
                distance[r][c] = distance[row][col] + 1;
                last++;
                queue[last][0] = r, queue[last][1] = c;
            }
        }
    }
    return sum;
}

int main(void) {
    char line[100];
    int steps, searches;
    while (fgets(line, sizeof line, stdin) && sscanf(line, "{\"loop\":%d,\"search\":%d}", &steps, &searches) == 2) {
        long long answer = loop(steps);
        while (searches--) answer += search();
        printf("%lld\n", answer);
        fflush(stdout);
    }
}
