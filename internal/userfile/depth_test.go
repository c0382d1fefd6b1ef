package userfile

import (
	"strings"
	"testing"
)

func TestTOMLPathsAreBounded(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 2000) }
	for _, c := range []struct {
		text    string
		refused bool
	}{
		{"a = " + many("[") + many("]"), true},
		{"a = " + many("{a=") + "1" + many("}"), true},
		{"a" + many(".a") + " = 1", true},
		{"[[a" + many(".a") + "]]", true},
		{"['" + many("a") + "']\nb = 1", true},
		{"a = '''x'''\nb = \"\\\"\" # \"\nc = " + many("["), true},

		{"a = " + strings.Repeat("{if=[", 20) + strings.Repeat("]}", 20), false},
		{"a = [\n" + many("{row = 1.5, col = [2]},\n") + "]", false},
		{many("[[a.b]]\nc = [1]\n"), false},
		{"# " + many("[") + "\na = '" + many("{.") + "'\nb = \"\"\"\\\"\"\"\n" + many("[=") + "\"\"\"\"\n", false},
	} {
		var table Table
		err := TOML("f.toml", []byte(c.text), &table)
		if c.refused != (err != nil) || c.refused && !strings.Contains(err.Error(), "nested too deeply") {
			t.Errorf("%.40q: got %v", c.text, err)
		}
	}
}
