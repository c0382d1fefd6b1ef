package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/internal/refusal"
)

func TestARefusalAsJSON(t *testing.T) {
	var out bytes.Buffer
	cmd := withJSON(&cobra.Command{})
	check(t, cmd.Flags().Set("json", "true"))
	cmd.SetOut(&out)
	refused := refusal.Listing("MANIFEST_INVALID", []refusal.Problem{{File: "cartridge.json", Path: "abi", Code: "REQUIRED", Message: "is missing"}})
	if err := reportRefusal(cmd, "nim", refused); !errors.Is(err, cli.ErrReported) {
		t.Fatal(err)
	}
	const want = `{"code":"MANIFEST_INVALID","message":"cartridge.json: abi: REQUIRED: is missing",` +
		`"problems":[{"file":"cartridge.json","path":"abi","code":"REQUIRED","message":"is missing"}]}`
	var got bytes.Buffer
	if err := json.Compact(&got, out.Bytes()); err != nil || got.String() != want {
		t.Errorf("got %s, %v", &out, err)
	}
}
