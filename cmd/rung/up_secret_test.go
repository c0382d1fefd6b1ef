package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAProvidersSecretComesFromTheEnvironment(t *testing.T) {
	t.Setenv("RUNG_HOME", t.TempDir())
	t.Setenv("CAMPUS_SECRET", "from the environment")
	flags := nodeFlags{config: filepath.Join(t.TempDir(), "rung.toml")}
	if err := os.WriteFile(flags.config, []byte("[providers.campus]\nclient_secret_env = \"CAMPUS_SECRET\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := flags.read()
	if got := file.Providers["campus"].ClientSecret; err != nil || got != "from the environment" {
		t.Errorf("got %q, %v", got, err)
	}
}
