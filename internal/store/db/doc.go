// Package db holds every query of Rung's schema. All but this file is generated from
// the queries folder, which has a file for each subject, by `make generate`.
package db
