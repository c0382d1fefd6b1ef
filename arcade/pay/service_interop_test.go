//go:build interop

package pay

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/tables"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
)

const stake = 5_000_000

// drawn is a realtime game of three seats that nobody wins.
var drawn = fstest.MapFS{
	"arcade.json": {Data: []byte(`{"kind": "browser", "title": "Drawn", "description": "", "entryFile": "index.html",
		"play": {"mode": "realtime", "seats": {"min": 3, "max": 3, "default": 3}}, "runtime": {"kind": "sandboxed-script", "entryFile": "rules.js"}}`)},
	"src/index.html": {Data: []byte("<p>")},
	"src/rules.js": {Data: []byte(`globalThis.arcadeGame = {initialize: () => ({n: 0}), validateAction: () => null, applyAction: (state) => ({state}),
		tick: (s) => ({state: {n: s.n + 1}}), observe: (s) => ({visibleState: s, legalActions: []}), result: (s) => s.n > 5 ? {outcome: "draw"} : null}`)},
}

// A rig is the service as a process of its own, which reaches the chain through a proxy that can kill it.
type rig struct {
	bench
	program, origin, file string
	process               atomic.Pointer[exec.Cmd]
	// killAt is "before" or "after" the next transaction.
	killAt atomic.Value
	killed chan struct{}
}

func newRig(t *testing.T) *rig {
	r := &rig{bench: newBench(t), killed: make(chan struct{}, 1), program: filepath.Join(t.TempDir(), "rung-pay")}
	if out, err := exec.Command("go", "build", "-o", r.program, testenv.Root(t, "cmd", "rung-pay")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("RUNG_QUICKJS", testenv.Tool(t, "node/node_modules/quickjs-wasi/quickjs.wasm"))
	releases := map[string]*arcade.StudioRelease{
		"stones": must(paidRelease("stones", script.Starter(), chain.Address(r.creator))), "drawn": must(paidRelease("drawn", drawn, chain.Address(r.creator))),
	}
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		_, _ = w.Write(chain.JSON(releases[path.Base(req.URL.Path)]))
	}))
	proxy := httptest.NewServer(http.HandlerFunc(r.relay))
	t.Cleanup(host.Close)
	t.Cleanup(proxy.Close)
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	c := r.settings
	c.RequestsPerSecond = 10_000 // Every player asks from one address.
	c.Listen, c.Arcade, c.DB, c.Networks = free.Addr().String(), host.URL, storetest.Empty(t).URL, []network{{proxy.URL, r.Deployment}}
	r.origin, r.file = "http://"+c.Listen, filepath.Join(t.TempDir(), "rung-pay.toml")
	must(0, os.WriteFile(r.file, must(toml.Marshal(c)), 0o600))
	r.start()
	t.Cleanup(r.kill)
	return r
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command(r.program, args...)
	cmd.Stderr = os.Stderr
	return cmd
}

func (r *rig) start() {
	cmd := r.command("serve", "--config", r.file)
	out := must(cmd.StdoutPipe())
	must(0, cmd.Start())
	r.process.Store(cmd)
	must(bufio.NewReader(out).ReadString('\n'))
}

func (r *rig) kill() {
	_ = r.process.Load().Process.Kill()
	_ = r.process.Load().Wait()
}

func (r *rig) relay(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	dies := func(when string) bool {
		if !bytes.Contains(body, []byte("eth_sendRawTransaction")) || !r.killAt.CompareAndSwap(when, "") {
			return false
		}
		r.kill()
		r.killed <- struct{}{}
		return true
	}
	if dies("before") {
		return
	}
	if resp, err := http.Post(r.settings.Networks[0].RPC, "application/json", bytes.NewReader(body)); err == nil {
		defer resp.Body.Close()
		if !dies("after") {
			_, _ = io.Copy(w, resp.Body)
		}
	}
}

// post returns the status, which is 0 if the service died, and decodes a success into answer.
func (r *rig) post(path string, body, answer any, header ...string) (int, string) {
	req := must(http.NewRequest("POST", r.origin+path, bytes.NewReader(chain.JSON(body))))
	if req.Close = true; header != nil {
		req.Header.Set(header[0], header[1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	if answer != nil && resp.StatusCode < 300 {
		must(0, json.Unmarshal(text, answer))
	}
	return resp.StatusCode, string(text)
}

func (r *rig) ok(status int, text string) {
	r.t.Helper()
	if status/100 != 2 {
		r.t.Fatalf("%d %s", status, text)
	}
}

func status(code int, _ string) int { return code }

func at(id string) string { return "/v1/economy/matches/" + id }

func (r *rig) sign(key *ecdsa.PrivateKey, id, operation string, body any) wire.Auth {
	return wire.Command{Domain: r.origin, MatchID: id, Operation: operation, Body: body}.Sign(key)
}

func (r *rig) create(id, release string, units int) (int, string) {
	body := map[string]any{"id": id[4:], "releaseId": release, "economy": map[string]any{"mode": "escrow", "network": "local", "stakeUnits": fmt.Sprint(units), "bounties": true}}
	return r.post("/v1/economy/matches", map[string]any{"body": body, "auth": r.sign(r.owner, id, "create", body)}, nil)
}

func (r *rig) open(release string, units int) string {
	id := "mat_" + uuid.NewString()
	r.ok(r.create(id, release, units))
	return id
}

func (r *rig) transfer(key *ecdsa.PrivateKey) chain.Transfer {
	return r.SignTransfer(key, r.Contract, big.NewInt(stake), time.Now().Add(9*time.Minute))
}

func (r *rig) enter(id string, seat int, transfer chain.Transfer) (int, string) {
	payment := x402.Payment{Version: 2, Accepted: x402.NewPrice(r.Deployment, r.Contract, fmt.Sprint(stake)), Payload: transfer}
	return r.post(at(id)+"/entry", tables.Entry{Seat: seat}, nil, x402.HeaderSignature, x402.Encode(payment))
}

func (r *rig) host(id, operation string) (int, string) {
	return r.post(at(id)+"/"+operation, r.sign(r.owner, id, operation, wire.Empty{}), nil)
}

func (r *rig) view(id string) (v tables.View) {
	must(0, exchange(r.ctx, r.origin+at(id), nil, &v))
	return v
}

// watch opens a table's socket.
func (r *rig) watch(id string) *websocket.Conn {
	conn, _, err := websocket.Dial(r.ctx, r.origin+"/v1/economy/live?matchId="+id, nil) //nolint:bodyclose // Dial closes it.
	must(0, err)
	conn.SetReadLimit(-1)
	return conn
}

// await reads frames until one is wanted, and returns it, or else why the socket closed.
func await[T any](r *rig, conn *websocket.Conn, wanted func(T) bool) (T, error) {
	ctx, cancel := context.WithTimeout(r.ctx, 2*time.Minute)
	defer cancel()
	for {
		var frame T
		if err := wsjson.Read(ctx, conn, &frame); err != nil || wanted(frame) {
			return frame, err
		}
	}
}

func (r *rig) settled(id string) tables.View {
	conn := r.watch(id)
	defer conn.CloseNow()
	v, err := await(r, conn, func(v tables.View) bool { return v.Stage == "settled" })
	if err != nil {
		r.t.Fatalf("not settled: %v: %s", err, chain.JSON(r.view(id)))
	}
	return v
}

func (r *rig) player() *ecdsa.PrivateKey { return must(r.newPlayer(r.ctx, stake)) }

func (r *rig) holdings(keys ...*ecdsa.PrivateKey) (all []int64) {
	for _, key := range keys {
		all = append(all, r.balance(chain.Address(key)))
	}
	slices.Sort(all)
	return all
}

func (r *rig) node(script string, given any) string {
	cmd := exec.Command("node", "--import", testenv.Root(r.t, "tools", "interop", "register.mjs"), script)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(chain.JSON(given)), os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

func secret(key *ecdsa.PrivateKey) string { return hexutil.Encode(crypto.FromECDSA(key)) }

func TestInteropService(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		name string
		run  func(*rig, *testing.T)
	}{
		{"the reference client", referenceClient}, {"kills", kills}, {"front-running and races", races},
		{"grants", grantsHold}, {"the socket", sockets}, {"a browser", browser},
		{"refunds", refunds}, {"a seat that stalls", stalling}, // These set the chain's clock ahead.
	} {
		t.Run(c.name, func(sub *testing.T) {
			r.t = sub
			c.run(r, sub)
		})
	}
}

func referenceClient(r *rig, t *testing.T) {
	id, a, b, c := r.open("stones", stake), r.player(), r.player(), r.player()
	pay := func(path string, body any, keys ...*ecdsa.PrivateKey) string {
		var requests []any
		for _, key := range keys {
			requests = append(requests, map[string]any{"key": secret(key), "url": r.origin + path, "body": body})
		}
		return r.node("testdata/x402.mjs", map[string]any{"asset": r.Token, "requests": requests})
	}
	equal(t, "a pauper, two entries and one too many", pay(at(id)+"/entry", map[string]bool{"autoplay": true}, r.creator, a, b, c), "[402,200,200,400]")
	equal(t, "observing before the lock", status(r.post(at(id)+"/observation", r.sign(a, id, "observation", wire.Empty{}), nil)), "400")
	equal(t, "the seed before the end", r.view(id).Seed, "")
	r.ok(r.host(id, "start"))
	for _, share := range r.settled(id).Accounting.Allocations {
		must(0, r.send(c, "withdraw", r.Token, share.Recipient))
	}
	equal(t, "loser, treasury, creator and winner", r.holdings(a, b, r.owner, r.creator), "[0 75000 175000 9750000]")
	must(r.command("verify", id, "--server", r.origin, "--rpc", r.settings.Networks[0].RPC).Output())
	forged := r.view(id)
	forged.Replay = bytes.Replace(forged.Replay, []byte("sea_player_1"), []byte("sea_player_2"), 1)
	_, err := tables.Verify(r.ctx, r.Chain, nil, nil, forged, must(paidRelease("stones", script.Starter(), chain.Address(r.creator))))
	equal(t, "a changed replay", err, "the replay is not the one whose hash is on chain")

	equal(t, "an analysis", pay("/v1/analysis/local", map[string]string{"matchId": id}, c), "[200]")
	equal(t, "whether the treasury had its price, and the escrow none", []any{r.holdings(r.owner)[0] > 75_000, r.balance(r.Contract)}, "[true 0]")
}

func kills(r *rig, t *testing.T) {
	for _, when := range []string{"before", "after"} {
		crash := func(request func() (int, string)) {
			r.killAt.Store(when)
			request()
			select {
			case <-r.killed:
			case <-time.After(time.Minute):
				t.Fatal("no transaction was sent")
			}
			r.start()
			r.ok(request())
		}
		id, keys := "mat_"+uuid.NewString(), []*ecdsa.PrivateKey{r.player(), r.player()}
		crash(func() (int, string) { return r.create(id, "stones", stake) })
		for seat, key := range keys {
			transfer := r.transfer(key)
			crash(func() (int, string) { return r.enter(id, seat+1, transfer) })
		}
		crash(func() (int, string) { return r.host(id, "start") })
		move := tables.Move{ActionID: uuid.NewString(), Payload: json.RawMessage(`{"take":1}`)}
		for range 2 { // The second time it is a repeat, to a service that has been restarted.
			r.ok(r.post(at(id)+"/actions", map[string]any{"body": move, "auth": r.sign(keys[0], id, "action", move)}, nil))
			r.kill()
			r.start()
			r.ok(r.post(at(id)+"/settle", nil, nil))
		}
		equal(t, "moves kept", r.view(id).Sequence, "1")
		crash(func() (int, string) {
			for _, key := range keys {
				body := map[string]any{"enabled": true, "expiresAt": time.Now().Add(time.Hour).UnixMilli()}
				r.post(at(id)+"/autoplay", map[string]any{"body": body, "auth": r.sign(key, id, "autoplay", body)}, nil)
			}
			return r.post(at(id)+"/settle", nil, nil)
		})
		v := r.settled(id)
		must(0, r.send(r.owner, "withdraw", r.Token, v.Accounting.Allocations[0].Recipient))
		equal(t, "killed "+when+" each write: transactions and balances", []any{len(v.Transactions), r.holdings(keys...)}, "[5 [0 9750000]]")
	}
}

func races(r *rig, t *testing.T) {
	id, other, a := r.open("stones", stake), r.open("stones", stake), r.player()
	early := r.transfer(a)
	must(r.Relay(r.ctx, r.creator, early))
	r.ok(r.enter(id, 1, early))
	equal(t, "the same signature again, for the other seat, and at another table",
		[]int{status(r.enter(id, 1, early)), status(r.enter(id, 2, early)), status(r.enter(other, 1, early))}, "[200 400 400]")

	rivals := []*ecdsa.PrivateKey{r.player(), r.player(), r.player()}
	var racing sync.WaitGroup
	for _, key := range rivals {
		racing.Go(func() { r.enter(id, 0, r.transfer(key)) })
	}
	racing.Wait()
	equal(t, "after a race for the last seat", r.holdings(rivals...), "[0 5000000 5000000]")

	late := r.player()
	stranded := r.transfer(late)
	must(r.Relay(r.ctx, r.creator, stranded))
	equal(t, "a front-run transfer at a full table, twice", []any{status(r.enter(id, 0, stranded)), status(r.enter(id, 0, stranded)), r.holdings(late)}, "[400 400 [5000000]]")
	equal(t, "what the escrow holds", r.balance(r.Contract), fmt.Sprint(r.amount("owed", r.Token)))
	r.ok(r.host(id, "cancel"))
	r.ok(r.host(other, "cancel"))
}

func grantsHold(r *rig, t *testing.T) {
	const agent = "/v1/wallets/agent/scout"
	var wallet, grant struct{ Address, OwnerToken, AgentToken string }
	owner, id := r.player(), r.open("stones", stake)
	r.ok(r.post(agent, r.sign(owner, "scout", "wallet", wire.Empty{}), &wallet))
	equal(t, "another's claim", status(r.post(agent, r.sign(r.creator, "scout", "wallet", wire.Empty{}), nil)), "400")
	must(r.USDC.Send(r.ctx, owner, "mint", [20]byte(hexutil.MustDecode(wallet.Address)), big.NewInt(2*stake)))
	give := func(token string, budget int, policy map[string]any) (int, string) {
		policy["network"], policy["asset"], policy["origin"], policy["maxPaymentUnits"] = r.CAIP2(), r.Token, r.origin, fmt.Sprint(stake)
		terms := map[string]any{"policy": policy, "budgetUnits": fmt.Sprint(budget), "expiresAt": time.Now().Add(time.Hour)}
		return r.post(agent+"/payment-sessions", terms, &grant, "Authorization", "Bearer "+token)
	}
	asAgent := func(path string, body any) (int, string) {
		return r.post(agent+path, body, nil, "Authorization", "Bearer "+grant.AgentToken)
	}

	r.ok(give(wallet.OwnerToken, stake, map[string]any{"payTo": r.Contract, "matchId": id, "seat": 2}))
	equal(t, "an agent's own grant", status(give(grant.AgentToken, stake, map[string]any{"payTo": r.Token})), "400")
	for _, key := range []string{"one", "one", "two"} {
		r.ok(asAgent("/arcade/deposit", map[string]any{"idempotencyKey": key, "autoplay": true}))
	}
	equal(t, "the seats", r.view(id).Funded, "[false true]")
	r.ok(r.enter(id, 1, r.transfer(owner)))
	body := map[string]any{"enabled": true, "expiresAt": time.Now().Add(time.Hour).UnixMilli()}
	r.ok(r.post(at(id)+"/autoplay", map[string]any{"body": body, "auth": r.sign(owner, id, "autoplay", body)}, nil))
	r.ok(r.host(id, "start"))

	var replay struct{ Commands []any }
	must(0, json.Unmarshal(r.settled(id).Replay, &replay))
	price := 10 * len(replay.Commands)
	r.ok(give(wallet.OwnerToken, 3*price+1, map[string]any{"payTo": chain.Address(r.owner)}))
	var spending sync.WaitGroup
	for i := range 12 {
		spending.Go(func() {
			asAgent("/x402-fetch", map[string]any{"idempotencyKey": fmt.Sprint(i / 2), "url": r.origin + "/v1/analysis/local", "body": map[string]string{"matchId": id}})
		})
	}
	spending.Wait()
	r.ok(r.post(agent+"/sweep", map[string]string{"network": r.CAIP2()}, nil, "Authorization", "Bearer "+wallet.OwnerToken))
	equal(t, "what comes back after twelve purchases at once, on a budget for three", r.holdings(owner)[0], fmt.Sprint(stake-3*price))
}

func sockets(r *rig, t *testing.T) {
	type frame struct{ Type, Message string }
	id, keys := r.open("stones", stake), []*ecdsa.PrivateKey{r.player(), r.player()}
	for seat, key := range keys {
		r.ok(r.enter(id, seat+1, r.transfer(key)))
	}
	r.ok(r.host(id, "start"))
	ask := func(conn *websocket.Conn, command any) frame {
		must(0, wsjson.Write(r.ctx, conn, command))
		return must(await(r, conn, func(f frame) bool { return f.Type != "" && f.Type != "observation" }))
	}
	sit := func() *websocket.Conn {
		var ticket struct{ Token string }
		r.ok(r.post(at(id)+"/realtime-session", r.sign(keys[0], id, "realtime-session", wire.Empty{}), &ticket))
		conn := r.watch(id)
		equal(t, "a fresh token", ask(conn, map[string]string{"type": "authenticate", "token": ticket.Token}).Type, "authenticated")
		must(await(r, conn, func(f frame) bool { return f.Type == "observation" }))
		return conn
	}
	closing := func(conn *websocket.Conn) string {
		_, err := await(r, conn, func(frame) bool { return false })
		closed, _ := errors.AsType[websocket.CloseError](err)
		return fmt.Sprint(int(closed.Code), " ", closed.Reason)
	}
	move := map[string]any{"type": "action", "body": tables.Move{ActionID: uuid.NewString(), Payload: json.RawMessage(`{"take":1}`)}}
	spectator, first := r.watch(id), sit()
	defer spectator.CloseNow()
	equal(t, "a spectator's action", ask(spectator, move), "{error send authenticate with a fresh token, and then actions}")
	equal(t, "a player's action", ask(first, move).Type, "ack")
	must(await(r, spectator, func(v tables.View) bool { return v.Sequence == 1 }))
	defer sit().CloseNow()
	equal(t, "a seat's earlier socket", closing(first), "1008 control has ended")
	equal(t, "an unknown table", closing(r.watch("mat_0")), "1008 no such table")

	for _, key := range keys {
		body := map[string]any{"enabled": true, "expiresAt": time.Now().Add(time.Hour).UnixMilli()}
		r.ok(r.post(at(id)+"/autoplay", map[string]any{"body": body, "auth": r.sign(key, id, "autoplay", body)}, nil))
	}
	r.settled(id)
}

func browser(r *rig, t *testing.T) {
	id, visitor, err := r.openDemoTable(r.ctx, r.origin, "stones")
	if err != nil {
		t.Fatal(err)
	}
	browsertest.Run(t, "testdata/pages.mjs", map[string]string{
		"url": r.origin, "rpc": r.settings.Networks[0].RPC, "key": secret(visitor), "screenshot": os.Getenv("RUNG_SCREENSHOT"),
	})
	var wallet struct{ Offers []tables.Offer }
	winner := r.settled(id).Accounting.Allocations[0].Recipient
	must(0, exchange(r.ctx, r.origin+at(id)+"/wallets/"+winner.Hex(), nil, &wallet))
	equal(t, "the winner's offer", wallet.Offers[0].Label, "Withdraw your balance")
}

func refunds(r *rig, t *testing.T) {
	sponsored, unfilled, sponsor, lonely := r.open("drawn", 0), r.open("stones", stake), r.payer(777), r.player()
	must(0, r.send(sponsor, "fundBounty", r.view(sponsored).Pool, big.NewInt(777)))
	for range 3 {
		r.ok(r.post(at(sponsored)+"/entry", tables.Entry{Auth: new(r.sign(must(crypto.GenerateKey()), sponsored, "entry", wire.Empty{}))}, nil))
	}
	r.ok(r.host(sponsored, "start"))
	must(0, r.send(sponsor, "claimRefund", r.settled(sponsored).Pool))
	equal(t, "a draw", []any{string(r.view(sponsored).Result), r.holdings(sponsor)}, `[{"outcome":"draw"} [777]]`)

	r.ok(r.enter(unfilled, 0, r.transfer(lonely)))
	r.skip(601)
	must(0, r.send(lonely, "claimRefund", r.settled(unfilled).Pool))
	equal(t, "an unfilled lobby", r.holdings(lonely), "[5000000]")
}

// stalling has the first seat never move. A restart near the deadline leaves it only seconds to think.
func stalling(r *rig, t *testing.T) {
	id, staller, rival := r.open("stones", 0), must(crypto.GenerateKey()), must(crypto.GenerateKey())
	must(0, r.send(r.payer(1000), "fundBounty", r.view(id).Pool, big.NewInt(1000)))
	for _, key := range []*ecdsa.PrivateKey{staller, rival} {
		r.ok(r.post(at(id)+"/entry", tables.Entry{Auth: new(r.sign(key, id, "entry", wire.Empty{}))}, nil))
	}
	r.ok(r.host(id, "start"))
	body := map[string]any{"enabled": true, "expiresAt": time.Now().Add(time.Hour).UnixMilli()}
	r.ok(r.post(at(id)+"/autoplay", map[string]any{"body": body, "auth": r.sign(rival, id, "autoplay", body)}, nil))

	var seen arcade.Observation
	r.ok(r.post(at(id)+"/observation", r.sign(staller, id, "observation", wire.Empty{}), &seen))
	equal(t, "the staller's time, of 70 minutes", time.Until(seen.DeadlineAt).Round(5*time.Minute), "25m0s")

	deadline := r.view(id).SettlementDeadline
	r.kill()
	r.skip(0) // It mines a block, which has the chain's present time.
	r.skip(int(deadline) - int(must(r.Confirmed(r.ctx)).Time) - 32)
	r.start()
	equal(t, "the pool", r.settled(id).Accounting.Status, "allocated")
	must(r.command("verify", id, "--server", r.origin, "--rpc", r.settings.Networks[0].RPC).Output())
}
