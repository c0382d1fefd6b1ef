package arcade_test

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
)

func TestAConfigurationIsJudgedAsTheGameReadsIt(t *testing.T) {
	doc := arcade.Document{ConfigurationSchema: []byte(`{"properties":{"size":{"type":"integer","minimum":3}}}`)}
	for text, want := range map[string]string{
		`{"size":3.0}`:      "",
		`{"size":2}`:        "configuration.size: minimum: got 2, want 3",
		`{"size":1e999999}`: "configuration: the number 1e999999 is too large",
	} {
		err := doc.CheckConfiguration([]byte(text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
