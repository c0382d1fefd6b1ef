package terms_test

import (
	"encoding/json"
	"testing"

	"github.com/rung-ladder/rung/internal/terms"
)

// Terms are part of a result's digest, so a key that came or went would void every replay.
func TestStoredTermsKeepTheirBytes(t *testing.T) {
	const stored = `{"semantics":2,"max_turns":1000,"turn_ms":20,"strike_ceiling":5,"max_action_bytes":65536,` +
		`"work":200000000,"adapter_ops":1000000,"model_memory_bytes":268435456,` +
		`"head":{"kind":"choice","choices":[{"col":1,"row":0},"pass"],"legal":"legal"},` +
		`"program":{"seed":18446744073709551615,"start_fuel":10000000000,"turn_fuel":40000000,"memory_bytes":67108864,"max_log_bytes":65536}}`
	var read terms.Terms
	if err := json.Unmarshal([]byte(stored), &read); err != nil {
		t.Fatal(err)
	}
	for _, kept := range []terms.Terms{read, read.WithTurnMS(1).WithTurnMS(20)} {
		if written, err := json.Marshal(kept); err != nil || string(written) != stored {
			t.Errorf("got %s, %v", written, err)
		}
	}
}

// Postgres gives a head back with its own spacing and order of keys.
func TestAStoredHeadComesBackCanonical(t *testing.T) {
	var head terms.Head
	if err := json.Unmarshal([]byte(`{"legal": "legal", "kind": "choice", "choices": [{"row": 0, "col": 1.0}]}`), &head); err != nil {
		t.Fatal(err)
	}
	if written, err := json.Marshal(&head); string(written) != `{"kind":"choice","choices":[{"col":1.0,"row":0}],"legal":"legal"}` {
		t.Errorf("got %s, %v", written, err)
	}
}
