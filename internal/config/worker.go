package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
)

// Worker is the [worker] table.
type Worker struct {
	// Name stands for the machine: a match is checked by a worker of another
	// name, and sidelining goes by name. Default the host's name.
	Name string `toml:"name"`

	// Slots is how many cores matches may keep busy. Long matches share them.
	// Default the number of cores, at most 1,000.
	Slots int `toml:"slots"`

	// LeaseSeconds is how long a silent worker keeps its match. Shorter recovers
	// sooner and costs more renewals. Default 15, from 1 to 3,600.
	LeaseSeconds int `toml:"lease_seconds"`

	// DrainSeconds is how long matches may go on once the worker is told to stop.
	// Those still running are then handed back, at no cost to anyone. Default 25.
	DrainSeconds int `toml:"drain_seconds"`

	// EntryCacheBytes bounds the files of the entries that stay compiled.
	// Default 64 MiB.
	EntryCacheBytes int `toml:"entry_cache_bytes"`
}

// Resolve fills in the defaults and reports every setting that is out of range.
func (c Worker) Resolve() (Worker, error) {
	if c.Name == "" {
		host, err := os.Hostname()
		if err != nil {
			return c, fmt.Errorf("the worker needs a name: %w", err)
		}
		c.Name = host
	}
	var problems []error
	set := func(key string, value *int, fallback, most int) {
		if *value < 0 || *value > most {
			problems = append(problems, fmt.Errorf("worker.%s is %d; it must be from 1 to %d", key, *value, most))
		}
		*value = cmp.Or(*value, fallback)
	}
	set("slots", &c.Slots, runtime.GOMAXPROCS(0), 1000)
	set("lease_seconds", &c.LeaseSeconds, 15, 3600)
	set("drain_seconds", &c.DrainSeconds, 25, 6*3600)
	set("entry_cache_bytes", &c.EntryCacheBytes, 64<<20, 1<<40)
	return c, errors.Join(problems...)
}
