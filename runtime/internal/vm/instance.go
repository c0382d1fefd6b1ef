package vm

import (
	"context"
	"errors"
	"time"

	"github.com/rung-ladder/rung/internal/guard"
	"github.com/rung-ladder/rung/runtime/internal/engine"
	"github.com/rung-ladder/rung/runtime/internal/meter"
	"github.com/rung-ladder/rung/runtime/internal/wasm"
)

// The ceilings that stop a guest.
var (
	ErrFuel   = errors.New("out of fuel")
	ErrStack  = errors.New("out of stack")
	ErrMemory = errors.New("out of memory")
)

// Trap is a guest's crash, in the engine's words.
type Trap = engine.Trap

// ErrGrowth is the platform's fault: a guest must not be left to act on it.
var ErrGrowth = errors.New("the engine could not give a guest memory that it was allowed")

// slice is the fuel that a guest gets at a time. Go cannot preempt compiled code,
// so its collector, and with it the whole process, waits until that is spent.
func (w Watch) slice() int64 {
	switch w {
	case Closely:
		return 1 << 15 // 4 ms, if every instruction misses the cache
	case Runtime:
		return 1 << 18 // a script can make only a few of an interpreter's instructions miss
	default:
		return 1 << 20 // a fraction of a millisecond of ordinary code
	}
}

// Instance is one running copy of a module. It is not safe for concurrent use.
type Instance struct {
	// Host serves the imports given to [New].
	Host engine.Host

	// Dry, if set, is called when the budget is spent. It may wait and call
	// [Instance.Allow] again. The guest then pays what it overspent, and goes on.
	Dry func() error

	// Guard, if set, is checked whenever the guest yields. Its owner starts and stops it.
	Guard *guard.Guard

	// MemoryRefused records that the guest was denied a growth.
	MemoryRefused bool

	guest        engine.Instance
	module       *Module
	gauge, stack engine.Global
	pace         engine.Global // nil unless it is watched closely
	maxMemory    int
	granted      int // the size of memory after the growth that was last allowed, until that is checked

	ctx      context.Context
	deadline time.Time
	budget   int64
	issued   int64 // fuel put in the gauge or charged by the host since Allow
	stopped  error // why the host stopped the guest
}

// Instantiate returns an instance in which no code has run yet.
func (m *Module) Instantiate(maxMemory, maxStack int) (*Instance, error) {
	if int64(m.memory.Min)*wasm.PageBytes > int64(maxMemory) {
		return nil, ErrMemory
	}
	i := &Instance{module: m, maxMemory: maxMemory}
	var err error
	if i.guest, err = m.compiled.Instantiate(i.serve, maxMemory); err != nil {
		return nil, err
	}
	i.gauge, i.stack = i.guest.Global(meter.FuelExport), i.guest.Global(meter.StackExport)
	i.stack.Set(uint64(maxStack))
	if m.watch == Closely {
		i.pace = i.guest.Global(meter.PaceExport)
	}
	return i, nil
}

// Allow gives the guest a new budget, to use until ctx ends or the deadline,
// if it is not zero, passes.
func (i *Instance) Allow(ctx context.Context, deadline time.Time, fuel int64) {
	i.ctx, i.deadline, i.budget = ctx, deadline, fuel
	i.issued = min(fuel, i.module.watch.slice())
	i.gauge.Set(uint64(i.issued))
}

// Used returns the fuel spent since [Instance.Allow].
func (i *Instance) Used() int64 { return i.issued - int64(i.gauge.Get()) }

// Charge bills the guest for work that the host is about to do for it.
func (i *Instance) Charge(fuel int64) error {
	left := int64(i.gauge.Get()) - fuel
	i.gauge.Set(uint64(left))
	if left < 0 {
		return i.refuel()
	}
	return nil
}

func (i *Instance) refuel() error {
	if overdraft := i.Used() - i.budget; overdraft > 0 {
		if i.Dry == nil {
			return ErrFuel
		}
		if err := i.Dry(); err != nil {
			return err
		}
		return i.Charge(overdraft)
	}
	return i.yield()
}

// yield lets the host stop the guest, and else gives it a slice of what is left of its budget.
func (i *Instance) yield() error {
	if err := i.ctx.Err(); err != nil {
		return err
	}
	if !i.deadline.IsZero() && time.Now().After(i.deadline) {
		return context.DeadlineExceeded
	}
	if err := i.Guard.Check(); err != nil {
		return err
	}
	used, slice := i.Used(), i.module.watch.slice()
	more := min(i.budget-used, slice) // An overdraft stays in the gauge, for refuel to find.
	i.issued = used + more
	i.gauge.Set(uint64(more))
	if i.pace != nil {
		i.pace.Set(uint64(slice))
	}
	return nil
}

func (i *Instance) serve(function int, args []uint64) (result uint64, err error) {
	switch {
	case !i.grewAsGranted():
		err = ErrGrowth
	case function == importRefuel:
		err = i.refuel()
	case function == importYield:
		err = i.yield()
	case function == importGrow:
		result, err = i.mayGrow(args[0])
	default:
		result, err = i.Host(function-meterImports, args)
	}
	i.stopped = err
	return result, err
}

// grewAsGranted is false if the engine failed to make the growth that was last allowed.
func (i *Instance) grewAsGranted() bool {
	granted := i.granted
	i.granted = 0
	return granted == 0 || len(i.Memory()) >= granted
}

func (i *Instance) mayGrow(pages uint64) (yes uint64, err error) {
	total := uint64(len(i.Memory()))/wasm.PageBytes + pages
	if own := i.module.memory; own.HasMax && total > uint64(own.Max) {
		return 0, nil
	}
	if total*wasm.PageBytes > uint64(i.maxMemory) {
		i.MemoryRefused = true
		return 0, nil
	}
	i.granted = int(total * wasm.PageBytes)
	return 1, i.Charge(int64(pages) * meter.PagePrice)
}

// Start runs the module's start function, if it has one.
func (i *Instance) Start() error {
	if !i.module.hasStart {
		return nil
	}
	_, err := i.Call(meter.StartExport)
	return err
}

// Call calls an export. It fails with one of the ceilings' errors, a [Trap], the
// context's error, what the host stopped the guest with, or a fault of the
// engine's own. The instance is then fit only to be closed.
func (i *Instance) Call(name string, args ...uint32) (uint64, error) {
	result, err := i.guest.Call(name, args...)
	switch {
	case err != nil && i.stopped != nil:
		return 0, i.stopped
	case !i.grewAsGranted():
		return 0, ErrGrowth
	case err == nil && i.module.throws && i.Global(meter.ThrownExport) != 0:
		err = engine.ErrUncaught
	case err == nil:
		return result, i.Charge(0) // the guest may not have looked at the gauge since it last paid
	}
	switch {
	case !errors.As(err, new(Trap)):
		return 0, err
	case int32(i.stack.Get()) < 0:
		return 0, ErrStack
	case i.MemoryRefused:
		return 0, ErrMemory
	default:
		return 0, err
	}
}

// Memory is valid until the guest next runs.
func (i *Instance) Memory() []byte { return i.guest.Memory() }

// Global returns the bits of an exported mutable number.
func (i *Instance) Global(name string) uint64 { return i.guest.Global(name).Get() }

func (i *Instance) Close() { i.guest.Close() }
