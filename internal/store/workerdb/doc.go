// Package workerdb holds the queries of a worker. All but this file is generated
// from calls.sql by `sqlc generate`.
package workerdb
