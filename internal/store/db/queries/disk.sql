-- name: EmptyDiskProbe :exec
TRUNCATE disk_probe;

-- name: FillDiskProbe :exec
INSERT INTO disk_probe (filler) VALUES (repeat('.', 1 << 20));
