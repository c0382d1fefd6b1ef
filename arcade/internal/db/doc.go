// Package db holds the queries of the Arcade host. sqlc writes its Go from queries.sql.
package db
