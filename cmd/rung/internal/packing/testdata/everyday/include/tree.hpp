#pragma once

#include <stdexcept>

struct OutOfTime : std::runtime_error {
    OutOfTime() : runtime_error("out of time") {}
};

int search(int depth);
int descend(int depth);
