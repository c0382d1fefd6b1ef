package store

// MigrateTo lets a test store what an earlier schema held.
var MigrateTo = migrateTo
