//go:build interop

package host_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/rung-ladder/rung/internal/browsertest"
	"github.com/rung-ladder/rung/soma/somatest"
)

// openWithScripts is open for tests that play JavaScript games.
func openWithScripts(t *testing.T, games ...string) venue {
	return open(t, nil, games...)
}

func TestInteropStrictClientPlaysEveryKindOfGame(t *testing.T) {
	v := openWithScripts(t, "reversi", "ants")
	node := exec.CommandContext(t.Context(), "node", "testdata/protocol.mjs", v.URL)
	node.Stdout, node.Stderr = t.Output(), t.Output()
	if err := node.Run(); err != nil {
		t.Fatal(err)
	}
}

func TestInteropPeoplePlayInChromium(t *testing.T) {
	v := openWithScripts(t, "reversi")
	for _, handle := range players {
		v.User(t, handle)
	}
	opponents := must(v.as("").Opponents(t.Context(), v.rules("gam_cartridge_reversi").ReleaseID))
	browsertest.Run(t, "testdata/pages.mjs", map[string]string{
		"url": v.URL, "password": somatest.Password, "rally": v.rules("gam_example_rally").ReleaseID,
		"baseline": opponents[1].Name, "screenshots": os.Getenv("RUNG_SCREENSHOTS"),
	})
}
