// Package combined tests the features together. It does random things through the public
// API, on a tiny cache, and compares the world with a model of plain maps.
package combined
