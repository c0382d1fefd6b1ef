//go:build unix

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
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/rung-ladder/rung/runtime/pack"
)

const (
	steps = 500
	runs  = 5
)

func main() {
	dir, err := os.MkdirTemp("", "rung-bench")
	if err == nil {
		err = errors.Join(run(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	rung, plain := filepath.Join(dir, "rung"), filepath.Join(dir, "plain")
	if out, err := exec.Command("go", "build", "-o", rung, "./cmd/rung").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	if err := buildPlain(plain); err != nil {
		return err
	}
	env := func(game string, cores int) *exec.Cmd {
		cmd := exec.Command(rung, "env", "--game", game)
		cmd.Env, cmd.Stderr = append(os.Environ(), "RUNG_HOME="+dir, fmt.Sprint("GOMAXPROCS=", cores)), os.Stderr
		return cmd
	}
	requests, seatTurns, err := record(env("ants", 2))
	if err != nil {
		return err
	}

	input := filepath.Join(dir, "requests")
	if err := os.WriteFile(input, requests, 0o600); err != nil {
		return err
	}
	if err := env(plain, 2).Run(); err != nil { // So that it too finds its code compiled.
		return err
	}

	var rounds [][]time.Duration
	for range runs {
		times, err := takeTurns(input, env("ants", 1), env("ants", 2), env(plain, 1))
		if err != nil {
			return err
		}
		rounds = append(rounds, times)
	}
	median := func(of func(times []time.Duration) float64) float64 {
		var values []float64
		for _, times := range rounds {
			values = append(values, of(times))
		}
		return slices.Sorted(slices.Values(values))[runs/2]
	}
	rate := func(i int) float64 {
		return median(func(times []time.Duration) float64 { return float64(seatTurns) / times[i].Seconds() })
	}
	lead := func(i, over int) float64 {
		return median(func(times []time.Duration) float64 { return times[over].Seconds() / times[i].Seconds() })
	}
	fmt.Printf("%d seat-turns in %d steps\n", seatTurns, steps)
	fmt.Printf("one core:  %.0f a second, %.2fx the plain component's %.0f\n", rate(0), lead(0, 2), rate(2))
	fmt.Printf("two cores: %.0f a second, %.2fx one core\n", rate(1), lead(1, 0))
	return nil
}

func buildPlain(dir string) error {
	const source = "cartridge/games/ants"
	module, err := pack.BuildReactor(context.Background(), source)
	if err != nil {
		return err
	}
	component, err := pack.PlainComponent(context.Background(), module)
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(source+"/bundle")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "tb-ants.wasm"), component, 0o600)
}

// record plays random moves, and returns the requests that it made.
func record(cmd *exec.Cmd) (requests []byte, seatTurns int, err error) {
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, stdin.Close(), cmd.Wait()) }()

	var sent bytes.Buffer
	send, replies := json.NewEncoder(io.MultiWriter(stdin, &sent)), json.NewDecoder(stdout)
	if err := replies.Decode(new(any)); err != nil {
		return nil, 0, err
	}
	rng, request := rand.New(rand.NewPCG(1, 1)), map[string]any{"op": "observe"}
	for range steps + 1 {
		var reply struct {
			Seats []struct{ Obs struct{ Mine [][]int } }
		}
		if err := errors.Join(send.Encode(request), replies.Decode(&reply)); err != nil {
			return nil, 0, err
		}
		actions := make([]string, len(reply.Seats))
		for i, seat := range reply.Seats {
			for range seat.Obs.Mine {
				actions[i] += string("NESW-"[rng.IntN(5)])
			}
		}
		seatTurns += len(actions)
		request = map[string]any{"op": "step", "actions": actions}
	}
	return sent.Bytes(), seatTurns, nil
}
