-- Returns the bytes of those files that the account did not hold before. No digest may come twice.
-- name: ClaimFiles :one
WITH sent AS (
    SELECT unnest(@digests::text[]) AS digest, unnest(@sizes::bigint[]) AS bytes
), claimed AS (
    INSERT INTO holdings (account, digest, bytes) SELECT @account::text, digest, bytes FROM sent
    ON CONFLICT (account, digest) DO UPDATE SET claimed_at = now()
)
SELECT coalesce(sum(s.bytes), 0)::bigint FROM sent s
WHERE NOT EXISTS (SELECT FROM holdings h WHERE h.account = @account AND h.digest = s.digest);

-- name: StorageUse :one
SELECT (SELECT coalesce(sum(h.bytes), 0) FROM holdings h WHERE h.account = @account::text)::bigint AS entries,
       ((SELECT coalesce(sum(octet_length(r.document)), 0)
         FROM arcade_projects p JOIN arcade_revisions r ON r.project_id = p.id WHERE p.owner_id = @account)
      + (SELECT coalesce(sum(pg_column_size(p.annotations) + pg_column_size(p.collaborators)), 0)
         FROM arcade_projects p WHERE p.owner_id = @account)
      + (SELECT coalesce(sum(octet_length(l.manifest)), 0)
         FROM arcade_projects p JOIN arcade_releases l ON l.project_id = p.id WHERE p.owner_id = @account)
      + (SELECT coalesce(sum(octet_length(a.body)), 0) FROM artifacts a WHERE a.digest IN (
             SELECT l.bundle_digest FROM arcade_projects p JOIN arcade_releases l ON l.project_id = p.id WHERE p.owner_id = @account))
      + (SELECT coalesce(sum(octet_length(n.run)), 0) FROM arcade_runs n WHERE n.owner_id = @account))::bigint AS studio,
       (SELECT coalesce(sum(s.bytes), 0) FROM live_sizes s WHERE s.account = @account)::bigint AS live;

-- The account's own quota, or else the one for all.
-- name: Quota :one
SELECT bytes, (account <> '')::boolean AS own FROM storage_quotas WHERE account IN (@account::text, '') ORDER BY account DESC LIMIT 1;

-- name: SetQuota :exec
INSERT INTO storage_quotas (account, bytes) VALUES ($1, $2) ON CONFLICT (account) DO UPDATE SET bytes = excluded.bytes;

-- name: ResetQuota :exec
DELETE FROM storage_quotas WHERE account = $1;

-- Lets go of the files of versions that were rejected for their own fault, and
-- that no match with a result, and no work under way, has a use for.
-- Sending a version touches all of its files, so the oldest of them tells its age.
-- name: DropRejectedFiles :execrows
WITH dropped AS (
    UPDATE versions SET files_dropped = true WHERE id = ANY (ARRAY(
        SELECT v.id FROM versions v
        WHERE v.status = 'rejected' AND NOT v.files_dropped AND v.promoted_at IS NULL AND v.reject_code <> ALL (@blameless::text[])
          AND EXISTS (
              SELECT FROM version_files f JOIN artifacts a USING (digest)
              WHERE f.version_id = v.id AND a.stored_at < now() - make_interval(days => @days::integer))
          AND NOT EXISTS (SELECT FROM match_seats s WHERE s.version_id = v.id AND s.finished_at IS NOT NULL)
          AND NOT EXISTS (SELECT FROM matches m WHERE m.id = v.trial_id AND m.status NOT IN ('failed', 'cancelled'))
          AND NOT EXISTS (SELECT FROM checks c WHERE c.subject_id = v.id AND c.status <> 'judged')
        FOR NO KEY UPDATE OF v SKIP LOCKED))
    RETURNING id
)
DELETE FROM version_files WHERE version_id IN (SELECT id FROM dropped);

-- name: DeleteRefusedCartridges :execrows
DELETE FROM cartridges c USING artifacts a
WHERE c.status = 'refused' AND a.digest = c.archive_digest AND a.stored_at < now() - make_interval(days => @days::integer);

-- name: DeleteEmptyHoldings :exec
DELETE FROM holdings h
WHERE h.claimed_at < now() - interval '1 hour' AND NOT EXISTS (SELECT FROM artifacts a WHERE a.digest = h.digest);

-- The margin covers a save that began before the last measuring and committed after it.
-- name: MeasureLiveMatches :exec
INSERT INTO live_sizes (match_id, account, bytes, measured_at)
SELECT m.id, m.owner_id, octet_length(m.record) + octet_length(m.listing)
           + (SELECT coalesce(sum(octet_length(j.page)), 0) FROM live_journal j WHERE j.match_id = m.id), now()
FROM live_matches m LEFT JOIN live_sizes s ON s.match_id = m.id
WHERE s.match_id IS NULL OR m.updated_at > s.measured_at - interval '1 minute'
ORDER BY m.id
ON CONFLICT (match_id) DO UPDATE SET bytes = excluded.bytes, measured_at = excluded.measured_at;
