//go:build bench && unix

// Command env measures `rung env` at its default settings, in seat-turns a
// second: on one core, on two, and on one with Ants as Go compiled it, before
// the builder's rewriting. Run it from the top of the checkout.
//
// A trainer's random moves are recorded once and then fed from a file, so that
// only the environment's own time is counted, its start included.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/runtime/pack"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

const (
	steps = 500
	runs  = 5
)

func main() {
	dir := bench.Must(os.MkdirTemp("", "rung-bench"))
	defer os.RemoveAll(dir)
	rung, plain := bench.Build(dir), filepath.Join(dir, "plain")
	bench.Check(bench.FreshAnts(context.Background(), pack.PlainComponent).Save(plain))
	env := func(game string, cores int) *exec.Cmd {
		cmd := exec.Command(rung, "env", "--game", game)
		cmd.Env, cmd.Stderr = append(os.Environ(), "RUNG_HOME="+dir, fmt.Sprint("GOMAXPROCS=", cores)), os.Stderr
		return cmd
	}
	requests, seatTurns := record(env("ants", 2))

	input := filepath.Join(dir, "requests")
	bench.Check(os.WriteFile(input, requests, 0o600))
	bench.Check(env(plain, 2).Run()) // So that it too finds its code compiled.

	var rounds [][]time.Duration
	for range runs {
		rounds = append(rounds, takeTurns(input, env("ants", 1), env("ants", 2), env(plain, 1)))
	}
	median := func(of func(times []time.Duration) float64) float64 {
		return bench.Median(lo.Map(rounds, func(times []time.Duration, _ int) float64 { return of(times) }))
	}
	rate := func(i int) float64 {
		return median(func(times []time.Duration) float64 { return float64(seatTurns) / times[i].Seconds() })
	}
	lead := func(i, over int) float64 {
		return median(func(times []time.Duration) float64 { return bench.Ratio(times[over], times[i]) })
	}
	fmt.Printf("%d seat-turns in %d steps\n", seatTurns, steps)
	fmt.Printf("one core:  %.0f a second, %.2fx the plain component's %.0f\n", rate(0), lead(0, 2), rate(2))
	fmt.Printf("two cores: %.0f a second, %.2fx one core\n", rate(1), lead(1, 0))
}

// record plays random moves, and returns the requests that it made.
func record(cmd *exec.Cmd) (requests []byte, seatTurns int) {
	stdin, stdout := bench.Must(cmd.StdinPipe()), bench.Must(cmd.StdoutPipe())
	bench.Check(cmd.Start())
	defer func() { bench.Check(errors.Join(stdin.Close(), cmd.Wait())) }()

	var sent bytes.Buffer
	send, replies := json.NewEncoder(io.MultiWriter(stdin, &sent)), json.NewDecoder(stdout)
	bench.Check(replies.Decode(new(any)))
	rng, request := rand.New(rand.NewPCG(1, 1)), map[string]any{"op": "observe"}
	for range steps + 1 {
		var reply struct {
			Seats []struct{ Obs struct{ Mine [][]int } }
		}
		bench.Check(send.Encode(request))
		bench.Check(replies.Decode(&reply))
		actions := make([]string, len(reply.Seats))
		for i, seat := range reply.Seats {
			for range seat.Obs.Mine {
				actions[i] += string("NESW-"[rng.IntN(5)])
			}
		}
		seatTurns += len(actions)
		request = map[string]any{"op": "step", "actions": actions}
	}
	return sent.Bytes(), seatTurns
}
