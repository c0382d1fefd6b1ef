package userfile

import "testing"

type settings struct {
	Name string `json:"name" toml:"name"`
	Seed uint64 `json:"seed" toml:"seed"`
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, data := range map[string]string{
		"plain":     `{"seed":7}`,
		"UTF-8 BOM": "\xef\xbb\xbf{\"seed\":7}\r\n\r\n",
		"UTF-16":    "\xff\xfe{\x00\"\x00s\x00e\x00e\x00d\x00\"\x00:\x007\x00}\x00",
	} {
		var got settings
		if err := StrictJSON("f", []byte(data), &got); err != nil || got.Seed != 7 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirPlace(t *testing.T) {
	for _, c := range []struct {
		read       func(string, []byte, any) error
		data, want string
	}{
		{JSON, "", "f: the file is empty"},
		{JSON, "{\n \"seed\": 1,\n}", "f:3:1: not JSON: invalid character '}' looking for beginning of object key string"},
		{JSON, `{"seed": 1`, "f:1:11: the JSON stops before its end"},
		{JSON, `{} {}`, "f:1:4: text follows the end of the JSON value"},
		{JSON, `{"seed": -1}`, `f:1:11: "seed" must hold a whole number from 0 up, not number -1`},
		{JSON, `[]`, "f:1:1: the file must hold an object, not array"},
		{StrictJSON, "{\n\"sead\": 1}", `f:2:1: unknown key "sead"`},
		{TOML, "name = 1", `f: line 1 (last key "name"): incompatible types: TOML value has type int64; destination has type string`},
		{TOML, "sead = 1", `f: unknown key "sead"`},
		{TOML, "\nname = x", `f:2:8: expected value but found "x" instead`},
	} {
		if err := c.read("f", []byte(c.data), new(settings)); err == nil || err.Error() != c.want {
			t.Errorf("%q: got %v, want %s", c.data, err, c.want)
		}
	}
}
