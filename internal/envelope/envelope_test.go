package envelope_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/fileset"
)

func digestOf(t *testing.T, seat envelope.Seat) string {
	t.Helper()
	digest, err := (&envelope.Replay{Seats: []envelope.Seat{seat}}).Digest()
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

func TestTheDigestTellsEntriesAndArgumentsApart(t *testing.T) {
	seat := func(kind string, files fileset.Set, args ...string) envelope.Seat {
		return envelope.Seat{Digests: entry.Entry{Kind: kind, Files: files}.Digests(), Args: args}
	}
	code, both := fileset.Set{entry.ProgramFile: {1}}, fileset.Set{"bot.py": {1}, "bot.js": {1}}
	seen := map[string]string{}
	for name, seat := range map[string]envelope.Seat{
		"a program":           seat(entry.KindProgram, code),
		"with an argument":    seat(entry.KindProgram, code, "a b"),
		"with two":            seat(entry.KindProgram, code, "a", "b"),
		"with a file":         seat(entry.KindProgram, fileset.Set{entry.ProgramFile: {1}, "book": {1}}),
		"with another":        seat(entry.KindProgram, fileset.Set{entry.ProgramFile: {1}, "book": {2}}),
		"files as Python":     seat(entry.KindPython, both),
		"those as JavaScript": seat(entry.KindJavaScript, both),
	} {
		digest := digestOf(t, seat)
		if seen[digest] != "" {
			t.Errorf("%q has the digest of %q", name, seen[digest])
		}
		seen[digest] = name
	}
}

func TestAProgramOfOneFileKeepsItsDigest(t *testing.T) {
	const facts = `{"deltas":null,"engine_digest":"","engine_ranks":null,"map":null,"max_turns":0,"reason":"","scores":null,` +
		`"seats":[[0,"","","sha256:1",0,0,[],false]],"seed":0,"terms":null,"turns":0}`
	seat := envelope.Seat{Kind: entry.KindProgram, Digests: entry.Digests{ProgramHash: "sha256:1"}, Args: []string{}}
	if got := digestOf(t, seat); got != digest.Of([]byte(facts)) {
		t.Errorf("got %s", got)
	}
}
