package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// A uvIndex is an index in uv's settings. A default one takes the place of PyPI.
type uvIndex struct {
	Name, URL string
	Default   bool
}

// uvTable is the top of a uv.toml, or its [pip] table.
type uvTable struct {
	Index    []uvIndex
	IndexURL string   `toml:"index-url"`
	Extra    []string `toml:"extra-index-url"`
	Pip      *uvTable
}

func (t *uvTable) indexes() []uvIndex {
	if t == nil {
		return nil
	}
	list := t.Index
	for _, address := range t.Extra {
		list = append(list, uvIndex{URL: address})
	}
	return append(append(list, uvIndex{URL: t.IndexURL, Default: true}), t.Pip.indexes()...)
}

// readUV lists the indexes in uv's variables, and in the user's and the system's uv.toml.
// It leaves out the working folder's, which may be a stranger's.
func readUV(env environment, on machine) ([]uvIndex, error) {
	var list []uvIndex
	for _, word := range strings.Fields(env["UV_INDEX"] + " " + env["UV_EXTRA_INDEX_URL"]) {
		list = append(list, namedIndex(word, false))
	}
	list = append(list, namedIndex(cmp.Or(env["UV_DEFAULT_INDEX"], env["UV_INDEX_URL"]), true))
	for _, name := range uvFiles(env, on) {
		var table uvTable
		if _, err := toml.DecodeFile(name, &table); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		list = append(list, table.indexes()...)
	}
	list = slices.DeleteFunc(list, func(index uvIndex) bool { return index.URL == "" })
	for i, index := range list {
		list[i].URL = index.withCredentials(env)
	}
	return list, nil
}

func uvFiles(env environment, on machine) []string {
	const name = "uv/uv.toml"
	switch {
	case env["UV_CONFIG_FILE"] != "":
		return []string{env["UV_CONFIG_FILE"]}
	case pipSettings(env).on("UV_NO_CONFIG"):
		return nil
	case on.system == "windows":
		return append(under(env["APPDATA"], name), under(env["ProgramData"], name)...)
	}
	files := []string{filepath.Join(env.configHome(), name)}
	shared := append(under(cmp.Or(env["XDG_CONFIG_DIRS"], "/etc/xdg"), name), filepath.Join(on.etc, name))
	if first := slices.IndexFunc(shared, exists); first >= 0 {
		files = append(files, shared[first])
	}
	return files
}

// namedIndex reads "URL" or "name=URL".
func namedIndex(word string, isDefault bool) uvIndex {
	if name, address, named := strings.Cut(word, "="); named && !strings.Contains(name, ":") {
		return uvIndex{name, address, isDefault}
	}
	return uvIndex{URL: word, Default: isDefault}
}

var notAlphanumeric = regexp.MustCompile(`[^A-Z0-9]`)

// withCredentials is the index's URL with what UV_INDEX_<NAME>_USERNAME and _PASSWORD say.
func (i uvIndex) withCredentials(env environment) string {
	prefix := "UV_INDEX_" + notAlphanumeric.ReplaceAllString(strings.ToUpper(i.Name), "_")
	user, password := env[prefix+"_USERNAME"], env[prefix+"_PASSWORD"]
	address, err := url.Parse(i.URL)
	if err != nil || user+password == "" {
		return i.URL
	}
	address.User = url.UserPassword(user, password)
	return address.String()
}
