package sandbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/runtime/internal/component"
	"github.com/rung-ladder/rung/runtime/internal/vm"
)

// Component is a loaded plugin. It is safe for concurrent use.
type Component struct {
	*plugin
	limits config.Limits
}

// plugin is what a component shares with its [Component.Long].
type plugin struct {
	sandbox *Sandbox
	module  *vm.Module
	binding component.Binding
	long    config.Limits
	// permits bound the calls to each function.
	permits *wait.Lanes
}

// Usage is what a call consumed.
type Usage struct {
	Fuel        int64 // the same on every machine
	MemoryBytes int   // the size of linear memory at the end
}

// Load compiles a component, and calls each of the functions in selfTest with {},
// which must give a value or the guest's own error. id selects its
// [config.Override], if any. Signatures are the caller's to check, first.
//
// A component that can never run is refused as COMPONENT_INVALID. Any other
// error is a fault of the platform.
func (s *Sandbox) Load(ctx context.Context, id string, binary []byte, selfTest ...string) (*Component, error) {
	if err := s.mayLoad(binary, componentInvalid); err != nil {
		return nil, err
	}
	module, binding, err := component.Read(binary)
	if errors.As(err, new(component.LinkError)) {
		return nil, componentInvalid.at("link", err)
	} else if err != nil {
		return nil, componentInvalid.at("compile", err)
	}
	compiled, err := s.compile(ctx, module, vm.Loosely, componentInvalid)
	if err != nil {
		return nil, err
	}
	ordinary, long := s.config.LimitsFor(id)
	permits := wait.NewLanes(int64(ordinary.MaxConcurrencyPerFunction))
	c := &Component{&plugin{sandbox: s, module: compiled, binding: binding, long: long, permits: permits}, ordinary}
	for _, function := range selfTest {
		if err := c.selfTest(ctx, function); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

// selfTest refuses a crash or a ceiling, but not what depends on the machine's load.
func (c *Component) selfTest(ctx context.Context, function string) error {
	_, err := c.Call(ctx, function, []byte("{}"))
	failed, ok := errors.AsType[*Error](err)
	switch {
	case err == nil, answered(err):
		return nil
	case !ok, ctx.Err() != nil, Busy(err):
		return err
	case failed.TimedOut():
		return fmt.Errorf("self_test: %w", err)
	default:
		return componentInvalid.at("self_test", err)
	}
}

// Call calls function, by its full name, in a fresh instance, and returns its
// JSON. A failure of the call is an [*Error]. If ctx is cancelled, the error is
// the context's.
func (c *Component) Call(ctx context.Context, function string, input []byte) ([]byte, error) {
	output, _, err := c.Measure(ctx, function, input)
	return output, err
}

// Measure is [Component.Call], and also reports what the call consumed.
func (c *Component) Measure(ctx context.Context, function string, input []byte) ([]byte, Usage, error) {
	instance := Instance{component: c}
	defer instance.Close()
	return instance.measure(ctx, function, input)
}

// Long returns the same component under the ceilings of [config.LongLimits]. Closing
// either closes both.
func (c *Component) Long() *Component { return &Component{c.plugin, c.long} }

// Limits returns the ceilings on a call, after any override.
func (c *Component) Limits() config.Limits { return c.limits }

// Close frees the compiled code. No call may be in progress.
func (c *Component) Close() error { return c.module.Close() }

// enter waits for a permit to call function, and returns what gives it back.
func (c *Component) enter(ctx context.Context, deadline time.Time, function string) (leave func(), err error) {
	if leave, ok := c.permits.TryEnter(function); ok {
		return leave, nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	leave, err = c.permits.Enter(ctx, function, 1)
	if errors.Is(err, context.DeadlineExceeded) {
		err = failure(noPermit, function, "%d other calls held the function until the deadline", c.limits.MaxConcurrencyPerFunction)
	}
	return leave, err
}
