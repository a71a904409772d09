// Package takeover tests that a world in PostgreSQL loses no durable commit and never has
// two writers, while writers, connections and servers fail.
package takeover
