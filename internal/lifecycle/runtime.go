package lifecycle

// A RuntimeState is how far a ladder's furthest worker has come with a build of a runtime.
type RuntimeState string

// The states of a build. While nothing wants it, it is "idle".
const (
	RuntimeFetching    RuntimeState = "fetching"
	RuntimeCompiling   RuntimeState = "compiling"
	RuntimeReady       RuntimeState = "ready"
	RuntimeUnavailable RuntimeState = "unavailable"
)

// HoldsUp reports whether scripts must wait for the build.
func (s RuntimeState) HoldsUp() bool {
	return s == RuntimeFetching || s == RuntimeCompiling || s == RuntimeUnavailable
}
