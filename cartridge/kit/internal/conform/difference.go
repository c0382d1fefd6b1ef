package conform

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// difference names the first place where two JSON values differ, apart from the
// ignored keys at their top. It is "" if there is none.
func difference(got, want []byte, ignored ...string) string {
	if bytes.Equal(got, want) {
		return ""
	}
	decode := func(text []byte) any {
		value, err := rawjson.Decode(text)
		if err != nil {
			return absent{}
		}
		if members, ok := value.(object); ok {
			maps.DeleteFunc(members, func(key string, _ any) bool { return slices.Contains(ignored, key) })
		}
		return value
	}
	return differenceAt("", decode(got), decode(want))
}

type absent struct{}

func differenceAt(path string, got, want any) string {
	gotMembers, gotObject := got.(object)
	wantMembers, wantObject := want.(object)
	gotItems, gotArray := got.([]any)
	wantItems, wantArray := want.([]any)
	switch {
	case gotObject && wantObject:
		for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(gotMembers)), maps.Keys(wantMembers))))) {
			if diff := differenceAt(path+"."+key, member(gotMembers, key), member(wantMembers, key)); diff != "" {
				return diff
			}
		}
	case gotArray && wantArray && len(gotItems) == len(wantItems):
		for i := range gotItems {
			if diff := differenceAt(fmt.Sprintf("%s[%d]", path, i), gotItems[i], wantItems[i]); diff != "" {
				return diff
			}
		}
	case gotObject || wantObject || gotArray || wantArray || got != want:
		return fmt.Sprintf("%.200s is %s, not %s", cmp.Or(strings.TrimPrefix(path, "."), "it"), brief(got), brief(want))
	}
	return ""
}

func member(members object, key string) any {
	if value, ok := members[key]; ok {
		return value
	}
	return absent{}
}

func brief(value any) string {
	const most = 60
	if value == (absent{}) {
		return "missing"
	}
	text, _ := rawjson.Encode(value)
	if runes := []rune(string(text)); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(text)
}
