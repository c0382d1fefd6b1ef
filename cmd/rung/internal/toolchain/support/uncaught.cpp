// In WebAssembly, an exception that nothing catches leaves the program with no word
// of what it was. So main runs inside a try here, and the log gets its type and message.
//
// Zig's linker cannot wrap a symbol. Instead this file is linked last, which makes
// its constructor the last to run, and the constructor does not return.

#include <cstdlib>
#include <exception>

// The C library's name for main, with or without arguments.
extern "C" int __main_void();

__attribute__((constructor)) static void run_main() {
    try {
        std::exit(__main_void());
    } catch (...) {
        std::terminate();
    }
}
