package soma

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/storage"
)

// watchDisks returns the folder for uploads, and a watch on its disk and the database's.
func watchDisks(s config.Server) (uploadDir string, watch *disk.Watch, err error) {
	if s.DiskReserveBytes < 0 {
		return "", nil, fmt.Errorf("disk_reserve_bytes is %d; it must be positive", s.DiskReserveBytes)
	}
	uploadDir = cmp.Or(s.UploadDir, os.TempDir())
	if err := os.MkdirAll(uploadDir, 0o700); err != nil {
		return "", nil, fmt.Errorf("upload_dir: %w", err)
	}
	return uploadDir, disk.NewWatch(s.DiskReserveBytes, uploadDir, cmp.Or(s.DatabaseDir, uploadDir)), nil
}

// addStorage adds the routes of quotas, the collector, and the probe of the database's disk.
func (s *Server) addStorage() {
	storage.Mount(s.api)
	s.loops = append(s.loops, func(ctx context.Context) error {
		storage.Run(ctx, s.api.DB, s.api.Log)
		return nil
	}, func(ctx context.Context) error {
		s.api.Disk.Run(ctx, s.api.DB)
		return nil
	})
}
