package wasi

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/runtime/internal/engine"
)

var errDry = errors.New("out of fuel")

// A rig is a guest with a kibibyte of memory, and the world around it.
type rig struct {
	t       *testing.T
	system  *System
	memory  [1024]byte
	fuel    int64 // left
	input   []byte
	output  [Stderr + 1][]byte
	elapsed time.Duration
}

func newRig(t *testing.T, seed uint64) *rig {
	r := &rig{t: t, fuel: 1 << 40}
	r.system = NewSystem(r, r, seed, Setting{})
	return r
}

func (r *rig) Memory() []byte { return r.memory[:] }

func (r *rig) Charge(fuel int64) error {
	if r.fuel -= fuel; r.fuel < 0 {
		return errDry
	}
	return nil
}

func (r *rig) Input(n int) ([]byte, error) {
	taken := r.input[:min(n, len(r.input))]
	r.input = r.input[len(taken):]
	return taken, nil
}

func (r *rig) Output(stream int, data []byte) { r.output[stream] = append(r.output[stream], data...) }

func (r *rig) Elapsed() time.Duration { return r.elapsed }

func (r *rig) Sleep(d time.Duration) error {
	r.elapsed += d
	return nil
}

func (r *rig) try(name string, args ...uint64) (Errno, error) {
	errno, err := r.system.Call(slices.IndexFunc(Imports(), func(i engine.Import) bool { return i.Name == name }), args)
	return Errno(errno), err
}

// call makes a call that must succeed, and returns its fuel.
func (r *rig) call(name string, args ...uint64) int64 {
	r.t.Helper()
	before := r.fuel
	if errno, err := r.try(name, args...); errno != Success || err != nil {
		r.t.Fatalf("%s%v: %v, %v", name, args, errno, err)
	}
	return before - r.fuel
}

// put writes words from an address on.
func (r *rig) put(address int, words ...uint32) {
	for i, word := range words {
		little.PutUint32(r.memory[address+4*i:], word)
	}
}

func (r *rig) word(address int) uint32 { return little.Uint32(r.memory[address:]) }

func TestWritingGathersBuffersAndPaysForEachByte(t *testing.T) {
	r := newRig(t, 0)
	copy(r.memory[100:], "hello, world")
	r.put(0, 107, 5, 0, 0, 100, 5)
	fuel := r.call("fd_write", Stderr, 0, 3, 50)
	if got := string(r.output[Stderr]); got != "worldhello" || r.word(50) != 10 || r.output[Stdout] != nil || fuel != 1000+3*64+10*2 {
		t.Errorf("wrote %q, reported as %d bytes, for %d fuel", got, r.word(50), fuel)
	}
}

func TestReadingScattersAndLeavesTheRest(t *testing.T) {
	r := newRig(t, 0)
	r.input = []byte("abcdefg")
	r.put(0, 100, 2, 103, 3)
	fuel := r.call("fd_read", Stdin, 0, 2, 50)
	if got := string(r.memory[100:107]); got != "ab\x00cde\x00" || r.word(50) != 5 || fuel != 1000+2*64+5*2 {
		t.Errorf("read %q, reported as %d bytes, for %d fuel", got, r.word(50), fuel)
	}
	for _, want := range []uint32{2, 0} {
		if r.call("fd_read", Stdin, 0, 2, 50); r.word(50) != want {
			t.Errorf("then read %d bytes, want %d", r.word(50), want)
		}
	}
}

func TestBadCallsGetAnErrno(t *testing.T) {
	const noStream, outside = 99, 1 << 31
	for _, c := range []struct {
		name string
		args []uint64
		want Errno
	}{
		{"fd_write", []uint64{Stdin, 0, 0, 0}, BadFile},
		{"fd_write", []uint64{noStream, 0, 0, 0}, BadFile},
		{"fd_read", []uint64{Stdout, 0, 0, 0}, BadFile},
		{"fd_close", []uint64{noStream}, BadFile},
		{"sock_accept", []uint64{Stdin, 0, 0}, BadFile},
		{"fd_seek", []uint64{Stdin, 0, 0, 0}, NotSeekable},
		{"proc_raise", []uint64{9}, NotSupported},
		{"fd_write", []uint64{Stdout, 0, 1025, 0}, Invalid},
		{"poll_oneoff", []uint64{0, 0, 0, 0}, Invalid},
		{"fd_write", []uint64{Stdout, outside, 1, 0}, Fault},
		{"clock_time_get", []uint64{0, 0, 1024 - 7}, Fault},
		{"random_get", []uint64{1, 1<<32 - 1}, Fault},
	} {
		if errno, err := newRig(t, 0).try(c.name, c.args...); errno != c.want || err != nil {
			t.Errorf("%s%v: %v and %v, want %v", c.name, c.args, errno, err, c.want)
		}
	}
}

func TestNoArgumentsStopTheHost(t *testing.T) {
	edges := []uint64{0, 1, 2, 3, 4, 8, 1016, 1023, 1024, 1025, 1<<31 - 1, 1<<32 - 1}
	random := rand.New(rand.NewPCG(1, 2))
	for _, function := range Imports() {
		for range 200 {
			r, args := furnishedRig(t), make([]uint64, len(function.Type.Params))
			for i := range args {
				args[i] = edges[random.IntN(len(edges))]
			}
			for address := 0; address < len(r.memory); address += 4 {
				r.put(address, uint32(edges[random.IntN(len(edges))]))
			}
			if _, err := r.try(function.Name, args...); err != nil && !errors.As(err, new(Exit)) {
				t.Fatalf("%s%v: %v", function.Name, args, err)
			}
		}
	}
}

func TestAGuestThatCannotPayIsStoppedFirst(t *testing.T) {
	r := newRig(t, 0)
	r.put(0, 100, 500)
	r.fuel = 1000 + 64 + 500*2 - 1
	if _, err := r.try("fd_write", Stdout, 0, 1, 50); !errors.Is(err, errDry) || r.output[Stdout] != nil {
		t.Errorf("%v, after writing %d bytes", err, len(r.output[Stdout]))
	}
}

func TestExitCarriesItsStatus(t *testing.T) {
	if _, err := newRig(t, 0).try("proc_exit", 3); !errors.Is(err, Exit(3)) {
		t.Errorf("got %v", err)
	}
}

func TestRandomnessIsAFunctionOfTheSeed(t *testing.T) {
	draw := func(seed uint64) []byte {
		r := newRig(t, seed)
		if fuel := r.call("random_get", 0, 16); fuel != 1000+16*8 {
			t.Errorf("16 bytes cost %d", fuel)
		}
		return r.memory[:16]
	}
	if first, again, other := draw(1), draw(1), draw(2); !bytes.Equal(first, again) || bytes.Equal(first, other) {
		t.Errorf("seeds 1, 1 and 2 give %x, %x and %x", first, again, other)
	}
}

func TestTheClockStartsIn2000AndFollowsTheWorld(t *testing.T) {
	r := newRig(t, 0)
	r.elapsed = time.Minute
	r.call("clock_time_get", 0, 0, 8)
	if got := time.Unix(0, int64(little.Uint64(r.memory[8:]))).UTC().Format(time.DateTime); got != "2000-01-01 00:01:00" {
		t.Errorf("it is %s", got)
	}
}

func TestPollingSleepsUntilTheFirstEvent(t *testing.T) {
	const clock, readable, events, count = 0, 1, 512, 1000
	type subscription struct {
		kind, absolute byte
		nanoseconds    uint64
	}
	for name, c := range map[string]struct {
		subscriptions [2]subscription
		slept         time.Duration
		woken         uint32
	}{
		"two clocks":       {[2]subscription{{clock, 0, 900}, {clock, 0, 300}}, 300, 1},
		"a time to come":   {[2]subscription{{clock, 1, Epoch + 200}, {clock, 0, 300}}, 200, 0},
		"a time gone by":   {[2]subscription{{clock, 1, 5}, {clock, 0, 300}}, 0, 0},
		"a stream's ready": {[2]subscription{{clock, 0, 900}, {readable, 0, 0}}, 0, 1},
	} {
		r := newRig(t, 0)
		for i, s := range c.subscriptions {
			record := r.memory[48*i:]
			record[0], record[8], record[40] = byte(i), s.kind, s.absolute
			little.PutUint64(record[24:], s.nanoseconds)
		}
		r.call("poll_oneoff", 0, events, 2, count)
		if r.elapsed != c.slept || r.word(count) != 1 || r.word(events) != c.woken {
			t.Errorf("%s: slept %v, for %d events of which the first is %d", name, r.elapsed, r.word(count), r.word(events))
		}
	}
}
