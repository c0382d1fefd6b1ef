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
	// Admitting has the interpreter check the entry, as glue/admit.js says, and not run it.
	Admitting bool `json:"admitting"`

	code fileset.Set
}

type script struct {
	IsModule bool            `json:"isModule"`
	Imports  []syntax.Import `json:"imports,omitempty"`
	// Fault refuses the entry if the script is imported.
	Fault *Fault `json:"fault,omitempty"`
}

// A Fault is the code and the detail of a refusal.
type Fault struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// NewPlan reads an entry's scripts. It runs none of them, and reads nothing else.
func NewPlan(e entry.Entry) Plan {
	plan := Plan{Main: e.Main(), Scripts: map[string]script{}, Data: []string{}, code: fileset.Set{}}
	room := maxSourceBytes
	others := slices.DeleteFunc(e.Files.Names(), func(name string) bool { return name == plan.Main })
	for _, name := range append([]string{plan.Main}, others...) {
		extension := strings.ToLower(path.Ext(name))
		switch _, isScript := typed[extension]; {
		case extension == ".json":
			plan.Data = append(plan.Data, name)
		case !isScript:
		case len(e.Files[name]) > room:
			plan.Scripts[name] = script{Fault: &Fault{"PROGRAM_INVALID", fmt.Sprintf(
				"with %s the scripts are over %d MiB; keep a big table in a JSON file", name, maxSourceBytes>>20)}}
		default:
			room -= len(e.Files[name])
			plan.Scripts[name], plan.code[name] = read(name, e.Files[name], extension)
		}
	}
	return plan
}

func read(name string, file []byte, extension string) (script, []byte) {
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(userfile.Text(file)))
	found, err := syntax.Read(strings.ToValidUTF8(source, "\ufffd"), typed[extension])
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		return script{Fault: &Fault{"SYNTAX_ERROR", fmt.Sprintf("%s:%d: %s", name, mistake.Line, mistake.Message)}}, nil
	}
	return script{IsModule: found.IsModule, Imports: found.Imports}, []byte(found.Code)
}

// Roots are where the glue finds the plan, and then the scripts as plain JavaScript.
func (p Plan) Roots() []wasi.Root {
	text, _ := json.Marshal(p)
	return []wasi.Root{wasi.Mount("/plan", fileset.Set{"plan.json": text}), wasi.Mount("/code", p.code)}
}
