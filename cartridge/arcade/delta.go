package arcade

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

var (
	escapeStep   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")
)

// maxDeltaDepth bounds the work of a delta: what lies deeper is replaced whole.
const maxDeltaDepth = 6

// NewDelta returns what turns the JSON of one observation into another's.
func NewDelta(from, to json.RawMessage) (Delta, error) {
	var base struct{ StateSequence int }
	err := json.Unmarshal(from, &base)
	return Delta{base.StateSequence, diff([]PatchOp{}, "", from, to, 0)}, err
}

func diff(patch []PatchOp, path string, from, to json.RawMessage, depth int) []PatchOp {
	if bytes.Equal(from, to) {
		return patch
	}
	before, after := parts(from), parts(to)
	if depth == maxDeltaDepth || before == nil || from[0] != to[0] || from[0] == '[' && len(before) != len(after) {
		return append(patch, PatchOp{"replace", path, to})
	}
	for _, step := range slices.Sorted(maps.Keys(before)) {
		if after[step] == nil {
			patch = append(patch, PatchOp{Op: "remove", Path: path + "/" + escapeStep.Replace(step)})
		}
	}
	for _, step := range slices.Sorted(maps.Keys(after)) {
		if at := path + "/" + escapeStep.Replace(step); before[step] == nil {
			patch = append(patch, PatchOp{"add", at, after[step]})
		} else {
			patch = diff(patch, at, before[step], after[step], depth+1)
		}
	}
	return patch
}

// parts returns the members of an object or the items of an array, and nil for anything else.
func parts(value json.RawMessage) (found map[string]json.RawMessage) {
	var items []json.RawMessage
	if bytes.HasPrefix(value, []byte("{")) {
		_ = json.Unmarshal(value, &found) // What is not JSON has no parts.
	} else if bytes.HasPrefix(value, []byte("[")) && json.Unmarshal(value, &items) == nil {
		found = make(map[string]json.RawMessage, len(items))
		for i, item := range items {
			found[strconv.Itoa(i)] = item
		}
	}
	return found
}

// Apply returns the JSON of the observation that follows base.
func (d Delta) Apply(base json.RawMessage) (_ json.RawMessage, err error) {
	for i := 0; i < len(d.Patch) && err == nil; i++ {
		base, err = d.Patch[i].apply(base, strings.Split(d.Patch[i].Path, "/")[1:])
	}
	return base, err
}

func (op PatchOp) apply(value json.RawMessage, steps []string) (_ json.RawMessage, err error) {
	if len(steps) == 0 {
		return op.Value, nil
	}
	members, step := parts(value), unescapeStep.Replace(steps[0])
	if members == nil {
		return nil, errors.New("the delta does not fit its base")
	}
	if members[step], err = op.apply(members[step], steps[1:]); err != nil {
		return nil, err
	}
	if members[step] == nil {
		delete(members, step)
	}
	if value[0] == '{' {
		return json.Marshal(members)
	}
	items := make([]json.RawMessage, len(members))
	for i := range items {
		items[i] = members[strconv.Itoa(i)]
	}
	return json.Marshal(items)
}
