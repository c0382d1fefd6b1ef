// Package config is the operator's rung.toml, a type for each table. A setting
// that is left at zero takes its default.
package config

import (
	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/userfile"
)

const maxFileBytes = 1 << 20

// A File is a whole rung.toml. One file serves up, serve and worker.
type File struct {
	// Listen is the address of the site and the API.
	Listen string `toml:"listen"`
	// DB is the URL of a Postgres server. Without one Rung runs its own.
	DB string `toml:"db"`
	// MemoryBytes is the budget that matches, checks and live bots share in this
	// process. Default half of the machine's or the container's memory, at least 256 MiB.
	MemoryBytes int64 `toml:"memory_bytes"`
	Server
	Arcade   Arcade          `toml:"arcade"`
	Model    Model           `toml:"model"`
	Worker   Worker          `toml:"worker"`
	Sandbox  Sandbox         `toml:"sandbox"`
	Postgres postgres.Config `toml:"postgres"`
}

// Read reads a rung.toml, and refuses keys that it does not know.
func Read(name string) (config File, err error) {
	data, err := userfile.Read(name, maxFileBytes)
	if err != nil {
		return config, err
	}
	return config, userfile.TOML(name, data, &config)
}
