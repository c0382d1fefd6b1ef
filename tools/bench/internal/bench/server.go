//go:build bench

package bench

import (
	"bufio"
	"errors"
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

// Build compiles rung into a folder, and returns its path.
func Build(dir string) string {
	program := filepath.Join(dir, "rung")
	build := exec.Command("go", "build", "-o", program, "github.com/rung-ladder/rung/cmd/rung")
	build.Stderr = os.Stderr
	Check(build.Run())
	return program
}

// Start returns once the server listens. It plays so many matches at once, and settings is its rung.toml.
func Start(slots int, settings string) *Server {
	data := Must(os.MkdirTemp("", "rung-bench-"))
	Check(os.WriteFile(filepath.Join(data, "rung.toml"), []byte(settings), 0o600))
	s := &Server{Data: data}
	s.process = exec.Command(Build(data), "up", "--data", data, "--no-demo", "--listen", "127.0.0.1:0", "--workers", strconv.Itoa(slots))
	s.process.Env, s.process.Stderr = append(os.Environ(), "DATABASE_URL=", "RUNG_RUNTIMES=on_demand"), os.Stderr
	out := Must(s.process.StdoutPipe())
	Check(s.process.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "Site and API"); found {
			token := Must(os.ReadFile(filepath.Join(data, "admin.token")))
			s.URL, s.AdminToken = strings.TrimSpace(url), strings.TrimSpace(string(token))
			return s
		}
	}
	s.Stop()
	panic("rung stopped before it listened")
}

// Stop is Ctrl-C.
func (s *Server) Stop() {
	Check(errors.Join(s.process.Process.Signal(os.Interrupt), s.process.Wait(), os.RemoveAll(s.Data)))
}

// Metrics reads /metrics. A key is a series' name with its labels.
func (s *Server) Metrics() map[string]float64 {
	response, err := http.Get(s.URL + "/metrics")
	Check(err)
	defer response.Body.Close()
	values := map[string]float64{}
	for line := range strings.Lines(string(Must(io.ReadAll(response.Body)))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64) // A comment has none.
	}
	return values
}
