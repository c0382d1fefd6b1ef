package entry

import (
	"maps"
	"slices"
)

// A Sieve has the rules by which files are left out of an entry, for a browser to apply before it sends a folder.
type Sieve struct {
	// Names and Endings are those of litter, in lower case.
	Names   []string `json:"names"`
	Endings []string `json:"endings"`
	// A folder is litter if it holds one of Markers, or is one of Outputs and holds
	// no file with an ending of Scripts. It never is if it holds one of Mains.
	Markers []string `json:"markers"`
	Outputs []string `json:"outputs"`
	Scripts []string `json:"scripts"`
	Mains   []string `json:"mains"`
	// Environment is litter beside a pyvenv.cfg.
	Environment []string `json:"environment"`

	MaxFiles int `json:"maxFiles"`
	MaxBytes int `json:"maxBytes"`
}

// NewSieve returns the rules that [Of] follows.
func NewSieve() Sieve {
	scripts := slices.Concat(slices.Collect(maps.Values(scriptExtensions))...)
	slices.Sort(scripts)
	return Sieve{
		Names: append([]string{"__macosx"}, litterNames...), Endings: litterEndings,
		Markers: markers, Outputs: outputFolders, Scripts: scripts, Mains: mainNames,
		Environment: environmentParts, MaxFiles: MaxFiles, MaxBytes: MaxBytes,
	}
}
