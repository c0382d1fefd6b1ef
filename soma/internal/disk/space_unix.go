//go:build linux || darwin || freebsd

package disk

import "syscall"

// space returns the bytes that an ordinary user may still write under dir, and the disk's size.
func space(dir string) (free, total int64, known bool) {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) != nil || stat.Blocks == 0 {
		return 0, 0, false
	}
	block := uint64(stat.Bsize)
	return int64(block) * int64(stat.Bavail), int64(block * stat.Blocks), true
}
