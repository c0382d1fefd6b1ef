package guard

import (
	"runtime"
	"slices"
	"sync"
	"time"
)

// Slowness is how many times longer than the reference this process takes over
// plain integer code. It is measured once, in about 10 ms.
func Slowness() float64 { return slowness() }

var slowness = sync.OnceValue(func() float64 {
	// A round is a chain of about 16 WebAssembly instructions, which at two to
	// the nanosecond stand for 8.
	const rounds, nominal = 1 << 18, 8 * time.Nanosecond
	var table [1 << 10]uint64
	return Measure(rounds*nominal, func() {
		x := uint64(1)
		for range rounds {
			slot := &table[x>>54]
			x = (x^*slot)*0x9e3779b97f4a7c15 + 1
			*slot = x
		}
	})
})

// Measure returns how many times longer than nominal work takes, in processor
// time, by the median of five runs. It is at least 1: a fast processor waits as
// long for memory as a slow one, so it earns no stricter limit.
func Measure(nominal time.Duration, work func()) float64 {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var times [5]time.Duration
	for i := range times {
		start := threadTime()
		work()
		times[i] = threadTime() - start
	}
	slices.Sort(times[:])
	return max(1, float64(times[len(times)/2])/float64(nominal))
}
