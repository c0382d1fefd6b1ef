-- Holds a name until the transaction ends. Each kind of name has a prefix of its own.
-- name: LockName :exec
SELECT pg_advisory_xact_lock(hashtextextended(@name::text, 0));
