package toolchain

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// openSDK takes the folder of a WASI SDK. From version 33, an SDK has a second
// C++ library, with exceptions, which its clang picks by -fwasm-exceptions.
func openSDK(dir string) (*compiler, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(filepath.Join(dir, "bin", "clang")); err != nil {
		return nil, fmt.Errorf("WASI_SDK_PATH is %s, which has no bin/clang; set it to the folder of a WASI SDK, or unset it to use zig", dir)
	}
	sysroot := filepath.Join(dir, "share", "wasi-sysroot")
	flags := []string{"--target=wasm32-wasip1", "--sysroot=" + sysroot, "-ffile-prefix-map=" + dir + "=wasi-sdk"}
	c := append(command{filepath.Join(dir, "bin", "clang")}, flags...)
	cpp := append(command{filepath.Join(dir, "bin", "clang++")}, flags...)
	cc := &compiler{
		c: c, linkC: append(slices.Clone(c), "-Wl,--stack-first"),
		cpp: append(slices.Clone(cpp), "-fno-exceptions"), linkCPP: append(slices.Clone(cpp), "-Wl,--stack-first"),
		lack: "This WASI SDK's C++ library has no exceptions. Use version 33 or later, or unset WASI_SDK_PATH and `pip install ziglang`.",
	}
	if _, err := os.Stat(filepath.Join(sysroot, "lib", "wasm32-wasip1", "eh")); err == nil {
		cc.throws, cc.cpp, cc.linkCPP = true, slices.Concat(cpp, exceptionFlags), append(cc.linkCPP, "-fwasm-exceptions")
		cc.libraries = func(context.Context, io.Writer) ([]string, error) {
			return []string{"-lc++", "-lc++abi", "-lunwind"}, nil
		}
	}
	return cc, nil
}
