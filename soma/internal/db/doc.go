// Package db holds the ladder's queries. All but this file is generated from
// the queries folder by `sqlc generate`.
package db
