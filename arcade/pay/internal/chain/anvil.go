package chain

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"

	"github.com/ethereum/go-ethereum/crypto"
)

// StartAnvil runs Foundry's local chain on a loopback port until ctx ends. Port 0 is any.
func StartAnvil(ctx context.Context, program string, port int) (url string, wait func(), err error) {
	cmd := exec.CommandContext(ctx, program, "--host", "127.0.0.1", "--port", fmt.Sprint(port), "--accounts", "1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // npm's wrapper passes it on.
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, fmt.Errorf("%w; `npm install -g @foundry-rs/anvil` installs it", err)
	}
	wait = func() { _ = cmd.Wait() } // It ends by a signal.
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "Listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return "http://" + address, wait, nil
		}
	}
	wait()
	return "", nil, errors.New("anvil stopped before it listened; is its port in use?")
}

// NewLocalAccount makes a key with gas to spend, on anvil.
func (c *Chain) NewLocalAccount(ctx context.Context) (*ecdsa.PrivateKey, error) {
	key, err := crypto.GenerateKey()
	if err != nil {
		return nil, err
	}
	return key, c.RPC.Client().CallContext(ctx, nil, "anvil_setBalance", Address(key), "0x56bc75e2d63100000")
}
