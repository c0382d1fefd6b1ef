#include "tree.hpp"

int search(int depth) {
    if (depth == 0) throw OutOfTime();
    return 1 + search(depth - 1);
}

// Each call takes a kilobyte of the stack.
int descend(int depth) {
    volatile char board[1000];
    board[depth % 1000] = 1;
    return depth == 0 ? 0 : descend(depth - 1) + board[depth % 1000];
}
