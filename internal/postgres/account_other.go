//go:build !unix

package postgres

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
)

// Elsewhere than on Unix, serverAccount refuses before anything else here is reached.

type account struct{ dropped bool }

func serverAccount() (account, error) {
	return account{}, errors.New("on this system Rung cannot run Postgres itself: name a server with --db")
}

func (account) own(string) error                 { return errors.ErrUnsupported }
func (account) owns(fs.FileInfo) bool            { return false }
func tryLock(*os.File) (bool, error)             { return false, errors.ErrUnsupported }
func (*cluster) command(cmd *exec.Cmd) *exec.Cmd { return cmd }
func (*cluster) reachable(name string) string    { return name }
