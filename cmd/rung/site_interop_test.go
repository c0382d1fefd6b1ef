//go:build interop && unix

package main

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInteropACompetitorGetsOverMishaps(t *testing.T) {
	l := startLadder(t, somatest.Options{Games: []string{"cycles"}})
	// No cycle can crash before a quitter has had three strikes.
	l.Season(t, "cycles", map[string]any{"rules": map[string]any{"pairing": map[string]any{"forfeit_strikes": 3}}}, client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger"}})
	l.User(t, "ada")
	downloads := t.TempDir()
	command := browsertest.Run(t, "testdata/mishaps.mjs", map[string]any{
		"base": l.URL, "password": somatest.Password, "folder": t.TempDir(), "downloads": downloads,
		"right": somatest.Files(t, "cycles", "roamer"), "wrong": somatest.Files(t, "reversi", "cornerer"),
		"quitter": bottest.Bot{Answer: `["-"]`, Quits: true}.Wasm(),
	})
	if said := runPrinted(t, downloads, []string{string(command)}, ""); !strings.Contains(said, ": verified: ") {
		t.Errorf("%s said: %s", command, said)
	}
}
