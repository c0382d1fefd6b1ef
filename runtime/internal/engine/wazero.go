package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

type wazeroEngine struct {
	runtime    wazero.Runtime
	cache      wazero.CompilationCache
	cacheDir   string
	cacheBytes int64
	memories   *memoryPool
	relays     *relayPool
	// compiling holds, by a module's SHA-256, a channel that closes when its compiler is done.
	compiling sync.Map
}

// hostKey finds an instance's [Host] in the context of its calls.
type hostKey struct{}

// wazeroStackBytes is the least native stack that wazero 1.12 gives a call before it overflows.
const wazeroStackBytes = 50_000_000

// wazeroFeatures are the parts of WebAssembly that a module may use.
const wazeroFeatures = api.CoreFeaturesV2

func newWazero(options Options) (Engine, error) {
	if err := checkProcessor(); err != nil {
		return nil, err
	}
	ctx := context.Background()
	e := &wazeroEngine{cache: wazero.NewCompilationCache(), cacheDir: options.CacheDir, cacheBytes: options.CacheBytes, memories: &memoryPool{keepBytes: options.KeepResidentBytes}}
	if options.CacheDir != "" {
		var err error
		if e.cache, err = wazero.NewCompilationCacheWithDir(options.CacheDir); err != nil {
			return nil, fmt.Errorf("cache_dir: %w", err)
		}
	}
	if err := e.startCompiler(ctx); err != nil {
		return nil, errors.Join(err, e.cache.Close(ctx))
	}
	e.memories.pages = newPageTracker()

	hosts := map[string]wazero.HostModuleBuilder{}
	for index, i := range options.Imports {
		if hosts[i.Module] == nil {
			hosts[i.Module] = e.runtime.NewHostModuleBuilder(i.Module)
		}
		hosts[i.Module].NewFunctionBuilder().
			WithGoFunction(wazeroImport(index, i.Type), wazeroTypes(i.Type.Params), wazeroTypes(i.Type.Results)).
			Export(i.Name)
	}
	for _, host := range hosts {
		if _, err := host.Instantiate(ctx); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	compiled, err := e.compile(ctx, relayModule())
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.relays = &relayPool{runtime: e.runtime, compiled: compiled}
	return e, nil
}

// startCompiler names the compiler, because wazero would otherwise fall back to
// its interpreter, whose stack ends at 2,000 frames and which is far too slow for
// the guard. The compiler panics if it cannot make memory executable.
func (e *wazeroEngine) startCompiler(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = noExecutableMemory(cause)
		}
	}()
	e.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().
		WithCoreFeatures(wazeroFeatures).WithDebugInfoEnabled(false).WithCompilationCache(e.cache))
	return nil
}

func wazeroTypes(types []wasm.ValueType) (converted []api.ValueType) {
	for _, t := range types {
		converted = append(converted, api.ValueType(t))
	}
	return converted
}

func wazeroImport(index int, t wasm.FuncType) api.GoFunc {
	return func(ctx context.Context, stack []uint64) {
		for i, param := range t.Params {
			if param == wasm.I32 {
				stack[i] = uint64(uint32(stack[i])) // the upper half is undefined
			}
		}
		result, err := ctx.Value(hostKey{}).(Host)(index, stack[:len(t.Params)])
		if err != nil {
			panic(err) // wazero's way to unwind the guest
		}
		if len(t.Results) > 0 {
			stack[0] = result
		}
	}
}

func (e *wazeroEngine) Compile(ctx context.Context, m *wasm.Module) (module Module, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			module, err = nil, fmt.Errorf("the compiler failed: %v", cause)
		}
	}()
	initial := &image{}
	if int64(m.Memory.Min)*wasm.PageBytes <= int64(e.memories.keepBytes) {
		initial = newImage(m.TakeActiveData())
	}
	kinds := exportReferences(m)
	compiled, err := e.compile(ctx, m)
	if err != nil {
		return nil, err
	}
	e.memories.pages.share(initial)
	return &wazeroModule{e, compiled, initial, kinds}, nil
}

func (e *wazeroEngine) compile(ctx context.Context, m *wasm.Module) (wazero.CompiledModule, error) {
	binary := m.Encode()
	defer e.takeTurn(binary)()
	compiled, err := e.compileCached(ctx, binary)
	if err != nil {
		return nil, e.blame(ctx, binary, err)
	}
	return compiled, nil
}

// InParallel returns a context in which a module is compiled on several cores, and the
// compiler stops when the context ends. It takes more memory. wasmtime always uses every core.
func InParallel(ctx context.Context) context.Context {
	const least, most = 2, 4 // With one worker, wazero does not look at the context.
	return experimental.WithCompilationWorkers(ctx, min(max(runtime.GOMAXPROCS(0), least), most))
}

// takeTurn waits until nobody else compiles the same bytes. wazero 1.12 shares a
// module that it reads from the disk before it has made the code to enter it.
func (e *wazeroEngine) takeTurn(binary []byte) (done func()) {
	key, mine := sha256.Sum256(binary), make(chan struct{})
	for {
		other, busy := e.compiling.LoadOrStore(key, mine)
		if !busy {
			return func() {
				e.compiling.Delete(key)
				close(mine)
			}
		}
		<-other.(chan struct{})
	}
}

func (e *wazeroEngine) Close() error {
	ctx := context.Background()
	return errors.Join(e.runtime.Close(ctx), e.cache.Close(ctx), e.memories.close())
}

type wazeroModule struct {
	engine   *wazeroEngine
	compiled wazero.CompiledModule
	initial  *image         // its data, which the pool applies faster than wazero does
	kinds    map[string]int // of the exports that are relayed
}

// anonymous lets one module have many instances at once.
var anonymous = wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(noRandom{})

// noRandom spares wazero seeding a generator, which only its own WASI would read.
type noRandom struct{}

func (noRandom) Read([]byte) (int, error) { return 0, errors.ErrUnsupported }

func (m *wazeroModule) Instantiate(host Host, maxMemory int) (Instance, error) {
	memory, err := m.engine.memories.get(m.initial, maxMemory)
	if err != nil {
		return nil, err
	}
	i := &wazeroInstance{ctx: context.WithValue(context.Background(), hostKey{}, host), memory: memory, of: m}
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory })
	i.module, err = m.engine.runtime.InstantiateModule(experimental.WithMemoryAllocator(i.ctx, allocator), m.compiled, anonymous)
	if err != nil {
		m.engine.memories.put(memory)
		return nil, err
	}
	return i, nil
}

func (m *wazeroModule) Close() error {
	return errors.Join(m.compiled.Close(context.Background()), m.initial.close())
}

type wazeroInstance struct {
	ctx    context.Context
	module api.Module
	memory *linearMemory
	of     *wazeroModule
}

func (i *wazeroInstance) Call(name string, args ...uint32) (uint64, error) {
	stack := make([]uint64, 2+len(args)) // a reference, the arguments, and room for a result
	for n, arg := range args {
		stack[1+n] = uint64(arg)
	}
	if kind, ok := i.of.kinds[name]; ok {
		stack[0] = i.module.ExportedGlobal(name).Get()
		err := i.of.engine.relays.call(i.ctx, kind, stack)
		return stack[0], wazeroFailure(err)
	}
	function := i.module.ExportedFunction(name)
	if function == nil {
		return 0, fmt.Errorf("the module exports no function %q", name)
	}
	err := function.CallWithStack(i.ctx, stack[1:])
	return stack[1], wazeroFailure(err)
}

func (i *wazeroInstance) Memory() []byte {
	return i.memory.bytes[:len(i.memory.bytes):len(i.memory.bytes)]
}

func (i *wazeroInstance) Global(name string) Global {
	return i.module.ExportedGlobal(name).(api.MutableGlobal)
}

func (i *wazeroInstance) Close() {
	_ = i.module.Close(i.ctx) // fails only to close files, and it has none
	i.of.engine.memories.put(i.memory)
}
