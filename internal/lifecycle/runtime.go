package lifecycle

// A RuntimeState is how far a ladder's furthest worker has come with a build of a runtime.
type RuntimeState string

// The states of a build that hold scripts up. It may also be "ready", or "idle" while nothing wants it.
const (
	RuntimeFetching    RuntimeState = "fetching"
	RuntimeCompiling   RuntimeState = "compiling"
	RuntimeUnavailable RuntimeState = "unavailable"
)

// HoldsUp reports whether scripts must wait for the build.
func (s RuntimeState) HoldsUp() bool {
	return s == RuntimeFetching || s == RuntimeCompiling || s == RuntimeUnavailable
}
