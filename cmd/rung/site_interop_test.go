//go:build interop && unix

package main

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/internal/node/nodetest"
	"github.com/rung-ladder/rung/soma/client"
)

func TestInteropACompetitorGetsOverMishaps(t *testing.T) {
	l := nodetest.Start(t, nodetest.Options{Games: []string{"cycles"}})
	// No cycle can crash before a quitter has had three strikes.
	l.Season(t, "cycles", map[string]any{"rules": map[string]any{"pairing": map[string]any{"forfeit_strikes": 3}}}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}})
	l.User(t, "ada")
	downloads := t.TempDir()
	command := browsertest.Run(t, "testdata/mishaps.mjs", map[string]any{
		"base": l.URL, "password": nodetest.Password, "folder": t.TempDir(), "downloads": downloads,
		"right": nodetest.Files(t, "cycles", "roamer"), "wrong": nodetest.Files(t, "reversi", "cornerer"),
		"quitter": nodetest.Bot{Answer: `["-"]`, Quits: true}.Files().Program,
	})
	if said := runPrinted(t, downloads, []string{string(command)}, ""); !strings.Contains(said, ": verified: ") {
		t.Errorf("%s said: %s", command, said)
	}
}
