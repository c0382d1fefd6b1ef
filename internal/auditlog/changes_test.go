package auditlog_test

import (
	"encoding/json"
	"testing"

	"github.com/rung-ladder/rung/internal/auditlog"
)

func TestChangesListsWhatDiffersByPath(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{"a":1,"b":[1,2]}`, `{"b":[1,2],"a":1}`, `[]`},
		{`{"a":{"b":1,"c":true}}`, `{"a":{"b":9007199254740993,"c":true}}`, `[{"field":"a.b","from":1,"to":9007199254740993}]`},
		{`null`, `{"name":"Ada","team":""}`, `[{"field":"name","from":null,"to":"Ada"}]`},
		{`{"z":[1],"on":true}`, `{"on":false}`, `[{"field":"on","from":true,"to":false},{"field":"z","from":[1],"to":null}]`},
	} {
		got, err := json.Marshal(auditlog.Changes(json.RawMessage(c.before), json.RawMessage(c.after)))
		if err != nil || string(got) != c.want {
			t.Errorf("%s to %s: got %s, %v; want %s", c.before, c.after, got, err, c.want)
		}
	}
}
