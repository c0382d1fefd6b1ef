package roster

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/rung-ladder/rung/internal/terms"
)

func TestACommandsOverlongLineIsAStrikeThatQuotesIt(t *testing.T) {
	c := command{io.Discard, "sh", []string{"-c", `read view; printf '%070000d\n' 0`}}
	player, err := c.Sit(t.Context(), terms.Terms{MaxActionBytes: 64 << 10}, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	_, err = player.Act(t.Context(), 0, []byte("{}"))
	if strike, ok := errors.AsType[*terms.Strike](err); !ok || strike.Cause != "action_size" || !bytes.HasPrefix(strike.Wrote, []byte("0000")) {
		t.Errorf("got %v", err)
	}
}
