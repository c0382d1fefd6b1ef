//go:build unix

package postgres

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// An account is the user that Postgres runs as.
type account struct {
	uid, gid int
	dropped  bool // we are root, which Postgres refuses to be
}

func serverAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{uid: os.Geteuid(), gid: os.Getegid()}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if found, err := user.Lookup(name); err == nil {
			uid, _ := strconv.Atoi(found.Uid)
			gid, _ := strconv.Atoi(found.Gid)
			return account{uid: uid, gid: gid, dropped: true}, nil
		}
	}
	return account{}, errors.New("root cannot run Postgres, and there is no user postgres or nobody to run it as")
}

// own hands a folder and its contents to the account, unless it has them.
func (a account) own(dir string) error {
	if info, err := os.Stat(dir); err != nil || !a.dropped || a.owns(info) {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, a.uid, a.gid))
	})
}

func (a account) owns(info fs.FileInfo) bool {
	return info.Sys().(*syscall.Stat_t).Uid == uint32(a.uid)
}

func tryLock(folder *os.File) (bool, error) {
	err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// command prepares a Postgres program to run as the cluster's user, with the
// cluster's folder as descriptor 3. It gets a process group of its own, so that
// Ctrl-C leaves the database up while Rung finishes its matches.
func (c *cluster) command(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{c.folder}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if c.user.dropped {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(c.user.uid), Gid: uint32(c.user.gid)}
	}
	return cmd
}

// reachable returns the path by which Postgres reaches name in the cluster's
// folder. A dropped user may be shut out of the folders above, such as root's
// home; on Linux the inherited descriptor leads past them.
func (c *cluster) reachable(name string) string {
	if c.user.dropped && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(c.Dir, name)
}
