// The tag that C++ throws. Since version 22, clang leaves it to a library to define, and zig has none that does.
__asm__(
    ".weak __cpp_exception\n"
    ".tagtype __cpp_exception i32\n"
    "__cpp_exception:\n");
