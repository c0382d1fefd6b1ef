package soma

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/internal/disk"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func rateOf(r config.Rates, given config.Rate, perSecond float64, burst int) throttle.Rate {
	if r.Off {
		return throttle.Rate{}
	}
	return throttle.Rate{PerSecond: cmp.Or(given.PerSecond, perSecond), Burst: cmp.Or(given.Burst, burst)}
}

func frameConfig(s config.Server) (frame web.Config, err error) {
	rates := s.Rates
	for name, r := range map[string]config.Rate{"anonymous": rates.Anonymous, "reads": rates.Reads, "writes": rates.Writes, "passwords": rates.Passwords} {
		if !(r.PerSecond >= 0) || r.Burst < 0 {
			return frame, fmt.Errorf("rates.%s: per_second and burst must be positive", name)
		}
	}
	frame.Rates = web.Rates{
		Anonymous: rateOf(rates, rates.Anonymous, 50, 300),
		Reads:     rateOf(rates, rates.Reads, 30, 200),
		Writes:    rateOf(rates, rates.Writes, 10, 50),
	}
	if s.PublicURL != "" {
		u, err := url.Parse(strings.ToLower(strings.TrimSpace(s.PublicURL)))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Trim(u.Path, "/") != "" {
			return frame, fmt.Errorf("public_url: %q should look like https://ladder.example, with no path", s.PublicURL)
		}
		frame.PublicURL = u
	}
	if frame.UploadDir, frame.Disk, err = watchDisks(s); err != nil {
		return frame, err
	}
	frame.TrustedProxies, err = throttle.ParseProxies(s.TrustedProxies)
	return frame, err
}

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
