//go:build bench

// Package server builds rung and runs it as an operator does, for a benchmark to load.
package server

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A Server is a process of "rung up", with a Postgres of its own.
type Server struct {
	URL, AdminToken string
	// Data is its data folder, which Stop removes.
	Data    string
	process *exec.Cmd
}

// Start returns once the server listens. It plays so many matches at once, and settings is its rung.toml.
func Start(slots int, settings string) (*Server, error) {
	data, err := os.MkdirTemp("", "rung-bench-")
	if err != nil {
		return nil, err
	}
	program := filepath.Join(data, "rung")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/rung-ladder/rung/cmd/rung").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building rung: %w\n%s", err, out)
	}
	if err := os.WriteFile(filepath.Join(data, "rung.toml"), []byte(settings), 0o600); err != nil {
		return nil, err
	}
	s := &Server{Data: data}
	s.process = exec.Command(program, "up", "--data", data, "--no-demo", "--listen", "127.0.0.1:0", "--workers", strconv.Itoa(slots))
	s.process.Env, s.process.Stderr = append(os.Environ(), "DATABASE_URL="), os.Stderr
	out, err := s.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "Site and API"); found {
			token, err := os.ReadFile(filepath.Join(data, "admin.token"))
			s.URL, s.AdminToken = strings.TrimSpace(url), strings.TrimSpace(string(token))
			return s, err
		}
	}
	return nil, fmt.Errorf("rung stopped before it listened: %w", s.Stop())
}

// Stop is Ctrl-C.
func (s *Server) Stop() error {
	return errors.Join(s.process.Process.Signal(os.Interrupt), s.process.Wait(), os.RemoveAll(s.Data))
}

// Metrics reads /metrics. A key is a series' name with its labels.
func (s *Server) Metrics() (map[string]float64, error) {
	response, err := http.Get(s.URL + "/metrics")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	values := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64) // A comment has none.
	}
	return values, err
}
