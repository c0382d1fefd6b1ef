package main

import (
	"strings"
	"testing"
)

func TestAMissingRegistryIsBlamedOnItsVariable(t *testing.T) {
	t.Setenv("RUNG_REGISTRY", "")
	t.Setenv("TINYBRAINS_REGISTRY", "missing.toml")
	_, err := openRegistry(t.TempDir())
	if err == nil || !strings.HasPrefix(err.Error(), "$TINYBRAINS_REGISTRY: open missing.toml") {
		t.Errorf("got %v", err)
	}
}
