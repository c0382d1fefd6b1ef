//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/postgres"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A process is a rung that a test has started, in a group of its own as a shell would.
type process struct {
	*exec.Cmd
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

func rungCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("rung", args...)
	cmd.Env = append(os.Environ(), "RUNG_HOME="+testenv.Home(), "DATABASE_URL=", "RUNG_RUNTIMES=on_demand")
	return cmd
}

func spawn(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{Cmd: rungCommand(args...)}
	p.Stderr, p.SysProcAttr = &p.stderr, &syscall.SysProcAttr{Setpgid: true}
	stdout, err := p.StdoutPipe()
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.lines = bufio.NewScanner(stdout)
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%v said:\n%.2000s", args, &p.stderr)
		}
	})
	return p
}

// printed returns the rest of the next line that holds a label.
func (p *process) printed(t *testing.T, label string) string {
	t.Helper()
	for p.lines.Scan() {
		if _, rest, found := strings.Cut(p.lines.Text(), label); found {
			return strings.TrimSpace(rest)
		}
	}
	t.Fatalf("%v ended without printing %q: %v", p.Args, label, p.Wait())
	return ""
}

func (p *process) signal(s syscall.Signal) { _ = p.Process.Signal(s) } // It may have ended.

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	_ = p.Wait()
}

func succeed[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// countRows gives -1 while the database is away.
func countRows(pool *pgxpool.Pool, query string, args ...any) int {
	n := -1
	_ = pool.QueryRow(context.Background(), "SELECT count(*) FROM "+query, args...).Scan(&n)
	return n
}

func TestUpPlaysStopsAndGoesOn(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "my data")
	demo, played, token := client.SeasonID{Game: "ants", Slug: "demo"}, int64(0), ""
	for _, end := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM} {
		began := time.Now()
		up := spawn(t, "up", "--data", data, "--listen", "127.0.0.1:0")
		url := up.printed(t, "Site and API")
		workerDB := strings.Trim(up.printed(t, "rung worker --db"), "'")
		if token == "" {
			token = succeed(readSecret(filepath.Join(data, "admin.token")))
		}
		admin := client.New(url, client.Options{Token: token})
		if now := succeed(admin.Season(t.Context(), demo)); !now.Administered || now.MatchesPlayed < played {
			t.Fatalf("after %d matches: %+v", played, now)
		}
		if played == 0 {
			testenv.Poll(t, "a rated match", func() bool { played = succeed(admin.Season(t.Context(), demo)).MatchesPlayed; return played > 0 })
			match := succeed(admin.Matches(t.Context(), client.MatchQuery{Game: demo.Game})).Matches[0]
			succeed(admin.Frames(t.Context(), match.MatchID, 0, 99))
			t.Logf("the first frames came after %v", time.Since(began))
			if baselines := succeed(admin.Baselines(t.Context(), demo)); len(baselines) != 8 {
				t.Errorf("%d baselines cannot fill eight seats", len(baselines))
			}
			for message, args := range map[string][]string{
				"choose another address with --listen": {"--data", t.TempDir(), "--listen", strings.TrimPrefix(url, "http://")},
				"in use by another rung process":       {"--data", data, "--listen", "127.0.0.1:0"},
			} {
				if said, err := rungCommand(append([]string{"up"}, args...)...).CombinedOutput(); err == nil || !bytes.Contains(said, []byte(message)) {
					t.Errorf("%v: %s", args, said)
				}
			}
		}

		postgresGone := storetest.Hold(t, workerDB)
		if err := syscall.Kill(-up.Process.Pid, end); err != nil { // A terminal signals the whole group.
			t.Fatal(err)
		}
		if err := up.Wait(); err != nil && end != syscall.SIGKILL {
			t.Fatalf("%v: %v", end, err)
		}
		select {
		case <-postgresGone:
		case <-time.After(testenv.Patience):
			t.Fatalf("%v: its Postgres goes on", end)
		}
	}
}

func TestAWorkerMayDieSleepOrDrainMidMatch(t *testing.T) {
	t.Parallel()
	l, ctx := startLadder(t, somatest.Options{Games: []string{"cycles"}, NoWorker: true}), t.Context()
	config := filepath.Join(t.TempDir(), "rung.toml")
	if err := os.WriteFile(config, []byte("[worker]\nslots = 1\nlease_seconds = 3\ndrain_seconds = 600\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	workers := map[string]*process{}
	hire := func(name string) {
		workers[name] = spawn(t, "worker", "--db", l.DB.WorkerURL, "--config", config, "--name", name)
	}
	hire("one")
	hire("two")
	id := l.Season(t, "cycles", map[string]any{"rules": map[string]any{
		"execution": map[string]any{"turn_ms": 60_000, "max_turns": 3}, "pairing": map[string]any{"burst": 1, "steady_cap": 0}, "replays": map[string]any{"recheck_share": 0},
	}}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"swerver"}})
	succeed(l.Admin.UploadBaseline(ctx, id, "slow", client.Files{Program: bottest.Bot{Answer: `["-"]`, Spin: 300_000_000}.Wasm()}, true))

	for i, blow := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGTERM} {
		if i > 0 {
			succeed(l.Admin.ChangeSeason(ctx, id, map[string]any{"fill": map[string]any{"games": i + 1}}))
		}
		var match, holder string
		l.DB.Await(t, "a match in play", func() bool {
			return l.DB.Pool.QueryRow(ctx, "SELECT m.id::text, w.name FROM matches m JOIN workers w ON w.id = m.worker_id WHERE status = 'running'").Scan(&match, &holder) == nil
		})
		struck, victim := time.Now(), workers[holder]
		victim.signal(blow)
		l.AwaitMatches(t, id, i+1)
		t.Logf("%v: rated after %v", blow, time.Since(struck))
		row := "matches m JOIN workers w ON w.id = m.worker_id WHERE m.id = $1 AND status = 'rated' AND (w.name = $2) = $3 AND (attempts = 0) = $3"
		if drained := blow == syscall.SIGTERM; countRows(l.DB.Pool, row, match, holder, drained) != 1 {
			t.Fatalf("%v: the wrong worker finished the match", blow)
		}

		before := succeed(l.Admin.Replay(ctx, match))
		victim.signal(syscall.SIGCONT)
		if blow != syscall.SIGTERM {
			victim.signal(syscall.SIGTERM)
		}
		if err := victim.Wait(); err != nil && blow != syscall.SIGKILL {
			t.Fatal(err)
		}
		if blow == syscall.SIGSTOP && !strings.Contains(victim.stderr.String(), "a claim was lost") {
			t.Fatalf("the sleeper said: %s", &victim.stderr)
		}
		if !bytes.Equal(before, succeed(l.Admin.Replay(ctx, match))) || countRows(l.DB.Pool, "season_log WHERE kind = 'match'") != i+1 {
			t.Fatal("a result was written twice")
		}
		hire(holder)
	}
}

// TestChaos kills, pauses and restarts the parts of a ladder at random while it
// plays, and once takes its database away for a minute.
func TestChaos(t *testing.T) {
	t.Parallel()
	matches, ctx := 150, t.Context()
	if os.Getenv("RUNG_LONG") == "1" {
		matches = 2000
	}
	dir := t.TempDir()
	database := postgres.Config{Dir: filepath.Join(dir, "postgres")}
	pg := succeed(postgres.Start(ctx, database))
	defer func() { pg.Stop() }()
	if err := pg.EnsureRole(ctx, store.WorkerRole); err != nil {
		t.Fatal(err)
	}
	owner := pg.URL(postgres.Owner, postgres.Database)
	db := storetest.Watch(t, owner)
	pool := db.Pool
	config := filepath.Join(dir, "rung.toml")
	if err := os.WriteFile(config, []byte("[rates]\noff = true\n[worker]\nslots = 1\nlease_seconds = 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	var commands [][]string
	for range 2 {
		listener := succeed(net.Listen("tcp", "127.0.0.1:0"))
		commands = append(commands, []string{"serve", "--db", owner, "--data", dir, "--listen", listener.Addr().String()})
		listener.Close()
	}
	for _, name := range []string{"one", "two", "three"} {
		commands = append(commands, []string{"worker", "--db", pg.URL(store.WorkerRole, postgres.Database), "--config", config, "--name", name})
	}
	start := func(i int) *process {
		p := spawn(t, commands[i]...)
		p.printed(t, "is up")
		return p
	}
	var parts []*process
	for i := range commands {
		parts = append(parts, start(i))
	}
	url, tokenFile := "http://"+commands[0][6], filepath.Join(dir, "admin.token")
	l := somatest.Ladder{DB: db, Admin: client.New(url, client.Options{Token: succeed(readSecret(tokenFile))})}
	id := l.Season(t, "cycles", map[string]any{"rules": map[string]any{
		"execution": map[string]any{"max_turns": 8, "turn_ms": 1000}, "pairing": map[string]any{"burst": 4}, "replays": map[string]any{"recheck_share": 0.05},
	}}, client.Shipped{Boards: []string{"duel-2p", "pillars-2p"}, Baselines: []string{"hugger", "roamer", "swerver"}})
	// Its matches last long enough to be in play when a blow falls.
	slow := succeed(l.Admin.UploadBaseline(ctx, id, "slow", client.Files{Program: bottest.Bot{Answer: `["-"]`, Spin: 20_000_000}.Wasm()}, true))
	succeed(l.Admin.AwaitVersion(ctx, slow.VersionID, nil))
	succeed(l.Admin.ChangeSeason(ctx, id, map[string]any{"fill": map[string]any{"games": 100_000}}))

	blows := map[string]func(i int){
		"kill": func(i int) { parts[i].kill(); parts[i] = start(i) },
		"pause": func(i int) {
			paused := parts[i]
			paused.signal(syscall.SIGSTOP)
			time.AfterFunc(3*time.Second, func() { paused.signal(syscall.SIGCONT) })
		},
		"restart": func(int) { pg.Stop(); pg = succeed(postgres.Start(ctx, database)) },
		"outage": func(int) {
			db.Await(t, "a match in play", func() bool { return countRows(pool, "matches WHERE status = 'running'") > 0 })
			pg.Stop()
			time.Sleep(time.Minute)
			pg = succeed(postgres.Start(ctx, database))
		},
		"crash": func(int) {
			master := strings.Fields(string(succeed(os.ReadFile(filepath.Join(database.Dir, "data", "postmaster.pid")))))[0]
			succeed(0, syscall.Kill(succeed(strconv.Atoi(master)), syscall.SIGQUIT)) // It stops at once, and recovers from its log.
			<-pg.Exited()
			pg = succeed(postgres.Start(ctx, database))
		},
	}
	deck, rng, dealt := []string{"kill", "kill", "pause", "pause", "restart", "crash"}, rand.New(rand.NewPCG(1, 2)), map[string]int{}
	rated := func() int { return countRows(pool, "matches WHERE status = 'rated'") }
	for n := 0; n < len(deck) || rated() < matches; n++ {
		if n%len(deck) == 0 {
			rng.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		mark := max(rated(), 0) + 10
		db.Await(t, "the ladder to go on", func() bool { return rated() >= mark })
		blows[deck[n%len(deck)]](rng.IntN(len(parts)))
		dealt[deck[n%len(deck)]]++
		if n == len(deck)/2 {
			blows["outage"](0)
			dealt["outage"]++
		}
	}

	db.Await(t, "the boards to go out of play", func() bool {
		return !slices.ContainsFunc([]string{"duel-2p", "pillars-2p"}, func(board string) bool {
			_, err := l.Admin.ToggleBoard(ctx, id, board, false)
			return err != nil
		})
	})
	db.Await(t, "the last matches", func() bool { return countRows(pool, "matches WHERE status IN ('pending', 'running', 'finished')") == 0 })
	total := rated()
	t.Logf("%d matches, %d of them played more than once, through %v", total, countRows(pool, "matches WHERE attempts > 0"), dealt)
	for query, want := range map[string]int{
		"matches WHERE status <> 'rated' AND withdrawn_reason <> 'MAP_DISABLED'":    0,
		"season_log l JOIN matches m ON m.id = l.match_id WHERE m.status = 'rated'": total,
		"season_log WHERE kind <> 'enter'":                                          total,
		"rating_events":                                                             2*total + 4,
	} {
		if got := countRows(pool, query); got != want {
			t.Errorf("%s: %d, want %d", query, got, want)
		}
	}
	said, err := rungCommand("season", "audit", id.String(), "--server", url, "--token-file", tokenFile).CombinedOutput()
	if err != nil || !bytes.Contains(said, fmt.Appendf(nil, "Re-simulated %d replays", total)) {
		t.Fatalf("%v: %s", err, said)
	}
}
