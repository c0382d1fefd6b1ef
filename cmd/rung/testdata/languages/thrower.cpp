// Its orders hang on the last bits of its arithmetic and on the clock, and reach main as an exception.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <string>

static void decide(double &state, int depth) {
  state = std::sin(std::exp(state)) + std::cbrt(state + depth);
  if (depth > 0) return decide(state, depth - 1);
  unsigned long long bits;
  std::memcpy(&bits, &state, sizeof bits);
  throw bits + std::chrono::steady_clock::now().time_since_epoch().count();
}

static int countAnts(const std::string &view) {
  int ants = 0, depth = 0;
  for (size_t at = view.find('[', view.find("\"mine\""));; at++) {
    if (view[at] == '[' && ++depth == 2) ants++;
    if (view[at] == ']' && --depth == 0) return ants;
  }
}

int main() {
  double state = 0.5;
  for (std::string view; std::getline(std::cin, view);) {
    try {
      decide(state, 5);
    } catch (unsigned long long mix) {
      std::string orders;
      for (int i = 0; i < countAnts(view); i++) orders += std::string(i ? ",\"" : "\"") + "NESW"[mix % 4] + "\"";
      std::cout << "[" << orders << "]" << std::endl;
    }
  }
}
