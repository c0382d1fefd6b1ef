package toolchain

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/internal/digest"
)

// oldestZig is the minor version of the first zig whose C++ library we can build.
const oldestZig = 15

// testedZig is the version that tools/interop pins.
const testedZig = "0.17.1"

// zigCommands are the ways to start zig. All but the first are those of PyPI's ziglang.
var zigCommands = []command{{"zig"}, {"python-zig"}, {"python3", "-m", "ziglang"}, {"python", "-m", "ziglang"}, {"py", "-m", "ziglang"}}

// zigSetting matches a line of `zig env`, which is JSON in some versions and ZON in others.
var zigSetting = regexp.MustCompile(`(?m)^\s*[."](\w+)"?\s*[=:]\s*(".*"),?\r?$`)

type zig struct {
	exe, version string
	// lib has the source of the C and C++ libraries.
	lib string
}

func findZig(ctx context.Context) *zig {
	// In a folder of the user's, Python could take their file for the module, and zig gives relative paths.
	dir, err := os.MkdirTemp("", "rung-zig-")
	if err != nil {
		return nil
	}
	defer os.Remove(dir)
	for _, start := range zigCommands {
		output, err := start.in(ctx, dir, "env").Output()
		settings := map[string]string{}
		for _, line := range zigSetting.FindAllStringSubmatch(string(output), -1) {
			settings[line[1]], _ = strconv.Unquote(strings.ReplaceAll(line[2], `\'`, "'"))
		}
		if z := (zig{settings["zig_exe"], settings["version"], settings["lib_dir"]}); err == nil && z.exe != "" {
			if !filepath.IsAbs(z.lib) {
				z.lib = filepath.Join(dir, z.lib)
			}
			return &z
		}
	}
	return nil
}

func (z *zig) compiler(cache string) (*compiler, error) {
	var major, minor int
	if _, err := fmt.Sscanf(z.version, "%d.%d", &major, &minor); err != nil || major == 0 && minor < oldestZig {
		return nil, fmt.Errorf("%s is zig %s, and 0.%d or later is needed; `pip install --upgrade ziglang` gets one", z.exe, z.version, oldestZig)
	}
	// Zig's choice of features overrides clang's own flags for them.
	target := []string{"-target", "wasm32-wasi", "-mcpu=baseline+simd128+exception_handling+reference_types", "-ffile-prefix-map=" + z.lib + "=zig"}
	// Linking as C keeps out zig's build of the C++ library, which has no exceptions and no file streams.
	link := command{z.exe, "cc", "-target", "wasm32-wasi"}
	cc := &compiler{
		c:     slices.Concat(command{z.exe, "cc"}, target),
		cpp:   slices.Concat(command{z.exe, "c++"}, target, exceptionFlags, []string{"-U_LIBCPP_HAS_FILESYSTEM", "-D_LIBCPP_HAS_FILESYSTEM=1"}),
		linkC: link, linkCPP: link, throws: true,
	}
	cc.libraries = func(ctx context.Context, progress io.Writer) ([]string, error) {
		library, err := z.library(ctx, cc, cache, progress)
		return []string{library}, err
	}
	return cc, nil
}

// libraryFlags are those of libc++ and libc++abi.
var libraryFlags = []string{
	"-Os", "-g0", "-w", "-DNDEBUG",
	"-D_LIBCPP_BUILDING_LIBRARY", "-D_LIBCXXABI_BUILDING_LIBRARY", "-DLIBCXX_BUILDING_LIBCXXABI", "-DLIBC_NAMESPACE=llvm_libc",
	"-D_LIBCXXABI_HAS_NO_THREADS", "-DLIBCXXABI_NON_DEMANGLING_TERMINATE", "-D_LIBUNWIND_HIDE_SYMBOLS",
}

// unbuilt are the files that need threads, or that another file stands in for.
var unbuilt = []string{
	"atomic", "barrier", "condition_variable", "condition_variable_destructor", "future", "mutex", "mutex_destructor", "shared_mutex", "thread",
	"cxa_thread_atexit", "cxa_demangle", "cxa_noexception", "new", "strstream",
}

// library returns the path of a C++ library with exceptions. The first call builds
// it from the source that zig ships, since a throw inside it, such as that of std::stoi, must work too.
func (z *zig) library(ctx context.Context, cc *compiler, cache string, progress io.Writer) (string, error) {
	recipe := digest.Of(fmt.Append(nil, z.version, cc.cpp, cppFlags, libraryFlags, unbuilt))
	library, err := filepath.Abs(filepath.Join(cache, recipe[len(recipe)-16:]+".a"))
	if _, missing := os.Stat(library); err != nil || missing == nil {
		return library, err
	}
	fmt.Fprintln(progress, "Building the C++ library. This takes about a minute, and is done once.")
	if err := os.MkdirAll(cache, 0o750); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(library), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	draft := filepath.Join(scratch, "library.a")
	if err := z.buildLibrary(ctx, cc, draft); ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", fmt.Errorf("the C++ library of zig %s does not build; `pip install ziglang==%s` gets one that does: %.2000s", z.version, testedZig, err.Error())
	}
	return library, os.Rename(draft, library)
}

func (z *zig) buildLibrary(ctx context.Context, cc *compiler, archive string) error {
	var units []string
	for _, folder := range []string{"libcxx/src", "libcxx/src/ryu", "libcxxabi/src"} {
		files, err := os.ReadDir(filepath.Join(z.lib, folder))
		if err != nil {
			return err
		}
		for _, file := range files {
			if name, isCPP := strings.CutSuffix(file.Name(), ".cpp"); isCPP && !slices.Contains(unbuilt, name) {
				units = append(units, filepath.Join(z.lib, folder, file.Name()))
			}
		}
	}
	flags := slices.Clone(libraryFlags)
	for _, folder := range []string{"libcxx/src", "libcxx/libc", "libunwind/include"} {
		flags = append(flags, "-I", filepath.Join(z.lib, folder))
	}
	// Zig 0.15 loses its own headers if it is run inside its lib folder.
	dir, unwindFile := filepath.Dir(archive), filepath.Join(z.lib, "libunwind/src/Unwind-wasm.c")
	unwinder, err := cc.compile(ctx, dir, []string{unwindFile}, slices.Concat(exceptionFlags, flags), archive+"-unwinder", io.Discard)
	if err != nil {
		return err
	}
	objects, err := cc.compile(ctx, dir, units, append(flags, "-std=c++23"), archive, io.Discard)
	if err != nil {
		return err
	}
	_, err = run(command{z.exe, "ar", "rcs", archive}.in(ctx, dir, append(objects, unwinder...)...), io.Discard)
	return err
}
