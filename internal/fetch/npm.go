package fetch

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/ini.v1"

	"github.com/rung-ladder/rung/internal/fileset"
)

var npm = registry{fromNPM, "the registry and its token in your .npmrc"}

func fromNPM(ctx context.Context, f *Fetcher, pin Pin) ([]byte, error) {
	settings, err := readNPM(f.env)
	if err != nil {
		return nil, err
	}
	way, err := f.route(access{
		proxy: cmp.Or(settings["https-proxy"], settings["proxy"]), noProxy: settings["noproxy"],
		caFile: settings["cafile"], authorize: settings.authorize,
	})
	if err != nil {
		return nil, err
	}
	scope, _, _ := strings.Cut(pin.Package, "/")
	registry := cmp.Or(settings[scope+":registry"], settings["registry"], "https://registry.npmjs.org")
	data, _, err := way.get(ctx, strings.TrimRight(registry, "/")+"/"+pin.Package+"/-/"+pin.file, pin.Title)
	return data, err
}

// npmSettings are by npm's own keys.
type npmSettings map[string]string

// readNPM reads the environment, the user's .npmrc and the global one. The first to set a key wins.
// It leaves out the working folder's, which may be a stranger's and can send variables to any host.
func readNPM(env environment) (npmSettings, error) {
	settings := npmSettings{}
	for name, value := range env {
		const prefix = "npm_config_"
		if value == "" || !strings.HasPrefix(strings.ToLower(name), prefix) {
			continue
		}
		key := name[len(prefix):]
		if !strings.HasPrefix(key, "//") {
			key = strings.ToLower(strings.ReplaceAll(key, "_", "-"))
		}
		settings[key] = value
	}
	if err := settings.add(cmp.Or(settings["userconfig"], filepath.Join(env.home(), ".npmrc")), env); err != nil {
		return nil, err
	}
	prefix := cmp.Or(settings["prefix"], env["PREFIX"], nodePrefix(env))
	return settings, settings.add(cmp.Or(settings["globalconfig"], filepath.Join(prefix, "etc", "npmrc")), env)
}

// nodePrefix is the folder above that of the node program.
func nodePrefix(env environment) string {
	for _, dir := range filepath.SplitList(env["PATH"]) {
		if node, err := filepath.EvalSymlinks(filepath.Join(dir, "node")); err == nil && filepath.IsAbs(node) {
			return filepath.Dir(filepath.Dir(node))
		}
	}
	return "/"
}

var npmVariable = regexp.MustCompile(`\$\{([^${}?]+)\??\}`)

func (s npmSettings) add(name string, env environment) error {
	file, err := ini.LoadSources(ini.LoadOptions{Loose: true, KeyValueDelimiters: "=", AllowBooleanKeys: true}, name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	expand := func(text string) string {
		return npmVariable.ReplaceAllStringFunc(text, func(use string) string { return env[npmVariable.FindStringSubmatch(use)[1]] })
	}
	for key, value := range file.Section("").KeysHash() {
		if value != "null" && value != "false" { // Those are how npm says that there is no proxy.
			s[expand(key)] = cmp.Or(s[expand(key)], expand(value))
		}
	}
	return nil
}

// authorize uses the credentials whose key is the longest start of the request's host and path.
func (s npmSettings) authorize(r *http.Request) {
	for place := "//" + r.URL.Host + r.URL.Path; len(place) > len("//"); {
		switch {
		case s[place+":_authToken"] != "":
			r.Header.Set("Authorization", "Bearer "+s[place+":_authToken"])
		case s[place+":_auth"] != "":
			r.Header.Set("Authorization", "Basic "+s[place+":_auth"])
		case s[place+":username"] != "":
			password, _ := base64.StdEncoding.DecodeString(s[place+":_password"]) // The registry refuses a wrong one.
			r.SetBasicAuth(s[place+":username"], string(password))
		default:
			place = place[:min(strings.LastIndex(place, "/")+1, len(place)-1)]
			continue
		}
		return
	}
}

// Untar returns the files of an npm package, by their paths in it.
func Untar(archive []byte) (map[string][]byte, error) {
	files, err := fileset.Unarchive(archive)
	if err != nil {
		return nil, fmt.Errorf("it is no npm package: %w", err)
	}
	return files, nil
}
