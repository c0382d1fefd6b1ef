package mcptools_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
