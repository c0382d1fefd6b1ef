package cartridge

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/rung-ladder/rung/internal/rawjson"
)

func TestAResultIsReadAsTheStandardDecoderReadsIt(t *testing.T) {
	for _, text := range []string{
		`{"ranks":[2,1],"scores":[-9007199254740993,0],"reason":"a \"tie\" \u00e9","turns":7,"done":true,"map_id":"cave","map":{"id":[1]}}`,
		` { "more" : {"turns":1} , "ranks" : [ ] , "done" : false } `,
		`{"ranks":null,"scores":null,"reason":null,"turns":null,"done":null,"map_id":null,"map":null}`,
		`{"ranks":[1.0]}`, `{"ranks":1}`, `{"scores":[1e3]}`, `{"scores":[9223372036854775808]}`, `{"scores":["1"]}`,
		`{"reason":3}`, `{"turns":"7"}`, `{"done":1}`, `{"map_id":{}}`, `[]`,
	} {
		var want Result
		err := json.Unmarshal([]byte(text), &want)
		c := rawjson.New([]byte(text))
		if got := readResult(c); c.Failed != (err != nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, failed: %v; want %+v, %v", text, got, c.Failed, want, err)
		}
	}
}
