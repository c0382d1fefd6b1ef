package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
)

func ExampleReadFolder() {
	doc, _ := script.ReadFolder(script.Starter())
	fmt.Println(doc.Title, doc.Spec().Mode, len(doc.Files))
	// Output: Last Stone turn-based 3
}

func TestPagesCompileOrSayWhereTheyFail(t *testing.T) {
	for _, c := range []struct{ html, code, want string }{
		{`<script type="module" src="main.ts"></script>`, `import n from "./n.json"; const shown: number = n; alert(shown)`, "n_default = 42"},
		{`<script src="main.ts"></script>`, `var shared = "</script>"`, `<script>var shared = "<\/script>"`},
		{`<script type="module" src="main.ts"></script>`, `import "three/addons"`, "https://esm.sh/three@1.2.3/addons"},
		{`<script type="module" src="main.ts"></script>`, "\nconst = 1", "main.ts:2: Expected identifier"},
		{`<script type="module" src="main.ts"></script>`, `import "../../go.mod"`, `main.ts:1: "../../go.mod" is not one of the game's files`},
		{`<script type="module" src="main.ts"></script>`, `import "left-pad"`, "not among the game's dependencies"},
		{`<script src="https://example.com/a.js"></script>`, ``, "remote scripts are refused"},
	} {
		page, _, err := script.Page(&arcade.Document{
			Kind: "browser", EntryFile: "index.html", Dependencies: map[string]string{"three": "1.2.3"},
			Files: []arcade.File{{Path: "index.html", Content: c.html}, {Path: "main.ts", Content: c.code}, {Path: "n.json", Content: "42"}},
		})
		if got := fmt.Sprint(string(page), err); !strings.Contains(got, c.want) {
			t.Errorf("%s gave no %q: %s", c.code, c.want, got[max(0, len(got)-300):])
		}
	}
}
