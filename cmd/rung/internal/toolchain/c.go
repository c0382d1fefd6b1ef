package toolchain

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

//go:embed support
var support embed.FS

// IncludeFolders are searched for headers, from the top of the source.
var IncludeFolders = []string{".", "include", "src"}

var (
	// Assertions stay on, as they do with gcc -O2. WASI has clock, signal and getpid only on request.
	commonFlags = []string{
		"-O2", "-g0", "-UNDEBUG", "-msimd128",
		"-D_WASI_EMULATED_PROCESS_CLOCKS", "-D_WASI_EMULATED_SIGNAL", "-D_WASI_EMULATED_GETPID",
	}
	cFlags = []string{"-std=gnu17", "-x", "c"}
	// Under later standards, libc++'s headers include fewer others than those of gcc do.
	cppFlags  = []string{"-std=gnu++20", "-D_LIBCPP_ENABLE_CXX17_REMOVED_RANDOM_SHUFFLE", "-x", "c++"}
	linkFlags = []string{
		"-O2", "-s", "-Wl,-z,stack-size=" + strconv.Itoa(stackBytes),
		"-lwasi-emulated-process-clocks", "-lwasi-emulated-signal", "-lwasi-emulated-getpid",
	}
	exceptionFlags = []string{"-fwasm-exceptions", "-mllvm", "-wasm-use-legacy-eh=false"}
)

// IsC reports whether a file of that name is compiled, as C or as C++.
func IsC(name string) bool { return path.Ext(name) == ".c" || isCPP(name) }

func isCPP(name string) bool {
	return path.Ext(name) == ".C" || slices.Contains([]string{".cc", ".cpp", ".cxx", ".c++"}, strings.ToLower(path.Ext(name)))
}

// A compiler is clang, set up for WASI.
type compiler struct {
	// c and cpp compile, and linkC and linkCPP link.
	c, cpp, linkC, linkCPP command
	// throws is whether C++ has exceptions. If it has none, lack says so, and what to do.
	throws bool
	lack   string
	// libraries returns the arguments that link the C++ library, if linkCPP does not.
	libraries func(ctx context.Context, progress io.Writer) ([]string, error)
}

// findCompiler takes the WASI SDK that the environment names, then zig, and then an SDK in its usual place.
func findCompiler(ctx context.Context, cache string) (*compiler, error) {
	if dir := os.Getenv("WASI_SDK_PATH"); dir != "" {
		return openSDK(dir)
	}
	if found := findZig(ctx); found != nil {
		return found.compiler(cache)
	}
	if sdk, err := openSDK("/opt/wasi-sdk"); err == nil {
		return sdk, nil
	}
	return nil, errors.New("there is no compiler of C and C++ for WebAssembly. Get zig with `pip install ziglang`, or from " +
		"https://ziglang.org/download onto your PATH. Or set WASI_SDK_PATH to the folder of a WASI SDK")
}

// C compiles files of C and C++, named from dir with slashes, and links them.
// It keeps the C++ library in the folder cache, if it must build one.
func C(ctx context.Context, dir string, units []string, cache string, progress io.Writer) ([]byte, error) {
	cc, err := findCompiler(ctx, cache)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	scratch, err := os.MkdirTemp("", "rung-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, support); err != nil {
		return nil, err
	}
	wasm, err := cc.build(ctx, dir, units, scratch, progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return wasm, nil
}

func (cc *compiler) build(ctx context.Context, dir string, units []string, scratch string, progress io.Writer) ([]byte, error) {
	flags := append(slices.Clone(commonFlags), "-idirafter", filepath.Join(scratch, "support", "include"))
	for _, folder := range IncludeFolders {
		// A folder that is searched last cannot hide a standard header behind a file such as "version".
		flags = append(flags, "-iquote", folder, "-idirafter", folder)
	}
	objects, err := cc.compile(ctx, dir, units, flags, filepath.Join(scratch, "own"), progress)
	if err != nil {
		if !cc.throws && strings.Contains(err.Error(), "exceptions disabled") {
			err = fmt.Errorf("%w\n%s", err, cc.lack)
		}
		return nil, Failure(err.Error())
	}
	if !slices.ContainsFunc(objects, definesMain) {
		return nil, Failure("no file has `int main()` or `int main(int argc, char **argv)`, where a program starts")
	}
	link := cc.linkC
	if slices.ContainsFunc(units, isCPP) {
		more, err := cc.cppRuntime(ctx, scratch, progress)
		if err != nil {
			return nil, err
		}
		link, objects = cc.linkCPP, append(objects, more...)
	}
	if _, err := run(link.in(ctx, scratch, slices.Concat(objects, linkFlags, []string{"-o", "program.wasm"})...), progress); err != nil {
		return nil, Failure(nameObjects(err.Error(), objects, units))
	}
	return os.ReadFile(filepath.Join(scratch, "program.wasm"))
}

// definesMain looks for clang's two names for main. With neither, the linker says nothing, and the program traps.
func definesMain(object string) bool {
	data, _ := os.ReadFile(object)
	return bytes.Contains(data, []byte("__main_void")) || bytes.Contains(data, []byte("__main_argc_argv"))
}

// nameObjects has the linker's messages name the files that the user wrote.
func nameObjects(message string, objects, units []string) string {
	for i, unit := range units {
		message = strings.ReplaceAll(message, objects[i], unit)
	}
	return message
}

// cppRuntime returns what C++ is linked with. The order matters: see support/uncaught.cpp.
func (cc *compiler) cppRuntime(ctx context.Context, scratch string, progress io.Writer) ([]string, error) {
	if !cc.throws {
		return nil, nil
	}
	libraries, err := cc.libraries(ctx, progress)
	if err != nil {
		return nil, err
	}
	objects, err := cc.compile(ctx, scratch, []string{"support/tag.c", "support/uncaught.cpp"},
		[]string{"-O2", "-g0", "-mexception-handling"}, filepath.Join(scratch, "support"), progress)
	return append(libraries, objects...), err
}

// compile returns an object file for each unit, whose path starts with prefix.
// It reports on the units in their order, whichever is done first.
func (cc *compiler) compile(ctx context.Context, dir string, units, flags []string, prefix string, progress io.Writer) ([]string, error) {
	objects, warnings, errs := make([]string, len(units)), make([]bytes.Buffer, len(units)), make([]error, len(units))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, unit := range units {
		objects[i] = fmt.Sprintf("%s-%d.o", prefix, i)
		compile := slices.Concat(cc.c, cFlags)
		if isCPP(unit) {
			compile = slices.Concat(cc.cpp, cppFlags)
		}
		group.Go(func() error {
			_, errs[i] = run(compile.in(ctx, dir, slices.Concat(flags, []string{"-c", asFile(unit), "-o", objects[i]})...), &warnings[i])
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	for i := range warnings {
		_, _ = warnings[i].WriteTo(progress) // A warning that cannot be shown is no reason to stop.
	}
	return objects, errors.Join(errs...)
}
