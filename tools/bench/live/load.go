//go:build bench && unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// A table is a running match with a session for each seat.
type table struct {
	arcade.Match
	sessions []*client.LiveSession
}

// open starts matches, and gives each to seated as soon as it is running.
func (s host) open(count int, game, configuration string, seated func(table)) []table {
	rules := arcade.MatchRules{ReleaseID: bench.Must(s.Releases(ctx, game))[0].ID, Configuration: json.RawMessage(configuration)}
	tables := make([]table, count)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range tables {
		group.Go(func() error {
			t := table{Match: bench.Must(s.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules}, ""))}
			for _, seat := range t.Seats {
				bench.Must(s.Claim(ctx, t.ID, seat.ID, arcade.Claim{ControllerID: "bench"}))
				t.sessions = append(t.sessions, bench.Must(s.Connect(ctx, t.ID, arcade.NewSession{Mode: "control", SeatID: seat.ID, ControllerID: "bench"})))
			}
			tables[i] = t
			seated(t)
			return nil
		})
	}
	bench.Check(group.Wait())
	return tables
}

// realtime plays Rally at 30 Hz. Each seat reads and acknowledges every frame, and acts twice a second.
func (s host) realtime(matches, spectators int) {
	fmt.Printf("%d matches of Rally at 30 Hz, with %d spectators\n", matches, spectators)
	playing, stop := context.WithCancel(ctx)
	defer stop()
	tables := s.open(matches, "gam_example_rally", `{"points":999}`, func(t table) {
		for _, session := range t.sessions {
			go func() {
				next := time.Now().Add(rand.N(500 * time.Millisecond))
				for frame, err := session.Next(playing); err == nil; frame, err = session.Next(playing) {
					_ = session.Send(playing, "ack", map[string]int{"sequence": frame.Seq}) // The next read fails too.
					if frame.Type == "observation.full" && time.Now().After(next) {
						next = time.Now().Add(500 * time.Millisecond)
						_ = session.Submit(playing, session.Action(0, fmt.Appendf(nil, `{"id":%q}`, []string{"up", "down", "stop"}[rand.N(3)])))
					}
				}
			}()
		}
	})
	var frames, gone atomic.Int64
	var group errgroup.Group
	group.SetLimit(32)
	for range spectators {
		group.Go(func() error { return s.watch(playing, tables[0].ID, &frames, &gone) })
	}
	bench.Check(group.Wait())
	frames.Store(0)
	if elapsed := s.measure(); spectators > 0 {
		fmt.Printf("  each spectator read %.1f frames a second; %d were dropped\n", float64(frames.Load())/elapsed/float64(spectators), gone.Load())
	}
	stop()
	for _, t := range tables {
		bench.Must(s.CancelMatch(ctx, t.ID))
	}
}

// watch reads a match's frames without parsing them, to leave the machine to the server.
func (s host) watch(watching context.Context, matchID string, frames, gone *atomic.Int64) error {
	ticket := bench.Must(s.Ticket(ctx, matchID, arcade.NewSession{Mode: "spectate"}))
	conn, _, err := websocket.Dial(ctx, ticket.RealtimeURL, nil)
	if err != nil {
		return err
	}
	context.AfterFunc(watching, func() { _ = conn.CloseNow() })
	go func() {
		defer gone.Add(1)
		for _, frame, err := conn.Reader(ctx); err == nil; _, frame, err = conn.Reader(ctx) {
			_, _ = io.Copy(io.Discard, frame) // The next read fails too.
			frames.Add(1)
		}
	}()
	hello := arcade.Frame{V: arcade.WireVersion, Type: "hello", SentAt: arcade.Now(), Payload: bench.Must(json.Marshal(arcade.Hello{Ticket: ticket.Ticket}))}
	return conn.Write(ctx, websocket.MessageText, bench.Must(json.Marshal(hello)))
}

// tables plays Boxes, a move at each table every three seconds, and times each move from its sending to its result.
func (s host) tables(count int) {
	fmt.Printf("%d tables of Boxes, each moving every 3 s\n", count)
	playing, stop := context.WithCancel(ctx)
	defer stop()
	var mu sync.Mutex
	var waits []time.Duration
	begin := make(chan struct{})
	s.open(count, "gam_example_boxes", `{}`, func(t table) {
		for _, session := range t.sessions {
			go play(playing, session, begin, func(wait time.Duration) {
				mu.Lock()
				defer mu.Unlock()
				waits = append(waits, wait)
			})
		}
	})
	close(begin)
	elapsed := s.measure()
	mu.Lock()
	defer mu.Unlock()
	slices.Sort(waits)
	fmt.Printf("  %.0f running; %.0f moves a second, each saved and answered in %v at the median and %v at the 99th percentile\n", s.server.Metrics()["rung_live_matches"],
		float64(len(waits))/elapsed, waits[len(waits)/2].Round(100*time.Microsecond), waits[len(waits)*99/100].Round(100*time.Microsecond))
}

func play(playing context.Context, session *client.LiveSession, begin <-chan struct{}, answered func(time.Duration)) {
	var sentAt atomic.Int64
	planned := -1
	for frame, err := session.Next(playing); err == nil; frame, err = session.Next(playing) {
		var seen arcade.Observation
		var result arcade.Result
		if frame.Type == "action.result" && json.Unmarshal(frame.Payload, &result) == nil && result.Disposition == arcade.Accepted {
			answered(time.Since(time.Unix(0, sentAt.Load())))
		}
		if frame.Type != "observation.full" || json.Unmarshal(frame.Payload, &seen) != nil || len(seen.LegalActions) == 0 || seen.StateSequence == planned {
			continue
		}
		planned = seen.StateSequence
		go func() {
			<-begin
			thought := 3 * time.Second
			if seen.StateSequence == 0 {
				thought = rand.N(thought)
			}
			time.Sleep(thought)
			sentAt.Store(time.Now().UnixNano())
			_ = session.Submit(playing, session.Action(seen.StateSequence, seen.LegalActions[0])) // The next read fails too.
		}()
	}
}
