package javascript

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/runtime/internal/javascript/internal/syntax"
	"github.com/rung-ladder/rung/runtime/internal/wasi"
)

// maxSourceBytes bounds the scripts of one entry, together.
const maxSourceBytes = 4 << 20

// typed has the extensions of scripts, and whether they are TypeScript's.
var typed = map[string]bool{".js": false, ".mjs": false, ".cjs": false, ".ts": true, ".mts": true, ".cts": true}

// A Plan is an entry as glue/modules.js runs it.
type Plan struct {
	Main    string            `json:"main"`
	Scripts map[string]script `json:"scripts"`
	// Data has the JSON files, which may be imported too.
	Data []string `json:"data"`

	Admitting bool               `json:"admitting"`
	Outlines  map[string]outline `json:"outlines,omitempty"`

	code fileset.Set
}

type script struct {
	IsModule bool `json:"isModule"`
	// Fault refuses the entry if the script is imported.
	Fault *fault `json:"fault,omitempty"`
}

// An outline is what admission checks in a script.
type outline struct {
	Imports []syntax.Import `json:"imports,omitempty"`
	Regexps map[string]int  `json:"regexps"`
}

// A fault is the code and the detail of a refusal.
type fault struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// NewPlan reads an entry's scripts. It runs none of them, and reads nothing else.
func NewPlan(e entry.Entry) Plan {
	plan := Plan{Main: e.Main(), Scripts: map[string]script{}, Outlines: map[string]outline{}, Data: []string{}, code: fileset.Set{}}
	room := maxSourceBytes
	others := slices.DeleteFunc(e.Files.Names(), func(name string) bool { return name == plan.Main })
	for _, name := range append([]string{plan.Main}, others...) {
		extension := strings.ToLower(path.Ext(name))
		switch _, isScript := typed[extension]; {
		case extension == ".json":
			plan.Data = append(plan.Data, name)
		case !isScript:
		case len(e.Files[name]) > room:
			plan.Scripts[name] = script{Fault: &fault{"PROGRAM_INVALID", fmt.Sprintf(
				"with %s the scripts are over %d MiB; keep a big table in a JSON file", name, maxSourceBytes>>20)}}
		default:
			plan.add(name, e.Files[name], typed[extension])
			room -= max(len(e.Files[name]), len(plan.code[name]))
		}
	}
	return plan
}

func (p Plan) add(name string, file []byte, typed bool) {
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(userfile.Text(file)))
	found, err := syntax.Read(strings.ToValidUTF8(source, "\ufffd"), typed)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		p.Scripts[name] = script{Fault: &fault{"SYNTAX_ERROR", fmt.Sprintf("%s:%d: %s", name, mistake.Line, mistake.Message)}}
		return
	}
	p.Scripts[name], p.Outlines[name] = script{IsModule: found.IsModule}, outline{found.Imports, found.Regexps}
	p.code[name] = []byte(found.Code)
}

// Roots are where the glue finds the plan, and then the scripts as plain JavaScript.
// When admitting, the interpreter checks the entry as glue/admit.js says, and does not run it.
func (p Plan) Roots(admitting bool) []wasi.Root {
	if p.Admitting = admitting; !admitting { // A seat pays for what it reads.
		p.Outlines = nil
	}
	text, _ := json.Marshal(p)
	return []wasi.Root{wasi.Mount("/plan", fileset.Set{"plan.json": text}), wasi.Mount("/code", p.code)}
}
