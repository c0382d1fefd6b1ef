package arcade

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/wI2L/jsondiff"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// maxDeltaDepth bounds the work of a delta: what lies deeper is replaced whole.
const maxDeltaDepth = 6

// NewDelta returns what turns the JSON of one observation into another's.
func NewDelta(from, to json.RawMessage) (Delta, error) {
	delta := Delta{Patch: []PatchOp{}}
	before, badFrom := rawjson.Decode(from)
	after, badTo := rawjson.Decode(to)
	if err := cmp.Or(badFrom, badTo); err != nil {
		return delta, err
	}
	delta.BaseStateSequence, _ = strconv.Atoi(string(rawjson.Member(from, "stateSequence"))) // Without one it is 0.
	patch, err := jsondiff.CompareWithoutMarshal(forgetWholes(before, after, 0), after)
	for _, op := range patch {
		step := PatchOp{Op: op.Type, Path: op.Path}
		if op.Type != jsondiff.OperationRemove {
			step.Value, _ = json.Marshal(op.Value) // It was read from JSON.
		}
		delta.Patch = append(delta.Patch, step)
	}
	return delta, err
}

// forgetWholes sets to null each changed part of before that a patch must replace
// whole. Released clients cannot insert into a list or remove from one, and the
// library that applies patches cannot follow a path through the key "".
func forgetWholes(before, after any, depth int) any {
	switch old := before.(type) {
	case map[string]any:
		next, alike := after.(map[string]any)
		if _, blank := old[""]; alike && !blank && depth < maxDeltaDepth {
			for key, member := range old {
				old[key] = forgetWholes(member, next[key], depth+1)
			}
			return old
		}
	case []any:
		if next, alike := after.([]any); alike && len(old) == len(next) && depth < maxDeltaDepth {
			for i, item := range old {
				old[i] = forgetWholes(item, next[i], depth+1)
			}
			return old
		}
	default:
		return before
	}
	if after == nil || reflect.DeepEqual(before, after) {
		return before
	}
	return nil
}

// Apply returns the JSON of the observation that follows base. It refuses a path
// that runs through the key "", which [NewDelta] never writes.
func (d Delta) Apply(base json.RawMessage) (json.RawMessage, error) {
	for _, op := range d.Patch {
		if strings.Contains(op.Path, "//") { // The library would take that key for the object that holds it.
			return nil, fmt.Errorf(`the delta's path %.200q runs through the key ""; ask for full observations`, op.Path)
		}
	}
	text, err := json.Marshal(d.Patch)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, err
	}
	return patch.Apply(base)
}
