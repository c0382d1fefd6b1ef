package config

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Sandbox is the [sandbox] table.
type Sandbox struct {
	// Engine is "wazero", the default, or "wasmtime" in a binary built with
	// -tags wasmtime. Both give the same results, fuel counts and errors.
	Engine string `toml:"engine"`

	// Kernel forces the set of kernels that models run on, and is empty for the
	// fastest. All give the same bits. The commands take it from RUNG_KERNEL.
	Kernel string `toml:"-"`

	// CacheDir keeps compiled code between runs. Empty means no disk cache.
	CacheDir string `toml:"cache_dir"`

	// CacheBytes bounds the code in CacheDir. Past it the oldest is deleted, and
	// compiled again if it is needed. Default 2 GiB.
	CacheBytes int64 `toml:"cache_bytes"`

	// Optional is for a command that may never run a guest. In a process that is
	// unfit, it is then each load that fails, and not the making of the sandbox.
	Optional bool `toml:"-"`

	Limits

	// Long holds the ceilings of calls that cover a whole match.
	Long LongLimits `toml:"long"`

	// Overrides lower ceilings for single components.
	Overrides []Override `toml:"overrides"`
}

// Limits are the ceilings on a component and on each call to it.
type Limits struct {
	// MaxComponentBytes bounds a component or a program. Default 16 MiB.
	MaxComponentBytes int `toml:"max_component_bytes"`

	// MaxMemoryBytes bounds a call's linear memory. Default 64 MiB, under 2 GiB.
	MaxMemoryBytes int `toml:"max_memory_bytes"`

	// MaxTimeoutMS bounds a call by the wall clock, unless the caller's
	// deadline is sooner. Default 5,000.
	MaxTimeoutMS int `toml:"max_timeout_ms"`

	// MaxRequestBytes bounds a call's input, and so a wave. Default 1 MiB.
	MaxRequestBytes int `toml:"max_request_bytes"`

	// MaxResponseBytes bounds a call's output. Default 1 MiB.
	MaxResponseBytes int `toml:"max_response_bytes"`

	// MaxConcurrencyPerFunction is how many calls to one function run at once.
	// Further calls wait until their deadline. Default 64.
	MaxConcurrencyPerFunction int `toml:"max_concurrency_per_function"`

	// MaxLiveInstances is how many instances exist at once over all components.
	// Default 256, at least MaxConcurrencyPerFunction.
	MaxLiveInstances int `toml:"max_live_instances"`

	// FuelBackstop bounds a call's work, in about one unit for each
	// instruction. Default 100,000,000,000.
	FuelBackstop int64 `toml:"fuel_backstop"`

	// MaxStackBytes bounds call depth: the sum of the nominal sizes of the
	// frames in progress. Default and most 4 MiB.
	MaxStackBytes int `toml:"max_stack_bytes"`

	// LinearMemoryKeepResidentBytes is the largest memory that is
	// kept for another call. More spares large calls their page faults, and
	// holds more while idle. Default 16 MiB.
	LinearMemoryKeepResidentBytes int `toml:"linear_memory_keep_resident_bytes"`
}

// LongLimits replace ceilings for calls that cover a whole match, such as
// decoding a replay.
type LongLimits struct {
	MaxMemoryBytes   int `toml:"max_memory_bytes"`   // default 256 MiB, under 2 GiB
	MaxTimeoutMS     int `toml:"max_timeout_ms"`     // default 60,000
	MaxRequestBytes  int `toml:"max_request_bytes"`  // default 32 MiB
	MaxResponseBytes int `toml:"max_response_bytes"` // default 32 MiB
}

// Override lowers ceilings for the component loaded under ID, long calls
// included. A field left at zero changes nothing; one above the sandbox's
// ceiling is an error.
type Override struct {
	ID               string `toml:"id"`
	TimeoutMS        int    `toml:"timeout_ms"`
	MaxMemoryBytes   int    `toml:"max_memory_bytes"`
	MaxConcurrency   int    `toml:"max_concurrency"`
	MaxRequestBytes  int    `toml:"max_request_bytes"`
	MaxResponseBytes int    `toml:"max_response_bytes"`
}

const (
	mib = 1 << 20

	// MostBytes keeps every address and length within a signed 32-bit integer.
	MostBytes = 1<<31 - 1
	// MostStackBytes is the deepest stack that the engines are set up for.
	MostStackBytes = 4 * mib
	mostTimeoutMS  = 24 * 60 * 60 * 1000
	mostInstances  = 1 << 16
)

// Resolve fills in the defaults and reports every setting that is out of range.
func (c Sandbox) Resolve() (Sandbox, error) {
	problems := []error{
		settle("max_component_bytes", &c.MaxComponentBytes, 16*mib, MostBytes),
		settle("max_memory_bytes", &c.MaxMemoryBytes, 64*mib, MostBytes),
		settle("max_timeout_ms", &c.MaxTimeoutMS, 5_000, mostTimeoutMS),
		settle("max_request_bytes", &c.MaxRequestBytes, mib, MostBytes),
		settle("max_response_bytes", &c.MaxResponseBytes, mib, MostBytes),
		settle("max_concurrency_per_function", &c.MaxConcurrencyPerFunction, 64, mostInstances),
		settle("max_live_instances", &c.MaxLiveInstances, 256, mostInstances),
		settle("max_stack_bytes", &c.MaxStackBytes, MostStackBytes, MostStackBytes),
		settle("linear_memory_keep_resident_bytes", &c.LinearMemoryKeepResidentBytes, 16*mib, MostBytes),
	}
	problems = append(problems,
		settle("long.max_memory_bytes", &c.Long.MaxMemoryBytes, max(256*mib, c.MaxMemoryBytes), MostBytes),
		settle("long.max_timeout_ms", &c.Long.MaxTimeoutMS, max(60_000, c.MaxTimeoutMS), mostTimeoutMS),
		settle("long.max_request_bytes", &c.Long.MaxRequestBytes, max(32*mib, c.MaxRequestBytes), MostBytes),
		settle("long.max_response_bytes", &c.Long.MaxResponseBytes, max(32*mib, c.MaxResponseBytes), MostBytes),
	)
	c.CacheBytes = cmp.Or(c.CacheBytes, 2<<30)
	if c.CacheBytes < 0 {
		problems = append(problems, fmt.Errorf("cache_bytes is %d; it must be positive", c.CacheBytes))
	}
	c.FuelBackstop = cmp.Or(c.FuelBackstop, 100_000_000_000)
	if c.FuelBackstop < 0 {
		problems = append(problems, fmt.Errorf("fuel_backstop is %d; it must be positive", c.FuelBackstop))
	}
	if c.MaxLiveInstances < c.MaxConcurrencyPerFunction {
		problems = append(problems, fmt.Errorf("max_live_instances is %d; it must be at least max_concurrency_per_function, %d",
			c.MaxLiveInstances, c.MaxConcurrencyPerFunction))
	}
	return c, errors.Join(append(problems, c.checkOverrides()...)...)
}

func (c Sandbox) checkOverrides() (problems []error) {
	seen := map[string]bool{}
	for i, o := range c.Overrides {
		if o.ID == "" {
			problems = append(problems, fmt.Errorf("overrides[%d].id is missing", i))
		} else if seen[o.ID] {
			problems = append(problems, fmt.Errorf("overrides[%d].id repeats %q", i, o.ID))
		}
		seen[o.ID] = true

		check := func(name string, value, ceiling int) {
			if value < 0 || value > ceiling {
				problems = append(problems,
					fmt.Errorf("overrides[%d].%s is %d; an override may only lower the ceiling of %d", i, name, value, ceiling))
			}
		}
		check("timeout_ms", o.TimeoutMS, c.MaxTimeoutMS)
		check("max_memory_bytes", o.MaxMemoryBytes, c.MaxMemoryBytes)
		check("max_concurrency", o.MaxConcurrency, c.MaxConcurrencyPerFunction)
		check("max_request_bytes", o.MaxRequestBytes, c.MaxRequestBytes)
		check("max_response_bytes", o.MaxResponseBytes, c.MaxResponseBytes)
	}
	return problems
}

// LimitsFor returns the ceilings of a component's ordinary and long calls.
func (c Sandbox) LimitsFor(id string) (ordinary, long Limits) {
	ordinary, long = c.Limits, c.Limits
	long.MaxMemoryBytes = c.Long.MaxMemoryBytes
	long.MaxTimeoutMS = c.Long.MaxTimeoutMS
	long.MaxRequestBytes = c.Long.MaxRequestBytes
	long.MaxResponseBytes = c.Long.MaxResponseBytes
	for _, o := range c.Overrides {
		if o.ID == id {
			ordinary.lower(o)
			long.lower(o)
		}
	}
	return ordinary, long
}

func (l *Limits) lower(o Override) {
	lower := func(ceiling *int, to int) { *ceiling = min(*ceiling, cmp.Or(to, *ceiling)) }
	lower(&l.MaxTimeoutMS, o.TimeoutMS)
	lower(&l.MaxMemoryBytes, o.MaxMemoryBytes)
	lower(&l.MaxConcurrencyPerFunction, o.MaxConcurrency)
	lower(&l.MaxRequestBytes, o.MaxRequestBytes)
	lower(&l.MaxResponseBytes, o.MaxResponseBytes)
}

// Timeout is MaxTimeoutMS as a duration.
func (l *Limits) Timeout() time.Duration {
	return time.Duration(l.MaxTimeoutMS) * time.Millisecond
}
