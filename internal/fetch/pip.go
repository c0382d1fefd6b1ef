package fetch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

// pipSettings are by the names of pip's long options, such as "index-url".
type pipSettings map[string]string

// A machine decides where settings are kept. Its system is named as runtime.GOOS names it.
type machine struct{ system, etc string }

// readPip reads pip's files and variables.
// As in pip, a variable beats [install], which beats [global] whichever file each is in.
func readPip(env environment, on machine) (pipSettings, error) {
	var files []*ini.File
	for _, name := range pipFiles(env, on) {
		file, err := ini.LoadSources(ini.LoadOptions{
			Loose: true, AllowPythonMultilineValues: true, IgnoreInlineComment: true, IgnoreContinuation: true,
		}, name)
		if err != nil { // Its text would repeat a line, which may hold a password.
			return nil, fmt.Errorf("%s cannot be read as pip's settings; `pip config list` says why", name)
		}
		files = append(files, file)
	}
	settings := pipSettings{}
	for _, section := range []string{"global", "download", "install"} {
		for _, file := range files {
			for key, value := range file.Section(section).KeysHash() {
				settings.set(key, value)
			}
		}
	}
	for name, value := range env {
		if key, ok := strings.CutPrefix(name, "PIP_"); ok {
			settings.set(key, value)
		}
	}
	return settings, nil
}

// set ignores an empty value, as pip does.
func (s pipSettings) set(key, value string) {
	key = strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(key, "_", "-")), "--")
	s[key] = cmp.Or(strings.TrimSpace(value), s[key])
}

func (s pipSettings) on(key string) bool {
	return slices.Contains([]string{"y", "yes", "t", "true", "on", "1"}, strings.ToLower(s[key]))
}

// pipFiles lists where pip's settings may be. A later file overrides an earlier one.
func pipFiles(env environment, on machine) []string {
	chosen := env["PIP_CONFIG_FILE"]
	if chosen == os.DevNull {
		return nil
	}
	base, home := "pip.conf", env.home()
	shared := under(cmp.Or(env["XDG_CONFIG_DIRS"], "/etc/xdg"), "pip")
	shared = append(shared, on.etc)
	own := []string{filepath.Join(home, ".pip"), filepath.Join(env.configHome(), "pip")}
	switch on.system {
	case "windows":
		base, shared = "pip.ini", under(env["ProgramData"], "pip")
		own = append([]string{filepath.Join(home, "pip")}, under(env["APPDATA"], "pip")...)
	case "darwin":
		shared = append(under(env["XDG_DATA_DIRS"], "pip"), "/Library/Application Support/pip")
		if dir := filepath.Join(home, "Library", "Application Support", "pip"); exists(dir) {
			own[1] = dir
		}
	}
	if exists(chosen) {
		own = nil
	}
	var names []string
	for _, dir := range slices.Concat(shared, own, under(cmp.Or(env["VIRTUAL_ENV"], env["CONDA_PREFIX"]), "")) {
		names = append(names, filepath.Join(dir, base))
	}
	if chosen != "" {
		names = append(names, chosen)
	}
	return names
}

// under joins a name to each folder of a list such as PATH.
func under(list, name string) (paths []string) {
	for _, dir := range filepath.SplitList(list) {
		if dir != "" {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
