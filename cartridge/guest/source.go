//go:build !wasip1

package guest

import "embed"

// Source is this package's own files, from which a new game gets its copy. A
// cartridge is built without it.
//
//go:embed *.go
var Source embed.FS
