// Package livedb holds the queries of live tables. sqlc writes its Go from queries.sql.
package livedb
