package sandbox

import (
	"context"
	"errors"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/vm"
)

// Instance makes many calls to one instance of a component, as a browser's
// viewer does, to test that a cartridge survives it. It is not safe for
// concurrent use.
type Instance struct {
	component *Component
	guest     *vm.Instance
}

// Instance returns an instance, which starts with its first call.
func (c *Component) Instance() *Instance { return &Instance{component: c} }

// Call is [Component.Call] without the fresh instance. After a failure that is
// not the guest's own error, the next call starts a new one.
func (i *Instance) Call(ctx context.Context, function string, input []byte) ([]byte, error) {
	output, _, err := i.measure(ctx, function, input)
	return output, err
}

// Close frees the instance.
func (i *Instance) Close() error {
	if i.guest != nil {
		i.guest.Close()
		i.guest = nil
		<-i.component.sandbox.instances
	}
	return nil
}

func (i *Instance) measure(ctx context.Context, function string, input []byte) ([]byte, Usage, error) {
	c := i.component
	if most := c.limits.MaxRequestBytes; len(input) > most {
		return nil, Usage{}, failure(requestSize, function, "the input is %d bytes; the most is %d", len(input), most)
	}
	if err := ctx.Err(); err != nil {
		return nil, Usage{}, c.classify(function, err)
	}
	deadline := time.Now().Add(c.limits.Timeout())
	leave, err := c.enter(ctx, deadline, function)
	if err != nil {
		return nil, Usage{}, err
	}
	defer leave()

	fresh := i.guest == nil
	if fresh {
		if err := i.instantiate(function); err != nil {
			return nil, Usage{}, c.classify(function, err)
		}
	}
	i.guest.Allow(ctx, deadline, c.limits.FuelBackstop)
	call := call{c, i.guest, function}
	output, err := call.run(fresh, input)
	usage := Usage{i.guest.Used(), len(i.guest.Memory())}
	if err != nil && !answered(err) {
		i.Close()
	}
	return output, usage, c.classify(function, err)
}

func (i *Instance) instantiate(function string) (err error) {
	c := i.component
	select {
	case c.sandbox.instances <- struct{}{}:
	default:
		return failure(noInstance, function, "%d instances are live already", cap(c.sandbox.instances))
	}
	if i.guest, err = c.module.Instantiate(c.limits.MaxMemoryBytes, c.limits.MaxStackBytes); err != nil {
		<-c.sandbox.instances
	}
	return err
}

// classify turns the reasons that a guest stops for into an [*Error].
func (c *Component) classify(function string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, vm.ErrFuel):
		return failure(overFuel, function, "the call used more than %d fuel", c.limits.FuelBackstop)
	case errors.Is(err, vm.ErrMemory):
		return failure(overMemory, function, "the call needed more than %d bytes of memory", c.limits.MaxMemoryBytes)
	case errors.Is(err, vm.ErrStack):
		return failure(trap, function, "the call needed more than %d bytes of stack", c.limits.MaxStackBytes)
	case errors.Is(err, context.DeadlineExceeded):
		return failure(timeout, function, "the call passed its deadline")
	case errors.As(err, new(vm.Trap)):
		return failure(trap, function, "the component crashed") // engines word the cause differently
	default:
		return err
	}
}
