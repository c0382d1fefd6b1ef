package node

import (
	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/kalam/worker"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma"
)

const maxConfigBytes = 1 << 20

// Config is the operator's rung.toml. One file serves up, serve and worker.
type Config struct {
	// Listen is the address of the site and the API.
	Listen string `toml:"listen"`
	// DB is the URL of a Postgres server. Without one Rung runs its own.
	DB string `toml:"db"`
	// MemoryBytes is the budget that matches, checks and live bots share in this
	// process. Default half of the machine's or the container's memory, at least 256 MiB.
	MemoryBytes int64 `toml:"memory_bytes"`
	soma.Settings
	Worker   worker.Config   `toml:"worker"`
	Sandbox  sandbox.Config  `toml:"sandbox"`
	Postgres postgres.Config `toml:"postgres"`
}

// ReadConfig reads a rung.toml, and refuses keys that it does not know.
func ReadConfig(name string) (config Config, err error) {
	data, err := userfile.Read(name, maxConfigBytes)
	if err != nil {
		return config, err
	}
	return config, userfile.TOML(name, data, &config)
}
