package schema_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/internal/schema"
)

func TestEveryMistakeHasItsPlace(t *testing.T) {
	rules, err := schema.Compile("urn:test", []byte(`{"required":["id"],"properties":{"seats":{"items":{"type":"integer","minimum":1}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string][]string{
		`{"id":1,"seats":[2]}`: nil,
		`{"seats":[2,"a",0]}`:  {"[] missing property 'id'", "[seats 1] got string, want integer", "[seats 2] minimum: got 0, want 1"},
	} {
		mistakes, err := rules.Check([]byte(text))
		var got []string
		for _, mistake := range mistakes {
			got = append(got, fmt.Sprint(mistake.Path, " ", mistake.Cause))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", text, got, err, want)
		}
	}
	if _, err := rules.Check([]byte(`{"id"`)); err == nil {
		t.Error("text that is not JSON passed")
	}
}

func TestASchemaReadsNoFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(file, []byte(`{"type":"integer"}`), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := schema.Compile("urn:test", fmt.Appendf(nil, `{"$ref":%q}`, "file://"+filepath.ToSlash(file))); err == nil {
		t.Error("the file was read")
	}
}
